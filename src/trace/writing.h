#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string_view>
#include <utility>

#include "model/workload.h"

namespace yardage {

// Tells the user what of a workload a format cannot hold.
class Losses {
 public:
  Losses(const Workload& workload, std::string_view format) : workload_(workload), format_(format) {}

  // Each adds "FORMAT cannot hold WHAT (3 jobs)", and then what was done instead, unless the count is zero.
  void add(std::uint64_t count, std::string_view noun, std::string_view what, std::string_view instead = {});
  void add_jobs(const std::function<bool(const Job&)>& affected, std::string_view what, std::string_view instead = {});
  void add_stages(const std::function<bool(const Stage&, const Request&)>& affected, std::string_view what,
                  std::string_view instead = {});
  void add_tasks(const std::function<bool(TaskId)>& affected, std::string_view what, std::string_view instead = {});
  // What neither SLS nor WTF has a place for.
  void add_common();

  Notes take() { return std::move(notes_); }

 private:
  const Workload& workload_;
  std::string_view format_;
  Notes notes_;
};

// Closes a file that was being written. Throws InputError if any of the writing failed.
void close_written(std::ofstream& file, const std::filesystem::path& path);

}  // namespace yardage
