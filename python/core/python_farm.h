#pragma once

#include <nanobind/nanobind.h>
#include <memory>

#include "base/farm.h"

namespace yardage {

// A task met bad input. It is no InputError, which a search would take for the fault of one scenario.
class FarmInputError : public FarmError {
 public:
  using FarmError::FarmError;
};

// A farm that is a yardage.spark.Farm. Any thread may use or drop it without the interpreter lock.
std::shared_ptr<Farm> python_farm(nanobind::object farm);

}  // namespace yardage
