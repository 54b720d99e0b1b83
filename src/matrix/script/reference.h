#pragma once

#include <string>

namespace yardage::matrix {

// docs/matrix-opcodes.md, from the tables of opcodes and functions.
std::string reference_page();

}  // namespace yardage::matrix
