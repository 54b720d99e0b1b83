#include "estimate/store.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <format>
#include <map>
#include <set>

#include "estimate/period.h"

namespace yardage {
namespace {

using SQLite::Statement;

constexpr int kApplicationId = 0x59617264;  // "Yard"
constexpr int kVersion = 1;
constexpr int kMostWaitMs = 120'000;
// Jobs whose names carry the same date or id are one run, unless they are further apart than this.
constexpr TimeMs kLongestPauseMs = 2 * kMinuteMs;

// The estimator's own log may give one run several lines with one id, which `variant` tells apart.
constexpr std::string_view kJobColumns = R"(
  name TEXT NOT NULL, job_id TEXT NOT NULL, submit_ms INTEGER NOT NULL, variant INTEGER NOT NULL,
  pipeline TEXT NOT NULL, stamp TEXT NOT NULL, stamp_stated INTEGER NOT NULL, run TEXT NOT NULL,
  queue TEXT NOT NULL, user TEXT NOT NULL, finish_ms INTEGER NOT NULL, succeeded INTEGER NOT NULL,
  container_mb INTEGER NOT NULL, container_vcores INTEGER NOT NULL, skyline BLOB NOT NULL,
  UNIQUE (job_id, name, submit_ms, variant))";
constexpr std::string_view kSameJob =
    "(jobs.name, jobs.job_id, jobs.submit_ms, jobs.variant) = (incoming.name, incoming.job_id, incoming.submit_ms, "
    "incoming.variant)";

// A skyline is stored as its steps: time, memory and vcores, each in 64 bits with the low byte first.
static_assert(std::endian::native == std::endian::little && sizeof(Skyline::Step) == 24);

void bind_skyline(Statement& statement, int index, const Skyline& skyline) {
  const auto bytes = std::as_bytes(skyline.steps());
  statement.bind(index, bytes.empty() ? static_cast<const void*>("") : bytes.data(), static_cast<int>(bytes.size()));
}

Skyline skyline_in(const SQLite::Column& column) {
  const auto damaged = [] { return SQLite::Exception("a skyline is damaged", SQLITE_CORRUPT); };
  if (column.getBytes() % sizeof(Skyline::Step) != 0) throw damaged();
  std::vector<Skyline::Step> steps(column.getBytes() / sizeof(Skyline::Step));
  if (!steps.empty()) std::memcpy(steps.data(), column.getBlob(), steps.size() * sizeof(Skyline::Step));
  std::vector<Skyline::Block> blocks;
  for (std::size_t next = 1; next < steps.size(); ++next) {
    const Skyline::Block& block =
        blocks.emplace_back(steps[next - 1].time_ms, steps[next].time_ms, steps[next - 1].load);
    if (block.start_ms < 0 || block.end_ms <= block.start_ms || !Load{}.fits_in(block.load)) throw damaged();
  }
  return Skyline(blocks);
}

// Whether it changed a row.
bool stage(Statement& insert, const JobRecord& record, const Recurrence& recurrence) {
  std::vector<Skyline::Block> blocks;
  std::map<Load, double> mb_seconds = {{Load::of(1024, 1), 0}};
  for (const JobRecord::Held& held : record.held) {
    const Skyline::Block& block = blocks.emplace_back(std::max<TimeMs>(held.start_ms - record.submit_ms, 0),
                                                      held.end_ms - record.submit_ms, held.size * held.count);
    mb_seconds[held.size] +=
        static_cast<double>(block.load.memory_mb()) * static_cast<double>(block.end_ms - block.start_ms);
  }
  const Skyline skyline(blocks);
  const Load container =
      std::ranges::max_element(mb_seconds, {}, [](const auto& entry) { return entry.second; })->first;
  SQLite::bind(insert, record.name, record.id, record.submit_ms, record.names_its_run ? record.part + 1 : 0,
               recurrence.pipeline, recurrence.stamp, int{recurrence.stated}, record.queue, record.user,
               record.finish_ms, int{record.outcome == Outcome::kSucceeded}, container.memory_mb(), container.vcores());
  bind_skyline(insert, 14, skyline);
  const bool changed = insert.exec() > 0;
  insert.reset();
  return changed;
}

std::string_view remedy_for(int code) {
  if (code == SQLITE_BUSY) return "Try again when the other import has ended";
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT) return "Name a store that yardage history add made";
  return "Check the path, its permissions, and that its disk and that of $TMPDIR have room";
}

}  // namespace

