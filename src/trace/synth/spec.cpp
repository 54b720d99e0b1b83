#include "trace/synth/spec.h"

#include <charconv>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "base/input_file.h"
#include "model/cluster.h"
#include "trace/json/text.h"
#include "trace/reading.h"
#include "trace/sls/terms.h"

namespace yardage {
namespace {

using Json = nlohmann::json;
using Shape = Distribution::Shape;

constexpr std::size_t kMaxSpecBytes = 16 << 20;
constexpr double kMaxValue = 1e12;

struct Source {
  std::string file;
  const ReadOptions* options = nullptr;
  std::set<const Json*> used;
  std::vector<std::string> unused;
};

// A place in the spec, which may be absent. It knows its path, for messages.
class Field {
 public:
  Field(Source& source, const Json* value, std::string path)
      : source_(&source), value_(value), path_(std::move(path)) {}

  explicit operator bool() const { return value_ != nullptr && !value_->is_null(); }
  bool is_object() const { return *this && value_->is_object(); }

  Field operator[](const std::string& key) const {
    if (!is_object()) refuse("an object in { }");
    const auto found = value_->find(key);
    const Json* child = found == value_->end() ? nullptr : &*found;
    source_->used.insert(child);
    return {*source_, child, path_.empty() ? key : path_ + "." + key};
  }

  std::vector<Field> elements() const {
    if (!*this || !value_->is_array() || value_->empty()) refuse("a list in [ ] with at least one entry");
    std::vector<Field> fields;
    for (const Json& element : *value_) {
      fields.emplace_back(*source_, &element, std::format("{}[{}]", path_, fields.size()));
    }
    return fields;
  }

  double number(double least, double most) const {
    std::optional<double> number;
    if (*this && value_->is_number()) number = value_->get<double>();
    if (*this && value_->is_string()) number = parse_number(value_->get_ref<const std::string&>());
    if (!number || *number < least || *number > most) {
      refuse(std::format("a number from {:.0f} to the limit of {:.0f}", least, most));
    }
    return *number;
  }
  double amount(double fallback = 0) const { return *this ? number(0, kMaxValue) : fallback; }

  template <typename T>
  T whole(double least, double most) const {
    const double value = number(least, most);
    if (value != std::trunc(value)) refuse("a whole number");
    return static_cast<T>(value);
  }

  std::string text(std::string_view fallback = {}) const {
    if (!*this) return std::string(fallback);
    if (!value_->is_string() && !value_->is_number()) refuse("text in quotes");
    return value_->is_string() ? std::string(trimmed(value_->get_ref<const std::string&>())) : value_->dump();
  }

  template <typename T>
  T word(std::optional<T> (*parse)(std::string_view), std::string_view choices, T fallback) const {
    const std::optional<T> value = *this ? parse(text()) : fallback;
    if (!value) refuse(choices);
    return *value;
  }

  MasterKind master() const {
    const auto& names = source_->options->master_names;
    const auto own = *this ? names.find(text()) : names.end();
    return own != names.end() ? own->second : word(parse_master, kSlsMasterChoices, MasterKind::kMapReduce);
  }

  // Call once every field with a meaning has been looked up.
  void note_unused() const {
    for (const auto& [key, value] : value_->items()) {
      if (source_->used.contains(&value) || key == "description" || key == "workload_name") continue;
      source_->unused.push_back(excerpt(key) + (path_.empty() ? "" : " in " + path_));
    }
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    std::string cause = "it is missing";
    if (*this) {
      cause = "it holds " + (value_->is_primitive() || value_->empty() ? excerpt(value_->dump())
                                                                       : std::format("an {}", value_->type_name()));
    }
    refuse(cause, std::format("Give {}", wanted));
  }
  [[noreturn]] void refuse(std::string_view cause, std::string_view remedy) const {
    throw InputError(path_.empty() ? source_->file : std::format("{}, {}", source_->file, path_), cause, remedy);
  }

