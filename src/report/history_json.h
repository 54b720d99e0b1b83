#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "model/history.h"

namespace yardage {

nlohmann::ordered_json pipelines_json(std::span<const PipelineFacts> pipelines);
nlohmann::ordered_json history_json(const History& history);
nlohmann::ordered_json estimate_json(const Estimate& estimate);

// For standard output: indented, with the notes, and ending with a newline.
std::string json_text(nlohmann::ordered_json object, const Notes& notes = {});

}  // namespace yardage
