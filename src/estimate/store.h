#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/history.h"
#include "model/job_record.h"
#include "model/pipeline_names.h"

namespace SQLite {
class Database;
}

namespace yardage {

// The store's file, and not what was asked of it, is at fault.
class StoreError : public InputError {
 public:
  using InputError::InputError;
};

struct Imported {
  std::int64_t added = 0;
  std::int64_t known = 0;              // Stored before, and left as they were.
  std::int64_t differing = 0;          // Those of the known that held something else this time.
  std::int64_t regrouped = 0;          // Those of the known that moved to another pipeline or run.
  std::vector<std::string> pipelines;  // That changed.
};

// The history of pipelines, in one SQLite file that any number of processes may use at once. What a call has changed is
// on disk when it returns. One Store is for one thread. Every call may throw StoreError.
class Store {
 public:
  enum class IfMissing : std::uint8_t { kCreate, kRefuse };
  using Add = std::function<void(const JobRecord&, const Recurrence&)>;

  Store(const std::filesystem::path& path, IfMissing if_missing);
  ~Store();

  // Stores all that `read` adds or, if it throws, nothing. Others may use the store while it reads. With `regroups`,
  // jobs that are already stored take the pipelines given here.
  Imported import(bool regroups, const std::function<void(const Add&)>& read);

  std::vector<std::string> pipeline_names();
  std::vector<PipelineFacts> pipelines();
  // Of one run, if that is given.
  std::optional<History> history(const std::string& pipeline, const std::optional<std::string>& run = {});
  // Deletes one run, or all. Returns the number of jobs.
  std::int64_t remove(const std::string& pipeline, const std::optional<std::string>& run);

  // An estimate is kept for one text of settings, and only until the pipeline changes.
  std::optional<Skyline> saved_estimate(const std::string& pipeline, const std::string& settings);
  void save_estimate(const History& from, const std::string& settings, const Skyline& estimate);

 private:
  template <typename Action>
  auto guarded(Action action);
  void prepare_schema();
  Imported merge_incoming(bool regroups);
  void name_runs(const std::string& pipeline);
  void note_change(const std::string& pipeline);

  std::string name_;
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace yardage