 private:
  Source* source_;
  const Json* value_;
  std::string path_;
};

void require_weight(const Weights& weights, const Field& list) {
  if (weights.total() <= 0) list.refuse("all of its weights are zero", "Give at least one entry a positive weight");
}

// As in SLS, a deviation of zero stands for a sixth of the mean.
Distribution spread(Shape shape, double mean, double deviation) {
  if (mean < 1 / kMaxValue) return {};
  return {.shape = shape, .mean = mean, .deviation = deviation > 0 ? deviation : mean / 6};
}

std::optional<Shape> parse_shape(std::string_view text) {
  if (spells(text, "lognorm")) return Shape::kLogNormal;
  if (spells(text, "norm")) return Shape::kNormal;
  return std::nullopt;
}

Distribution parse_discrete(const Field& field) {
  Distribution distribution{.shape = Shape::kDiscrete};
  for (const Field& value : field["discrete"].elements()) distribution.values.push_back(value.number(0, kMaxValue));
  const std::vector<Field> weights = field["weights"] ? field["weights"].elements() : std::vector<Field>();
  if (!weights.empty() && weights.size() != distribution.values.size()) {
    field.refuse(std::format("it has {} values and {} weights", distribution.values.size(), weights.size()),
                 "Give one weight for each value");
  }
  for (std::size_t at = 0; at < distribution.values.size(); ++at) {
    distribution.weights.add(weights.empty() ? 1 : weights[at].amount());
  }
  require_weight(distribution.weights, field);
  return distribution;
}

Distribution parse_distribution(const Field& field) {
  if (!field) field.refuse(R"(such as {"val": 10, "std": 2})");
  if (!field.is_object()) return {.mean = field.amount()};
  const Field mean = field["val"];
  const Field deviation = field["std"];
  const Field shape = field["dist"];
  const Field values = field["discrete"];
  const Field weights = field["weights"];
  field.note_unused();
  if (mean ? values || weights || (shape && !deviation) : !values) {
    field.refuse("its fields describe no one distribution",
                 R"(Give "val" alone, "val" with "std" and perhaps "dist", or "discrete" and perhaps "weights")");
  }
  if (!mean) return parse_discrete(field);
  if (!deviation) return {.mean = mean.amount()};
  return spread(shape.word(parse_shape, "LOGNORM or NORM", Shape::kLogNormal), mean.amount(), deviation.amount());
}

Distribution parse_if_given(const Field& field) { return field ? parse_distribution(field) : Distribution(); }

void parse_generic_layout(const Field& field, SynthClass& job_class) {
  job_class.master = field["type"].master();
  job_class.deadline_chance = parse_if_given(field["reservation"]);
  job_class.deadline_factor = parse_if_given(field["deadline_factor"]);
  const bool stream = job_class.master == MasterKind::kStream;
  job_class.duration_s = stream ? parse_distribution(field["duration"]) : parse_if_given(field["duration"]);
  for (const Field& tasks : field["tasks"].elements()) {
    const StageKind kind = stage_kind(job_class.master, parse_task_type(tasks["type"].text()));
    const Field priority = tasks["priority"];
    job_class.tasks.push_back(
        {.kind = kind,
         .priority = priority ? priority.whole<std::int32_t>(0, std::numeric_limits<std::int32_t>::max())
                              : default_priority(kind),
         .opportunistic = tasks["execution_type"].word(parse_execution_type, kExecutionChoices, false),
         .count = parse_distribution(tasks["count"]),
         .time = parse_distribution(tasks["time"]),
         .memory_mb = parse_if_given(tasks["max_memory"]),
         .vcores = parse_if_given(tasks["max_vcores"])});
    tasks.note_unused();
  }
}

void parse_older_layout(const Field& field, SynthClass& job_class) {
  const auto log_normal = [&](const std::string& stem) {
    return spread(Shape::kLogNormal, field[stem + "_avg"].amount(), field[stem + "_stddev"].amount());
  };
  job_class.older_layout = true;
  job_class.deadline_chance = {.mean = field["chance_of_reservation"].amount()};
  job_class.deadline_factor = log_normal("deadline_factor");
  job_class.duration_s = log_normal("dur");
  for (const StageKind kind : {StageKind::kMap, StageKind::kReduce}) {
    const std::string phase = kind == StageKind::kMap ? "map" : "reduce";
    const std::string initial = phase.substr(0, 1);
    SynthTasks tasks{
        .kind = kind,
        .priority = default_priority(kind),
        .opportunistic = field[phase + "_execution_type"].word(parse_execution_type, kExecutionChoices, false),
        .count = log_normal(initial + "tasks"),
        .time = log_normal(initial + "time"),
        .memory_mb = log_normal(phase + "_max_memory"),
        .vcores = log_normal(phase + "_max_vcores")};
    if (tasks.count.mean == 0) continue;
    if (tasks.time.mean == 0) field[initial + "time_avg"].refuse("a positive number of seconds");
    job_class.tasks.push_back(std::move(tasks));
  }
  if (job_class.tasks.empty()) field.refuse("the class has no tasks", R"(Give "tasks", "mtasks_avg" or "rtasks_avg")");
}

SynthMix parse_mix(const Field& field) {
  SynthMix mix{.queue = field["queue_name"].text()};
  for (const Field& entry : field["job_classes"].elements()) {
    SynthClass job_class{.name = entry["class_name"].text("job"), .user = entry["user_name"].text(kDefaultUser)};
    (entry["tasks"] ? parse_generic_layout : parse_older_layout)(entry, job_class);
    mix.classes.push_back(std::move(job_class));
    mix.class_weights.add(entry["class_weight"].amount(1));
    entry.note_unused();
  }
  require_weight(mix.class_weights, field["job_classes"]);
  const std::vector<Field> periods = field["time_distribution"].elements();
  for (const Field& period : periods) {
    const double earliest_s = mix.period_starts_s.empty() ? 0 : static_cast<double>(mix.period_starts_s.back());
    mix.period_starts_s.push_back(
        period["time"].whole<std::int64_t>(earliest_s, std::numeric_limits<std::int32_t>::max()));
    // Specs close their last period with an entry of weight -1, or of none.
    const double least = &period == &periods.back() ? -1 : 0;
    mix.period_weights.add(period["weight"] ? std::max(period["weight"].number(least, kMaxValue), 0.0) : 0);
    period.note_unused();
  }
  require_weight(mix.period_weights, field["time_distribution"]);
  return mix;
}

std::uint64_t parse_seed(const Field& field) {
  const std::string digits = field.text("0");
  std::int64_t seed = 0;  // A double could not hold every seed.
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), seed);
  if (error != std::errc() || *end != '\0') seed = field.whole<std::int64_t>(-0x1p53, 0x1p53);
  return static_cast<std::uint64_t>(seed);
}