template <typename Action>
auto Store::guarded(Action action) {
  try {
    return action();
  } catch (const SQLite::Exception& error) {
    throw StoreError(name_, error.what(), remedy_for(error.getErrorCode()));
  }
}

Store::Store(const std::filesystem::path& path, IfMissing if_missing) : name_(path.string()) {
  if (if_missing == IfMissing::kRefuse && !std::filesystem::exists(path)) {
    throw StoreError(name_, "there is no such store", "Make it with yardage history add, or name another with --store");
  }
  std::error_code left_to_opening;
  std::filesystem::create_directories(path.parent_path(), left_to_opening);
  guarded([&] {
    // SQLite gives a meaning of its own to names such as ":memory:".
    database_ = std::make_unique<SQLite::Database>(std::filesystem::absolute(path).string(),
                                                   SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, kMostWaitMs);
    database_->exec("PRAGMA synchronous = EXTRA");
    prepare_schema();
  });
}

Store::~Store() = default;

void Store::prepare_schema() {
  const auto number = [&](const char* query) { return database_->execAndGet(query).getInt(); };
  const auto is_blank = [&] {
    return number("SELECT count(*) FROM sqlite_master") == 0 && number("PRAGMA application_id") == 0;
  };
  if (is_blank()) {
    SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
    if (is_blank()) {
      database_->exec(std::format(R"(
        PRAGMA application_id = {}; PRAGMA user_version = {};
        CREATE TABLE jobs ({});
        CREATE INDEX runs ON jobs (pipeline, run);
        CREATE TABLE pipelines (revision INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, settings TEXT, estimate BLOB))",
                                  kApplicationId, kVersion, kJobColumns));
    }
    transaction.commit();
  }
  if (number("PRAGMA application_id") != kApplicationId) {
    throw StoreError(name_, "this is some other program's database", "Name another file with --store");
  }
  if (const int version = number("PRAGMA user_version"); version != kVersion) {
    throw StoreError(name_, std::format("the store has version {}, and this program knows {}", version, kVersion),
                     "Use a newer Yardage");
  }
}

Imported Store::import(bool regroups, const std::function<void(const Add&)>& read) {
  return guarded([&] {
    // A temporary table lies in a file of its own, so filling it locks nobody out.
    database_->exec(std::format("DROP TABLE IF EXISTS temp.incoming; CREATE TEMP TABLE incoming ({})", kJobColumns));
    SQLite::Transaction staging(*database_);
    // A job that comes again with another skyline leaves the first as it is, but counts as a change.
    Statement insert(*database_,
                     "INSERT INTO incoming VALUES (?, ?, ?, ?, ?, ?, ?, '', ?, ?, ?, ?, ?, ?, ?) "
                     "ON CONFLICT DO UPDATE SET run = '' WHERE skyline <> excluded.skyline");
    std::int64_t changes = 0;
    read([&](const JobRecord& record, const Recurrence& recurrence) {
      changes += stage(insert, record, recurrence) ? 1 : 0;
    });
    const std::int64_t clashes = changes - database_->execAndGet("SELECT count(*) FROM incoming").getInt64();
    staging.commit();
    SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
    Imported imported = merge_incoming(regroups);
    imported.differing += clashes;
    transaction.commit();
    return imported;
  });
}

