#pragma once

#include <map>
#include <string>

#include "matrix/job/plan.h"

namespace yardage::matrix {

// Each job with its instruction lists. Matrices that `names` lacks are numbered.
std::string explain(const Graph& graph, const Plan& plan, const std::map<MatrixId, std::string>& names);

}  // namespace yardage::matrix
