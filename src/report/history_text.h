#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/history.h"

// Pipelines, their runs and their estimates, in words.
namespace yardage {

// A date, or else the time since the trace's clock began.
std::string moment_text(TimeMs time_ms);

// Headings, then a row for each. The terminal and the page show the same.
using Rows = std::vector<std::vector<std::string>>;
Rows pipeline_rows(std::span<const PipelineFacts> pipelines);
Rows run_rows(const History& history);

std::string pipelines_text(std::span<const PipelineFacts> pipelines);
std::string history_text(const History& history);
std::string estimate_text(const Estimate& estimate);

}  // namespace yardage