Json parse_json(const std::filesystem::path& path) {
  const std::string text = read_file(path, kMaxSpecBytes);
  if (const std::optional<SyntaxFault> fault = find_syntax_fault(text)) {
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, fault->offset), '\n');
    const std::string place = std::format("{}:{}", path.string(), line);
    if (fault->offset >= text.size()) {
      throw InputError(place, "the file is truncated", "Copy it again, or close its brackets");
    }
    throw InputError(place, "the spec is not valid JSON: " + fault->detail, "Correct it");
  }
  return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

}  // namespace

SynthSpec read_synth_spec(const std::filesystem::path& path, const ReadOptions& options) {
  const Json json = parse_json(path);
  Source source{.file = path.string()};
  source.options = &options;
  const Field root(source, &json, "");
  const auto node_count = [](const Field& field) { return field ? field.whole<std::uint32_t>(0, kMaxNodes) : 0; };
  SynthSpec spec{.node_count = node_count(root["num_nodes"]),
                 .nodes_per_rack = std::max(node_count(root["nodes_per_rack"]), 1U),
                 .job_count = root["num_jobs"].whole<std::uint32_t>(1, kMaxJobs),
                 .seed = parse_seed(root["rand_seed"])};
  for (const Field& mix : root["workloads"].elements()) {
    spec.mixes.push_back(parse_mix(mix));
    spec.mix_weights.add(mix["workload_weight"].amount(1));
    mix.note_unused();
  }
  require_weight(spec.mix_weights, root["workloads"]);
  root.note_unused();
  spec.ignored_fields = std::move(source.unused);
  return spec;
}

}  // namespace yardage
