#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "trace/reading.h"

namespace yardage {

// A recorded job asks for its GPUs only if the cluster counts them. For a reader that meets no other resource type.
class GpuAsks {
 public:
  static constexpr std::string_view kName = "yarn.io/gpu";
  static constexpr std::size_t kPlace = kVcores + 1;

  explicit GpuAsks(Reading& reading) : reading_(reading) {}

  // Takes the sizes of one job's containers.
  void keep_or_drop(std::initializer_list<Resources*> sizes) {
    bool asks = false;
    for (Resources* size : sizes) {
      asks |= (*size)[kPlace] > 0;
      if (!reading_.options.counts_gpus) (*size)[kPlace] = 0;
    }
    if (asks && reading_.options.counts_gpus) reading_.builder.resource_type(kName);
    if (asks && !reading_.options.counts_gpus) ++dropped_;
  }
  void note() {
    reading_.warn(dropped_, "application",
                  "left out the GPUs of {}, since yarn.resource-types does not declare yarn.io/gpu.");
  }

 private:
  Reading& reading_;
  std::uint64_t dropped_ = 0;
};

}  // namespace yardage
