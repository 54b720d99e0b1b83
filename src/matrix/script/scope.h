#pragma once

#include <functional>
#include <map>
#include <string>

#include "matrix/job/graph.h"

namespace yardage::matrix {

// The names that a job has given to matrices and numbers so far.
class Scope {
 public:
  // An input joins the graph when it is first used, since finding its shape may mean reading it.
  void declare(const std::string& name, std::function<Term()> first_use) { declared_[name] = std::move(first_use); }

  void assign(const std::string& name, Term term) {
    term.word = name;
    terms_[name] = std::move(term);
    std::erase(unused_, name);
    unused_.push_back(name);
  }

  // With only the word if there is none of that name.
  Term use(const std::string& name) {
    std::erase(unused_, name);
    if (const auto known = terms_.find(name); known != terms_.end()) return known->second;
    const auto declared = declared_.find(name);
    Term term = declared == declared_.end() ? Term() : declared->second();
    term.word = name;
    return term;
  }

  // Assigned, and not used since.
  const std::vector<std::string>& unused() const { return unused_; }
  const std::map<std::string, Term>& assigned() const { return terms_; }

 private:
  std::map<std::string, std::function<Term()>> declared_;
  std::map<std::string, Term> terms_;
  std::vector<std::string> unused_;
};

}  // namespace yardage::matrix
