#pragma once

#include "matrix/script/scope.h"
#include "matrix/script/script.h"

namespace yardage::matrix {

// Adds what the statements work out to the graph, and its names to the scope.
void compile(const Script& script, Graph& graph, Scope& scope);

// Assignments in a subset of SystemML's language, with its precedence.
void compile_assignments(const Statement& statement, const std::string& origin, Graph& graph, Scope& scope);

}  // namespace yardage::matrix
