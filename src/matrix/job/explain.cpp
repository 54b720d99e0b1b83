#include "matrix/job/explain.h"

#include <algorithm>

namespace yardage::matrix {
namespace {

class Explainer {
 public:
  Explainer(const Graph& graph, const Plan& plan, const std::map<MatrixId, std::string>& names)
      : graph_(graph), plan_(plan), names_(names) {}

  std::string text() && {
    for (int job = 0; job < plan_.jobs(); ++job) explain_job(job);
    return std::move(text_);
  }

 private:
  std::string name(MatrixId id) const {
    if (const auto named = names_.find(id); named != names_.end()) return named->second;
    if (graph_[id].flow == Flow::kInput) return graph_[id].name;
    // A product reads a transposed factor in place.
    if (!plan_.matrices[id].needed && graph_[id].opcode == "r'")
      return std::format("t({})", name(graph_[id].operands[0].matrix));
    if (!plan_.matrices[id].needed && graph_[id].opcode == "rep") return name(*graph_[id].fields[0].matrix);
    return std::format("_{}", id);
  }

  void line(std::string_view label, std::string_view rest) { text_ += std::format("  {:<11}{}\n", label, rest); }

  void list(std::string_view label, const std::vector<MatrixId>& ids) {
    std::string names;
    for (const MatrixId id : ids) names += (names.empty() ? "" : ", ") + name(id);
    if (!ids.empty()) line(label, names);
  }

  void instruction(MatrixId id) {
    const Node& node = graph_[id];
    std::string words = node.opcode;
    for (std::size_t field = 0; field <= node.fields.size(); ++field) {
      if (field == node.output_field) words += " " + name(id);
      if (field == node.fields.size()) break;
      const Term& term = node.fields[field];
      const bool is_flag = term.word == "true" || term.word == "false";
      words += " " + (term.matrix               ? name(*term.matrix)
                      : term.number && !is_flag ? std::format("{}", *term.number)
                                                : term.word);
    }
    const bool reduces = plan_.matrices[id].phase % 2 == 1;
    const char* label = node.flow == Flow::kWhole       ? "reader"
                        : node.list == List::kAggregate ? "aggregate"
                        : reduces                       ? "reducer"
                                                        : "mapper";
    line(label,
         std::format("{:<40} # {}", words, node.shape ? node.shape->text() : "its shape is found while running"));
  }

  void explain_job(int job) {
    const int first = 2 * job;
    const int end = std::min(first + 2, static_cast<int>(plan_.phases.size()));
    text_ += std::format("Job {}{}\n", job + 1,
                         end <= first       ? ", which only writes"
                         : end == first + 1 ? ", with no reducers"
                                            : "");
    for (int number = first; number < end; ++number) {
      const Phase& phase = plan_.phases[number];
      for (const MatrixId id : phase.readers) instruction(id);
      std::vector<MatrixId> scans;
      for (const Pass& pass : phase.passes) scans.insert(scans.end(), pass.scans.begin(), pass.scans.end());
      list(number == first ? "scans" : "receives", scans);
      list("broadcasts", phase.broadcasts);
      for (MatrixId id = 0; id < graph_.size(); ++id) {
        if (plan_.matrices[id].phase == number && graph_[id].flow != Flow::kWhole) instruction(id);
      }
    }
    std::vector<MatrixId> results;
    for (MatrixId id = 0; id < graph_.size(); ++id) {
      if (plan_.matrices[id].is_result && std::max(plan_.matrices[id].phase, 0) / 2 == job) results.push_back(id);
    }
    list("gives", results);
  }

  const Graph& graph_;
  const Plan& plan_;
  const std::map<MatrixId, std::string>& names_;
  std::string text_;
};

}  // namespace

std::string explain(const Graph& graph, const Plan& plan, const std::map<MatrixId, std::string>& names) {
  return Explainer(graph, plan, names).text();
}

}  // namespace yardage::matrix
