// The parser of assignments.
#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include "base/numbers.h"
#include "base/words.h"
#include "matrix/ops/binding.h"
#include "matrix/script/builtins.h"
#include "matrix/script/compile.h"
#include "matrix/script/tokens.h"

namespace yardage::matrix {
namespace {

constexpr int kMaxDepth = 200;

struct Operator {
  std::string_view mark;
  std::string_view opcode;
  int strength;
};

constexpr int kNotStrength = 3;
constexpr int kSignStrength = 9;
constexpr auto kOperators = std::to_array<Operator>({
    {"|", "||", 1},
    {"||", "||", 1},
    {"&", "&&", 2},
    {"&&", "&&", 2},
    {"<", "<", 4},
    {"<=", "<=", 4},
    {">", ">", 4},
    {">=", ">=", 4},
    {"==", "==", 4},
    {"!=", "!=", 4},
    {"+", "+", 5},
    {"-", "-", 5},
    {"*", "*", 6},
    {"/", "/", 6},
    {"%%", "%%", 7},
    {"%/%", "%/%", 7},
    {"%*%", "ba+*", 8},
    {"^", "^", 10},
});

// Builds the graph as it reads, with no tree in between.
class Parser {
 public:
  Parser(const Statement& statement, const std::string& origin, Graph& graph, Scope& scope)
      : tokens_(tokens_of(statement.text, origin, statement.line)), origin_(origin), graph_(graph), scope_(scope) {}

  void assignments() {
    while (peek().kind != Token::kEnd) {
      if (accept(";")) continue;
      const Token name = take();
      if (name.text == "for" || name.text == "parfor" || name.text == "while" || name.text == "if") {
        throw InputError(site(name).place, "there is no control flow",
                         "Write assignments, and loop in a script that calls Yardage");
      }
      if (name.kind != Token::kName) refuse(name, "an assignment such as m = colMeans(X)");
      const std::optional<Term> whole = peek().text == "[" ? std::optional(variable(name)) : std::nullopt;
      const std::vector<Term> place = whole ? range(*whole) : std::vector<Term>();
      if (!accept("=") && !accept("<-")) refuse(peek(), "\"=\"");
      const Term value = expression();
      if (!value.matrix && !value.number) refuse(name, "a number or a matrix");
      scope_.assign(std::string(name.text), whole ? replaced(name, place, value) : value);
      if (peek().kind != Token::kEnd) expect(";");
    }
  }

 private:
  const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  const Token& take() { return tokens_[std::min(next_++, tokens_.size() - 1)]; }
  Site site(const Token& token) const {
    return {std::format("{}:{}:{}, \"{}\"", origin_, token.line, token.column, token.text)};
  }

  bool accept(std::string_view mark) {
    const bool there = peek().kind == Token::kMark && peek().text == mark;
    next_ += there ? 1 : 0;
    return there;
  }

  void expect(std::string_view mark) {
    if (!accept(mark))
      refuse(peek(), mark == ";" ? "an operator or the end of the assignment" : std::format("\"{}\"", mark));
  }

  [[noreturn]] void refuse(const Token& token, std::string_view wanted) const {
    const std::string cause = token.kind == Token::kEnd || token.text == ";"
                                  ? "the assignment ends too soon"
                                  : std::format("\"{}\" is out of place", token.text);
    throw InputError(std::format("{}:{}:{}", origin_, token.line, token.column), cause,
                     std::format("Write {} there", wanted));
  }

  Term expression(int weakest = 1) {
    if (++depth_ > kMaxDepth)
      throw InputError(site(peek()).place, std::format("the expression is nested more than {} deep", kMaxDepth),
                       "Split it into assignments");
    Term left = prefixed();
    for (;;) {
      const auto* found = std::ranges::find(kOperators, peek().text, &Operator::mark);
      if (peek().kind != Token::kMark || found == kOperators.end() || found->strength < weakest) break;
      const Token mark = take();
      const Term right = expression(found->mark == "^" ? kSignStrength : found->strength + 1);
      left = apply_opcode(graph_, found->opcode, {left, right}, site(mark));
    }
    --depth_;
    return left;
  }

