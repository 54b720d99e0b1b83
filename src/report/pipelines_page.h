#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/history.h"

namespace yardage {

struct ShownPipeline {
  History history;
  Skyline estimate;
  std::string why_no_estimate;
};

// The service's page: all pipelines, each a link to "?pipeline=NAME", and one of them in full. It has no script.
std::string pipelines_page(std::span<const PipelineFacts> pipelines, const std::optional<ShownPipeline>& shown);

}  // namespace yardage
