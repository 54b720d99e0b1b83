#include "results/run_records.h"

#include <ankerl/unordered_dense.h>
#include <arrow/array.h>
#include <arrow/csv/api.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>

#include <format>

#include "base/words.h"
#include "model/workload_bytes.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

// The batches of one of a run's tables.
class Table {
 public:
  explicit Table(const fs::path& path) : path_(path) {
    const auto file = value_of(arrow::io::ReadableFile::Open(path.string()));
    if (path.extension() == ".parquet") {
      parquet::ArrowReaderProperties properties;
      properties.set_read_dictionary(0, true);
      properties.set_pre_buffer(false);
      parquet::arrow::FileReaderBuilder builder;
      if (const arrow::Status opened = builder.Open(file); !opened.ok()) refuse(opened.message());
      parquet_ = value_of(builder.properties(properties)->Build());
      batches_ = value_of(parquet_->GetRecordBatchReader());
      return;
    }
    const arrow::csv::ConvertOptions columns{.column_types = {{"queue", arrow::utf8()},
                                                              {"state", arrow::utf8()},
                                                              {"finish_ms", arrow::int64()},
                                                              {"containers", arrow::int64()}},
                                             .null_values = {""},
                                             .include_columns = {"queue", "state", "finish_ms", "containers"}};
    batches_ = value_of(arrow::csv::StreamingReader::Make(arrow::io::default_io_context(), file, {.use_threads = false},
                                                          {.newlines_in_values = true}, columns));
  }

  bool next() { return (batch_ = value_of(batches_->Next())) != nullptr; }
  std::int64_t rows() const { return batch_->num_rows(); }

  template <typename Array>
  std::shared_ptr<Array> column(const std::string& name) const {
    const auto array = std::dynamic_pointer_cast<Array>(batch_->GetColumnByName(name));
    if (!array) refuse(std::format("the column {} is missing or of another type", name));
    return array;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(path_.string(), printable(cause), "Run the simulation again to write it anew");
  }

 private:
  template <typename T>
  T value_of(arrow::Result<T> result) const {
    if (!result.ok()) refuse(result.status().message());
    return std::move(result).ValueUnsafe();
  }

  fs::path path_;
  std::unique_ptr<parquet::arrow::FileReader> parquet_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::RecordBatch> batch_;
};

struct Pending {
  JobRecord record;
  std::int64_t containers = 0;
};
using PendingJobs = ankerl::unordered_dense::map<std::string_view, Pending>;

PendingJobs ended_jobs(const Workload& workload, const fs::path& path) {
  PendingJobs pending;
  std::size_t id = 0;
  for (Table table(path); table.next();) {
    const auto queue = table.column<arrow::StringArray>("queue");
    const auto state = table.column<arrow::StringArray>("state");
    const auto finish_ms = table.column<arrow::Int64Array>("finish_ms");
    const auto containers = table.column<arrow::Int64Array>("containers");
    for (std::int64_t row = 0; row < table.rows(); ++row) {
      if (id == workload.jobs.size()) table.refuse("it has more jobs than the run's workload");
      const Job& job = workload.jobs[id++];
      if (finish_ms->IsNull(row) || containers->Value(row) <= 0) continue;
      pending[job.id] = {{.id = job.id,
                          .name = workload.names[job.name],
                          .queue = queue->GetString(row),
                          .user = workload.names[job.user],
                          .submit_ms = workload.origin_ms + job.submit_ms,
                          .finish_ms = workload.origin_ms + std::min(finish_ms->Value(row), kMaxTimeMs),
                          .outcome = state->GetView(row) == "finished" ? Outcome::kSucceeded : Outcome::kFailed},
                         containers->Value(row)};
    }
  }
  return pending;
}

}  // namespace

Notes scan_run_folder(const fs::path& folder, const Progress& progress, const JobSink& sink) {
  const Workload workload = read_workload(folder / kSavedWorkloadName);
  PendingJobs pending = ended_jobs(workload, folder / "jobs.csv");
  const std::size_t ended = pending.size();
  Table table(folder / "containers.parquet");
  while (table.next()) {
    progress.update(1 - static_cast<double>(pending.size()) / static_cast<double>(ended + 1));
    const auto job_codes = table.column<arrow::DictionaryArray>("job_id");
    const auto job_ids = std::dynamic_pointer_cast<arrow::StringArray>(job_codes->dictionary());
    if (!job_ids) table.refuse("its job ids are not text");
    const auto start_ms = table.column<arrow::Int64Array>("start_ms");
    const auto finish_ms = table.column<arrow::Int64Array>("finish_ms");
    const auto memory_mb = table.column<arrow::Int64Array>("memory_mb");
    const auto vcores = table.column<arrow::Int64Array>("vcores");
    for (std::int64_t row = 0; row < table.rows(); ++row) {
      const auto job = pending.find(job_ids->GetView(job_codes->GetValueIndex(row)));
      if (job == pending.end()) continue;
      auto& [record, containers] = job->second;
      record.held.push_back({workload.origin_ms + start_ms->Value(row), workload.origin_ms + finish_ms->Value(row),
                             Load::of(memory_mb->Value(row), vcores->Value(row))});
      if (std::ssize(record.held) < containers) continue;
      sink(record);
      pending.erase(job);
    }
  }
  if (!pending.empty()) table.refuse(std::format("it lacks containers of the job {}", pending.begin()->first));
  if (ended == workload.jobs.size()) return {};
  return {.warnings = {std::format("{}: left out {} that never ran to an end.", folder.string(),
                                   count_of(static_cast<std::int64_t>(workload.jobs.size() - ended), "job"))}};
}

}  // namespace yardage
