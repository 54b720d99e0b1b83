#include "trace/source.h"

#include <re2/re2.h>
#include <algorithm>
#include <optional>

#include "base/words.h"
#include "trace/reading.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

// A log that has only just been opened is not among these.
bool is_named_as_history(const std::string& name) {
  static const RE2 form(R"(.*\.jhist|application_\d+_\d+(?:_\d+)?(?:\.(?:lz4|lzf|snappy|zstd|gz))?)");
  return RE2::FullMatch(name, form);
}

class Finder {
 public:
  explicit Finder(const TraceFormat* chosen) : chosen_(chosen) {}

  void add(const fs::path& path) {
    std::error_code left_to_opening;
    if (!fs::is_directory(path, left_to_opening))
      return add(path, chosen_ != nullptr ? *chosen_ : recognise_format(path), path);
    const std::size_t known = files_found_;
    try {
      walk(path, path);
    } catch (const fs::filesystem_error& error) {
      throw InputError(error.path1().string(), "cannot be read: " + error.code().message(), "Check its permissions");
    }
    if (files_found_ > known) return;
    if (first_fault_) throw InputError(*first_fault_);
    throw InputError(path.string(), "the folder holds no trace or log in a known format, and is not a WTF trace",
                     "Name a folder of those, or the files themselves");
  }

  std::vector<Source> finish(Notes& notes) && {
    for (const std::string& fault : unreadable_) notes.warnings.push_back("Skipped " + fault);
    if (!passed_over_.empty()) {
      notes.warnings.push_back(std::format("Passed over {} of no known format: {}.",
                                           count_of(std::ssize(passed_over_), "file"), list_some(passed_over_, 3)));
    }
    return std::move(sources_);
  }

 private:
  bool is_wanted(const TraceFormat* format) const {
    return format != nullptr && (chosen_ == nullptr || format == chosen_);
  }

  // Links to folders are not followed, since they can form a loop.
  void walk(const fs::path& folder, const fs::path& named) {
    const TraceFormat* whole = format_of_folder(folder);
    // A run that was put beside the history would count its jobs again.
    if (whole == find_format("run") && folder != named) return;
    if (is_wanted(whole)) return add(folder, *whole, named);
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) {
      if (entry.path().filename().native().starts_with('.')) continue;
      if (entry.is_directory() && !entry.is_symlink()) {
        walk(entry, named);
      } else if (!is_companion(entry.path().filename().native())) {
        look_into(entry, named);
      }
    }
  }

  static bool is_companion(std::string_view name) {
    return std::ranges::any_of(trace_formats(), [&](const TraceFormat& format) {
      return format.is_companion != nullptr && format.is_companion(name);
    });
  }

  void look_into(const fs::directory_entry& entry, const fs::path& named) {
    try {
      const TraceFormat* format = entry.is_regular_file() ? format_of_file(entry) : nullptr;
      if (format == nullptr && entry.is_regular_file() && is_named_as_history(entry.path().filename())) {
        throw InputError(entry.path().string(),
                         entry.file_size() == 0 ? "the file is empty" : "it does not begin as a job's history does",
                         "Copy it again");
      }
      if (!is_wanted(format)) return passed_over_.push_back(entry.path().string());
      add(entry, *format, named);
    } catch (const InputError& fault) {
      unreadable_.emplace_back(fault.what());
      if (!first_fault_) first_fault_ = fault;
    }
  }

  void add(const fs::path& file, const TraceFormat& format, const fs::path& named) {
    ++files_found_;
    const auto joined = format.joins_files ? std::ranges::find(sources_, &format, &Source::format) : sources_.end();
    Source& source =
        joined != sources_.end() ? *joined : sources_.emplace_back(&format, format.joins_files ? named : file);
    source.files.push_back(file);
    source.from_folder |= file != named;
  }

  const TraceFormat* chosen_;
  std::vector<Source> sources_;
  std::size_t files_found_ = 0;
  std::vector<std::string> passed_over_;
  std::vector<std::string> unreadable_;
  std::optional<InputError> first_fault_;
};

}  // namespace

std::vector<Source> find_sources(std::span<const fs::path> paths, const TraceFormat* chosen, Notes& notes) {
  Finder finder(chosen);
  for (const fs::path& path : paths) finder.add(path);
  return std::move(finder).finish(notes);
}

Workload read_source(const Source& source, const ReadOptions& options) {
  Reading reading(source.path, options);
  reading.files = source.files;
  reading.from_folder = source.from_folder;
  reading.builder.workload().format = source.format->name;
  try {
    source.format->read(reading);
  } catch (const BadRecord& fault) {
    throw InputError(source.path.string(), fault.what(), fault.remedy);
  }
  return reading.finish();
}

Notes scan_source(const Source& source, const ReadOptions& options, const JobSink& sink) {
  Reading reading(source.path, options);
  reading.files = source.files;
  source.format->scan(reading, sink);
  return reading.finish().notes;
}

}  // namespace yardage