Imported Store::merge_incoming(bool regroups) {
  constexpr std::string_view kMoves =
      "(jobs.pipeline, jobs.stamp, jobs.stamp_stated) <> (incoming.pipeline, incoming.stamp, incoming.stamp_stated)";
  Imported imported;
  std::set<std::string> changed;
  // An application that was read without its summary has no name or time zone, and gives way to one that has.
  const auto drop_nameless = [](std::string_view table, std::string_view other) {
    return std::format(
        "DELETE FROM {} WHERE name = '' AND job_id GLOB 'application_*' AND job_id IN "
        "(SELECT job_id FROM {} WHERE name <> '') RETURNING pipeline",
        table, other);
  };
  for (Statement drop(*database_, drop_nameless("incoming", "jobs")); drop.executeStep();) ++imported.known;
  for (Statement drop(*database_, drop_nameless("jobs", "incoming")); drop.executeStep();)
    changed.insert(drop.getColumn(0).getString());
  Statement match(*database_, std::format("SELECT incoming.pipeline, jobs.pipeline, jobs.skyline <> incoming.skyline, "
                                          "{} FROM incoming LEFT JOIN jobs ON {}",
                                          kMoves, kSameJob));
  while (match.executeStep()) {
    const bool known = !match.isColumnNull(1);
    const bool moves = regroups && match.getColumn(3).getInt() != 0;
    ++(known ? imported.known : imported.added);
    imported.differing += match.getColumn(2).getInt();
    imported.regrouped += moves ? 1 : 0;
    if (moves || !known) changed.insert(match.getColumn(0).getString());
    if (moves) changed.insert(match.getColumn(1).getString());
  }
  if (imported.regrouped > 0) {
    database_->exec(
        std::format("UPDATE jobs SET pipeline = incoming.pipeline, stamp = incoming.stamp, stamp_stated = "
                    "incoming.stamp_stated FROM incoming WHERE {}",
                    kSameJob));
  }
  if (imported.added > 0) database_->exec("INSERT OR IGNORE INTO jobs SELECT * FROM incoming");
  for (const std::string& pipeline : changed) {
    name_runs(pipeline);
    note_change(pipeline);
  }
  imported.pipelines.assign(changed.begin(), changed.end());
  return imported;
}

// A run is named after its stamp, or else its job. If that name is taken, its time is added.
void Store::name_runs(const std::string& pipeline) {
  struct Open {
    std::string run;
    TimeMs until_ms = 0;
  };
  std::map<std::string, Open> by_stamp;
  std::set<std::string> taken;
  std::vector<std::pair<std::int64_t, std::string>> renamed;
  Statement jobs(*database_,
                 "SELECT rowid, run, stamp, stamp_stated, job_id, submit_ms, finish_ms FROM jobs WHERE pipeline = ? "
                 "ORDER BY submit_ms, job_id, name");
  jobs.bind(1, pipeline);
  while (jobs.executeStep()) {
    const std::string stamp = jobs.getColumn(2).getString();
    const TimeMs submit_ms = jobs.getColumn(5).getInt64();
    Open& open = by_stamp[stamp];
    if (stamp.empty() || open.run.empty() || (jobs.getColumn(3).getInt() == 0 && submit_ms > open.until_ms)) {
      open.run = stamp.empty() ? jobs.getColumn(4).getString() : stamp;
      while (!taken.insert(open.run).second) open.run += std::format("@{}", submit_ms);
    }
    open.until_ms = std::max(open.until_ms, jobs.getColumn(6).getInt64() + kLongestPauseMs);
    if (jobs.getColumn(1).getString() != open.run) renamed.emplace_back(jobs.getColumn(0).getInt64(), open.run);
  }
  Statement rename(*database_, "UPDATE jobs SET run = ?2 WHERE rowid = ?1");
  for (const auto& [row, run] : renamed) {
    SQLite::bind(rename, row, run);
    rename.exec();
    rename.reset();
  }
}

// The pipeline gets a new row, and so a new revision and no estimate; or none, if it has no job left.
void Store::note_change(const std::string& pipeline) {
  for (const char* query : {"DELETE FROM pipelines WHERE name = ?",
                            "INSERT INTO pipelines (name) SELECT pipeline FROM jobs WHERE pipeline = ? LIMIT 1"}) {
    Statement statement(*database_, query);
    statement.bind(1, pipeline);
    statement.exec();
  }
}

std::vector<std::string> Store::pipeline_names() {
  return guarded([&] {
    std::vector<std::string> names;
    for (Statement query(*database_, "SELECT name FROM pipelines ORDER BY name"); query.executeStep();) {
      names.push_back(query.getColumn(0).getString());
    }
    return names;
  });
}

