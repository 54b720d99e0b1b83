#pragma once

#include <span>
#include <string>

#include "model/history.h"

// The JSON of Hadoop's Resource Estimator Service, in which a skyline's times are whole seconds.
namespace yardage {

std::string hadoop_skyline_json(const Skyline& skyline);
std::string hadoop_history_json(std::span<const History> histories);

}  // namespace yardage
