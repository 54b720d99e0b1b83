#include "matrix/block/functions.h"

#include <algorithm>
#include <array>
#include <limits>

#include "matrix/block/arithmetic.h"
#include "matrix/block/vectorised.h"

namespace yardage::matrix {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <typename Function>
YARDAGE_VECTORISED void unary_loop(const double* __restrict in, double* __restrict out, std::int64_t count) {
  for (std::int64_t at = 0; at < count; ++at) out[at] = Function()(in[at]);
}

template <typename Function>
YARDAGE_VECTORISED void binary_loop(Stream left, Stream right, double* __restrict out, std::int64_t count) {
  if (count == 0) return;
  const double* __restrict x = left.data;
  const double* __restrict y = right.data;
  if (right.repeats) {
    for (std::int64_t at = 0; at < count; ++at) out[at] = Function()(x[at], *y);
  } else if (left.repeats) {
    for (std::int64_t at = 0; at < count; ++at) out[at] = Function()(*x, y[at]);
  } else {
    for (std::int64_t at = 0; at < count; ++at) out[at] = Function()(x[at], y[at]);
  }
}

template <typename Function>
constexpr UnaryFunction unary(std::string_view name, std::string_view meaning, Function /*function*/) {
  return {name, meaning, unary_loop<Function>};
}

template <typename Function>
constexpr BinaryFunction binary(std::string_view name, std::string_view meaning, Function /*function*/,
                                bool tells_zeros_apart = false) {
  return {name, meaning, binary_loop<Function>, tells_zeros_apart};
}

constexpr double truth(bool holds) { return holds ? 1 : 0; }

double round_half_up(double x) {
  const double below = std::floor(x);
  return x - below >= 0.5 ? below + 1 : below;
}

// SystemML lets a quotient that falls short of a whole number by the last bit count as that number.
double whole_quotient(double x, double y) { return std::floor(x / y + 0x1p-53); }

std::int32_t bits(double x) {
  using Limits = std::numeric_limits<std::int32_t>;
  return std::isnan(x) ? 0 : static_cast<std::int32_t>(std::clamp<double>(std::floor(x), Limits::min(), Limits::max()));
}

double shift_left(double x, double y) {
  const std::int32_t shifted = bits(x) << (bits(y) & 31);
  return shifted == std::numeric_limits<std::int32_t>::min() ? kNan : shifted;
}

constexpr std::array kUnary = {
    unary("abs", "", [](double x) { return std::abs(x); }),
    unary("sign", "", [](double x) { return x > 0   ? 1
                                            : x < 0 ? -1
                                                    : x + 0; }),
    unary("sqrt", "", [](double x) { return std::sqrt(x); }),
    unary("exp", "", [](double x) { return std::exp(x); }),
    unary("log", "", [](double x) { return std::log(x); }),
    unary("ceil", "", [](double x) { return std::ceil(x); }),
    unary("floor", "", [](double x) { return std::floor(x); }),
    unary("sin", "", [](double x) { return std::sin(x); }),
    unary("cos", "", [](double x) { return std::cos(x); }),
    unary("tan", "", [](double x) { return std::tan(x); }),
    unary("asin", "", [](double x) { return std::asin(x); }),
    unary("acos", "", [](double x) { return std::acos(x); }),
    unary("atan", "", [](double x) { return std::atan(x); }),
    unary("sinh", "", [](double x) { return std::sinh(x); }),
    unary("cosh", "", [](double x) { return std::cosh(x); }),
    unary("tanh", "", [](double x) { return std::tanh(x); }),
    unary("round", "To the nearest whole number, halves upward", [](double x) { return round_half_up(x); }),
    unary("sigmoid", "1 / (1 + exp(-x))", [](double x) { return 1 / (1 + std::exp(-x)); }),
    unary("sprop", "x (1 - x)", [](double x) { return x * (1 - x); }),
    unary("log_nz", "log x, but 0 stays 0", [](double x) { return x == 0 ? 0 : std::log(x); }),
    unary("!", "1 where x is 0, else 0", [](double x) { return truth(x == 0); }),
};

constexpr std::string_view kCompares = "1 where it holds, else 0";
constexpr std::string_view kLogical = "1 or 0. Any number but 0 is true, NaN included";
constexpr std::string_view kBitwise = "On operands floored to 32-bit integers";

constexpr std::array kBinary = {
    binary("+", "", [](double x, double y) { return x + y; }),
    binary("-", "", [](double x, double y) { return x - y; }),
    binary("*", "", [](double x, double y) { return x * y; }),
    binary(
        "/", "", [](double x, double y) { return x / y; }, true),
    binary(
        "^", "", [](double x, double y) { return y == 2 ? x * x : std::pow(x, y); }, true),
    binary("min", "NaN if either is", [](double x, double y) { return minimum(x, y); }),
    binary("max", "NaN if either is", [](double x, double y) { return maximum(x, y); }),
    binary(
        "%/%", "The quotient, rounded down", [](double x, double y) { return whole_quotient(x, y); }, true),
    binary("%%", "The remainder, as x - y (x %/% y)", [](double x, double y) { return x - whole_quotient(x, y) * y; }),
    binary("<", kCompares, [](double x, double y) { return truth(x < y); }),
    binary("<=", kCompares, [](double x, double y) { return truth(x <= y); }),
    binary(">", kCompares, [](double x, double y) { return truth(x > y); }),
    binary(">=", kCompares, [](double x, double y) { return truth(x >= y); }),
    binary("==", kCompares, [](double x, double y) { return truth(x == y); }),
    binary("!=", kCompares, [](double x, double y) { return truth(x != y); }),
    binary("&&", kLogical, [](double x, double y) { return truth(x != 0 && y != 0); }),
    binary("||", kLogical, [](double x, double y) { return truth(x != 0 || y != 0); }),
    binary("xor", kLogical, [](double x, double y) { return truth((x != 0) != (y != 0)); }),
    binary("bitwAnd", kBitwise, [](double x, double y) -> double { return bits(x) & bits(y); }),
    binary("bitwOr", kBitwise, [](double x, double y) -> double { return bits(x) | bits(y); }),
    binary("bitwXor", kBitwise, [](double x, double y) -> double { return bits(x) ^ bits(y); }),
    binary("bitwShiftL", kBitwise, [](double x, double y) { return shift_left(x, y); }),
    binary("bitwShiftR", kBitwise, [](double x, double y) -> double { return bits(x) >> (bits(y) & 31); }),
    binary("1-*", "1 - x y", [](double x, double y) { return 1 - x * y; }),
    binary("s-r", "y - x", [](double x, double y) { return y - x; }),
    binary(
        "so", "y / x", [](double x, double y) { return y / x; }, true),
    binary("^2", "x x; y is unused", [](double x, double /*y*/) { return x * x; }),
    binary("*2", "2 x; y is unused", [](double x, double /*y*/) { return 2 * x; }),
    binary("-nz", "x - y, but 0 stays 0", [](double x, double y) { return x == 0 ? 0 : x - y; }),
    binary("log", "The logarithm of x to base y", [](double x, double y) { return std::log(x) / std::log(y); }),
    binary("log_nz", "The same, but 0 stays 0",
           [](double x, double y) { return x == 0 ? 0 : std::log(x) / std::log(y); }),
};

template <typename Function>
const Function* find_in(std::span<const Function> functions, std::string_view name) {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

}  // namespace

const BinaryFunction kIfTrue = binary("", "", [](double x, double y) { return x != 0 ? y : -0.0; });
const BinaryFunction kIfFalse = binary("", "", [](double x, double y) { return x != 0 ? -0.0 : y; });
const BinaryFunction kMatches =
    binary("", "", [](double x, double y) { return truth(x == y || (std::isnan(x) && std::isnan(y))); });

std::span<const UnaryFunction> unary_functions() { return kUnary; }
std::span<const BinaryFunction> binary_functions() { return kBinary; }
const UnaryFunction* find_unary(std::string_view name) { return find_in(unary_functions(), name); }
const BinaryFunction* find_binary(std::string_view name) { return find_in(binary_functions(), name); }

}  // namespace yardage::matrix