  Term prefixed() {
    const Token mark = peek();
    if (accept("!")) return apply_opcode(graph_, "!", {expression(kNotStrength)}, site(mark));
    if (accept("-")) return apply_opcode(graph_, "*", {expression(kSignStrength), Term::scalar(-1)}, site(mark));
    if (accept("+")) return expression(kSignStrength);
    Term term = primary();
    while (peek().text == "[") {
      const Token bracket = peek();
      term = apply_opcode(graph_, "rightIndex", range(term), site(bracket));
    }
    return term;
  }

  Term primary() {
    if (accept("(")) {
      Term inner = expression();
      expect(")");
      return inner;
    }
    const Token token = take();
    if (token.kind == Token::kText) return Term::keyword(token.text.substr(1, token.text.size() - 2));
    if (token.kind == Token::kNumber && parse_number<double>(token.text))
      return Term::scalar(*parse_number<double>(token.text));
    if (token.kind != Token::kName) refuse(token, "a name, a number or \"(\"");
    if (!accept("(")) return variable(token);
    std::vector<Argument> arguments;
    for (; !accept(")"); arguments.back().value = expression()) {
      if (!arguments.empty() && !accept(",")) refuse(peek(), "\",\" or \")\"");
      arguments.emplace_back();
      if (peek().kind != Token::kName || peek(1).text != "=") continue;
      arguments.back().name = take().text;
      expect("=");
    }
    return call_builtin(graph_, token.text, std::move(arguments), site(token));
  }

  Term variable(const Token& name) {
    static const std::map<std::string_view, double> constants = {
        {"TRUE", 1}, {"FALSE", 0}, {"NaN", std::nan("")}, {"Inf", HUGE_VAL}, {"pi", std::numbers::pi}};
    Term term = scope_.use(std::string(name.text));
    if (term.matrix || term.number) return term;
    if (constants.contains(name.text)) return Term::scalar(constants.at(name.text));
    throw InputError(site(name).place, std::format("{} is not defined", name.text),
                     std::format("Assign it earlier, or give it with --in {}=FILE", name.text));
  }

  // "[1:10, ]" as the matrix and its first and last row and column.
  std::vector<Term> range(const Term& matrix) {
    const Site bracket = site(take());
    const Shape shape = Binding(graph_, "[", {matrix}, 0, bracket).shape(0);
    std::vector<Term> fields = {matrix};
    for (const auto& [extent, end] : {std::pair(shape.rows, ","), {shape.cols, "]"}}) {
      const bool all = peek().text == end;
      fields.push_back(all ? count(1) : expression());
      fields.push_back(all ? count(extent) : accept(":") ? expression() : Term(fields.back()));
      expect(end);
    }
    return fields;
  }

  Term replaced(const Token& name, std::vector<Term> fields, const Term& value) {
    const Site where = site(name);
    const Term cleared = apply_opcode(graph_, "zeroOut", fields, where);
    const Binding place(graph_, "[", fields, 0, where);
    const Shape part{place.whole(2) - place.whole(1) + 1, place.whole(4) - place.whole(3) + 1};
    const bool is_single = value.number || graph_.grid(*value.matrix).shape == Shape{1, 1};
    fields[0] =
        is_single ? call_builtin(graph_, "matrix", {{"", value}, {"", count(part.rows)}, {"", count(part.cols)}}, where)
                  : value;
    fields.insert(fields.end(), {count(place.shape(0).rows), count(place.shape(0).cols)});
    return apply_opcode(graph_, "+", {cleared, apply_opcode(graph_, "rightIndexForLeft", fields, where)}, where);
  }

  std::vector<Token> tokens_;
  const std::string& origin_;
  Graph& graph_;
  Scope& scope_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

void compile_assignments(const Statement& statement, const std::string& origin, Graph& graph, Scope& scope) {
  Parser(statement, origin, graph, scope).assignments();
}

}  // namespace yardage::matrix
