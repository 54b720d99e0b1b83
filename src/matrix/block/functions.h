#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// Functions of cells, as loops over arrays.
namespace yardage::matrix {

struct UnaryFunction {
  std::string_view name;
  std::string_view meaning;  // Empty if the name says it.
  void (*apply)(const double* in, double* out, std::int64_t count);
};

// An array, or one value for every place.
struct Stream {
  const double* data;
  bool repeats = false;
};

struct BinaryFunction {
  std::string_view name;
  std::string_view meaning;
  void (*apply)(Stream left, Stream right, double* out, std::int64_t count);
  bool tells_zeros_apart = false;  // It can turn -0 and +0 into different numbers.

  double operator()(double left, double right) const {
    double result = 0;
    apply({&left}, {&right}, &result, 1);
    return result;
  }
};

std::span<const UnaryFunction> unary_functions();
std::span<const BinaryFunction> binary_functions();
// Null if there is none of that name.
const UnaryFunction* find_unary(std::string_view name);
const BinaryFunction* find_binary(std::string_view name);

// What choices are built from. The first two give the right operand or else -0, which adds nothing to any number.
extern const BinaryFunction kIfTrue;
extern const BinaryFunction kIfFalse;
extern const BinaryFunction kMatches;  // As ==, but NaN matches NaN.

}  // namespace yardage::matrix
