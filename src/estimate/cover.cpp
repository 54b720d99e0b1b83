#include "estimate/cover.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace yardage {
namespace {

constexpr double kMostLookUps = 2e8;

// The area under the runs that are kept.
class Areas {
 public:
  Areas(const RunTable& runs, std::size_t left_out) : depth_(left_out + 1) {
    std::vector<Level> levels(runs.size());
    for (std::size_t step = 0; step < runs.front().size(); ++step) {
      for (std::size_t run = 0; run < runs.size(); ++run) levels[run] = {runs[run][step], run};
      std::ranges::sort(levels, std::greater());
      highest_.insert(highest_.end(), levels.begin(), levels.begin() + static_cast<std::ptrdiff_t>(depth_));
    }
  }

  double of(const std::vector<bool>& kept) const {
    double area = 0;
    for (std::size_t first = 0; first < highest_.size(); first += depth_) {
      std::size_t place = first;
      while (!kept[highest_[place].second]) ++place;
      area += highest_[place].first;
    }
    return area;
  }

 private:
  using Level = std::pair<double, std::size_t>;

  std::size_t depth_;
  std::vector<Level> highest_;  // In each step, those that can be the highest of the runs kept.
};

std::vector<bool> smallest_runs(const RunTable& runs, std::size_t count) {
  std::vector<std::pair<double, std::size_t>> works;
  for (const std::vector<double>& run : runs) works.emplace_back(std::reduce(run.begin(), run.end()), works.size());
  std::ranges::sort(works);
  std::vector<bool> kept(runs.size());
  for (std::size_t place = 0; place < count; ++place) kept[works[place].second] = true;
  return kept;
}

}  // namespace

Cover smallest_cover(const RunTable& runs, std::size_t count, const Progress& progress) {
  const std::size_t left_out = runs.size() - count;
  const Areas areas(runs, left_out);
  Cover best{smallest_runs(runs, count)};
  double least = areas.of(best.kept);
  const auto improves = [&](const std::vector<bool>& kept) {
    const double area = areas.of(kept);
    if (area >= least) return false;
    least = area;
    best.kept = kept;
    return true;
  };

  auto look_ups = static_cast<double>(runs.front().size() + runs.size());
  for (std::size_t more = 1; more <= std::min(count, left_out); ++more) {
    look_ups *= static_cast<double>(runs.size() + 1 - more) / static_cast<double>(more);
  }
  best.proven = look_ups <= kMostLookUps;
  std::vector<bool> kept = best.kept;
  if (best.proven) {
    std::fill(std::fill_n(kept.begin(), left_out, false), kept.end(), true);
    for (bool more = true; more; more = std::next_permutation(kept.begin(), kept.end())) improves(kept);
    return best;
  }
  for (bool improved = true; std::exchange(improved, false);) {
    for (std::size_t back = 0; back < runs.size(); ++back) {
      progress.update(static_cast<double>(back) / static_cast<double>(runs.size()));
      for (std::size_t out = 0; out < runs.size() && !kept[back]; ++out) {
        if (!kept[out]) continue;
        std::vector<bool>::swap(kept[back], kept[out]);
        if (improves(kept)) {
          improved = true;
        } else {
          std::vector<bool>::swap(kept[back], kept[out]);
        }
      }
    }
  }
  return best;
}

}  // namespace yardage
