#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/study.h"

namespace yardage {

// One --vary: a property, or one of seed, load, executors, scheduler, cluster and nodes.
struct Axis {
  std::string name;  // As typed.
  std::vector<std::string> values;
};

// Such as "root.etl.capacity=30,40", "seed=1..5" or "cluster=20x128g:32c,20x128g:32c+5x256g:64c".
Axis parse_axis(std::string_view text);

// Every combination of the axes' values, with the last axis changing fastest.
class Grid {
 public:
  // Throws InputError for a value or a key that no scenario of the study could use.
  Grid(const Study& study, std::vector<Axis> axes,
       const std::function<NodeList(const std::filesystem::path&)>& load_nodes);

  const std::vector<Axis>& axes() const { return axes_; }
  std::size_t size() const { return size_; }
  // By axis.
  std::vector<std::string> values(std::size_t index) const;
  Variant variant(std::size_t index) const;

 private:
  std::vector<std::size_t> choices(std::size_t index) const;
  void require_use(const Study& study) const;

  const Scenario& base_;
  std::vector<Axis> axes_;
  std::vector<std::vector<Variant>> parts_;  // By axis and value.
  std::size_t size_ = 1;
};

}  // namespace yardage
