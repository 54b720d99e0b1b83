#pragma once

#include <string>

#include "model/workload.h"

namespace yardage {

// A summary for the terminal, ending with a newline. The caller shows the workload's notes.
std::string inspect_text(const Workload& workload);

// The same figures and the notes as one JSON object, ending with a newline.
std::string inspect_json(const Workload& workload);

}  // namespace yardage