std::vector<PipelineFacts> Store::pipelines() {
  return guarded([&] {
    std::vector<PipelineFacts> all;
    Statement runs(
        *database_,
        "SELECT pipeline, min(submit_ms), max(finish_ms), count(*) FROM jobs GROUP BY pipeline, run ORDER BY 1, 2");
    for (bool more = runs.executeStep(); more;) {
      PipelineFacts& facts = all.emplace_back(runs.getColumn(0).getString());
      std::vector<TimeMs> starts_ms;
      std::vector<TimeMs> lengths_ms;
      for (; more && runs.getColumn(0).getString() == facts.name; more = runs.executeStep()) {
        starts_ms.push_back(runs.getColumn(1).getInt64());
        lengths_ms.push_back(runs.getColumn(2).getInt64() - starts_ms.back());
        facts.jobs += runs.getColumn(3).getInt64();
      }
      std::ranges::sort(lengths_ms);
      facts.runs = std::ssize(starts_ms);
      facts.first_ms = starts_ms.front();
      facts.last_ms = starts_ms.back();
      facts.median_length_ms = lengths_ms[(lengths_ms.size() - 1) / 2];
      facts.period = detect_period(starts_ms);
    }
    return all;
  });
}

std::optional<History> Store::history(const std::string& pipeline, const std::optional<std::string>& run) {
  return guarded([&]() -> std::optional<History> {
    Statement jobs(*database_, R"(
      SELECT revision, run, job_id, jobs.name, queue, user, submit_ms, finish_ms, succeeded, variant, container_mb, container_vcores, skyline
      FROM pipelines JOIN jobs ON pipeline = pipelines.name WHERE pipelines.name = ?1 AND (?2 IS NULL OR run = ?2)
      ORDER BY submit_ms, length(job_id), job_id)");
    jobs.bind(1, pipeline);
    if (run) jobs.bind(2, *run);
    History history{pipeline};
    std::map<std::string, std::size_t> places;
    while (jobs.executeStep()) {
      const auto text = [&](int column) { return jobs.getColumn(column).getString(); };
      const auto number = [&](int column) { return jobs.getColumn(column).getInt64(); };
      history.revision = number(0);
      const auto [place, added] = places.try_emplace(text(1), history.runs.size());
      if (added) history.runs.push_back({text(1)});
      history.runs[place->second].jobs.push_back({text(2), text(3), text(4), text(5), number(6), number(7),
                                                  number(8) != 0, number(9) != 0, Load::of(number(10), number(11)),
                                                  skyline_in(jobs.getColumn(12))});
    }
    return history.runs.empty() ? std::nullopt : std::optional(std::move(history));
  });
}

std::int64_t Store::remove(const std::string& pipeline, const std::optional<std::string>& run) {
  return guarded([&] {
    SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
    Statement statement(*database_, "DELETE FROM jobs WHERE pipeline = ?1 AND (?2 IS NULL OR run = ?2)");
    statement.bind(1, pipeline);
    if (run) statement.bind(2, *run);
    const std::int64_t jobs = statement.exec();
    if (jobs > 0) note_change(pipeline);
    transaction.commit();
    return jobs;
  });
}

std::optional<Skyline> Store::saved_estimate(const std::string& pipeline, const std::string& settings) {
  return guarded([&]() -> std::optional<Skyline> {
    Statement query(*database_, "SELECT estimate FROM pipelines WHERE name = ? AND settings = ?");
    SQLite::bind(query, pipeline, settings);
    return query.executeStep() ? std::optional(skyline_in(query.getColumn(0))) : std::nullopt;
  });
}

void Store::save_estimate(const History& from, const std::string& settings, const Skyline& estimate) {
  guarded([&] {
    try {
      SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
      Statement update(*database_, "UPDATE pipelines SET settings = ?2, estimate = ?3 WHERE revision = ?1");
      SQLite::bind(update, from.revision, settings);
      bind_skyline(update, 3, estimate);
      update.exec();
      transaction.commit();
    } catch (const SQLite::Exception& error) {
      // A store that can only be read still gives estimates. That its folder takes no journal shows only on writing.
      if (error.getErrorCode() != SQLITE_READONLY) throw;
    }
  });
}

}  // namespace yardage
