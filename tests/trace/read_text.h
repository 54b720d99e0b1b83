#pragma once

#include "model/workload_check.h"
#include "support/files.h"
#include "support/workloads.h"
#include "trace/formats.h"

namespace yardage::test {

// Reads text as a file called "trace.json", of whatever format its content shows.
inline Workload read_text(std::string_view text, const ReadOptions& options = {}) {
  const TempFolder folder;
  const std::filesystem::path path = folder.write("trace.json", text);
  Workload workload = read_trace(path, recognise_format(path), options);
  EXPECT_EQ(find_fault(workload), std::nullopt);
  return workload;
}

// The message with which the text is refused; empty if it is read.
inline std::string refusal(std::string_view text) {
  try {
    read_text(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

}  // namespace yardage::test
