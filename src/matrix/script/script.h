#pragma once

#include <optional>
#include <string>
#include <vector>

#include "matrix/files/meta.h"
#include "matrix/job/graph.h"

namespace yardage::matrix {

// An instruction, or with no opcode, assignments.
struct Statement {
  std::string opcode;
  std::vector<std::string> fields;  // With the output.
  std::string text;
  Site site;
  std::int64_t line = 1;
};

// An input or output. With no path yet, the command line has to bind it.
struct Port {
  std::string name;
  FileName file;
  std::string place;
  std::string variable = name;  // For an output: the matrix that it holds.
};

// A job as it was written. Input i is also index i.
struct Script {
  std::string origin;  // Its file, or the option.
  std::vector<Port> inputs;
  std::vector<Statement> statements;
  std::vector<Port> outputs;
  std::optional<std::int64_t> reducers;
};

// A job file, or the text that SystemML's -explain runtime printed. `job` picks among its jobs, from 1. Paths are taken
// from `folder`. Throws InputError with the line.
Script parse_script(std::string_view text, std::string origin, const std::filesystem::path& folder,
                    std::optional<std::int64_t> job = {});

// What the two kinds share.
Script parse_printed_job(std::string_view text, std::string origin, std::optional<std::int64_t> job);
// In the printed or the internal form, or with names in place of indexes.
void parse_instructions(std::string_view text, List list, const std::string& place, Script& script);
std::int64_t parse_count(std::string_view text, std::string_view place);

}  // namespace yardage::matrix
