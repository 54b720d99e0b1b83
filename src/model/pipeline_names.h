#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace yardage {

inline constexpr std::string_view kPipelinePatternKey = "yardage.pipeline.pattern";

// What a job's name says of the pipeline and the run that it belongs to.
struct Recurrence {
  std::string pipeline;
  std::string stamp;    // What tells this run from others, such as its date. It may be empty.
  bool stated = false;  // The stamp is known to name a run, and is not a guess.

  friend bool operator==(const Recurrence&, const Recurrence&) = default;
};

class PipelineNames {
 public:
  // The pattern's first group is the pipeline and its second, if any, the run; with no group, all that it matches is
  // the pipeline. Throws InputError with `place` if it is no regular expression.
  explicit PipelineNames(std::string_view pattern = {}, std::string_view place = {});

  // Where no pattern matches, dates and ids are taken out of the name and become its stamp.
  Recurrence of(std::string_view name) const;
  std::optional<Recurrence> by_pattern(std::string_view name) const;

 private:
  std::shared_ptr<const re2::RE2> pattern_;
};

}  // namespace yardage
