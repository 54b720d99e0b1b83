#include "bench/day.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <fstream>
#include <numbers>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "base/random.h"
#include "model/workload_builder.h"
#include "trace/formats.h"

namespace yardage::bench {
namespace {

constexpr int kNodesPerRack = 40;
constexpr int kJobs = 200'000;
constexpr std::int64_t kContainers = 20'000'000;
constexpr int kUsersPerLeaf = 5;
constexpr double kMeanLoad = 0.85;
constexpr double kDailySwing = 0.25;
constexpr TimeMs kLongestTaskMs = 2 * kHourMs;
constexpr double kMostJobMs = 250.0 * kHourMs;
constexpr std::int64_t kMasterMb = 1024;

// Percentages of 5 divisions, of 5 groups in each, and of 8 teams in each group.
constexpr std::array kDivisions = {30, 25, 20, 15, 10};
constexpr std::array kGroups = {30, 25, 20, 15, 10};
constexpr std::array kTeams = {25, 20, 15, 12, 10, 8, 6, 4};

int pick(Random& random, std::span<const int> percentages) {
  std::int64_t draw = random.below(100);
  int choice = 0;
  while ((draw -= percentages[choice]) >= 0) ++choice;
  return choice;
}

TimeMs draw_submit_ms(Random& random) {
  while (true) {
    const double of_day = random.uniform();
    if (random.uniform() * (1 + kDailySwing) < 1 - kDailySwing * std::cos(2 * std::numbers::pi * of_day)) {
      return static_cast<TimeMs>(of_day * kDayMs);
    }
  }
}

// Log-normal, scaled so that tasks and masters come to exactly kContainers.
std::vector<std::int64_t> draw_task_counts(Random& random) {
  std::vector<double> weights(kJobs);
  for (double& weight : weights) weight = std::min(random.log_normal(0, 1.8), 1000.0);
  const double spare = kContainers - 2.0 * kJobs;
  const double scale = spare / std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::int64_t> counts;
  double sum = 0;
  for (const double weight : weights) {
    const std::int64_t before = std::llround(sum);
    sum += weight * scale;
    counts.push_back(1 + std::llround(sum) - before);
  }
  return counts;
}

void add_job(WorkloadBuilder& builder, Random& random, int index, TimeMs submit_ms, std::int64_t tasks) {
  const int division = pick(random, kDivisions);
  const int group = pick(random, kGroups);
  const int team = pick(random, kTeams);
  const int user = ((division * 5 + group) * 8 + team) * kUsersPerLeaf + pick(random, std::array{45, 25, 15, 10, 5});
  builder.add_job({.id = std::format("job_{}", index),
                   .queue = builder.name(std::format("root.d{}.g{}.t{}", division, group, team)),
                   .user = builder.name(std::format("user{}", user)),
                   .master_request = builder.request({.size = Resources::of(kMasterMb, 1)}),
                   .submit_ms = submit_ms});

  // Wide jobs have shorter tasks, so that the smallest team can get through any job within hours.
  const double longest_typical_ms = kMostJobMs / static_cast<double>(tasks);
  const double typical_ms = std::min(random.log_normal(std::log(5.0 * kMinuteMs), 1.0), longest_typical_ms);
  const auto add_stage = [&](StageKind kind, std::int64_t count, bool with_hosts) {
    const int doublings = pick(random, std::array{25, 40, 25, 10});
    builder.add_stage(builder.request({.size = Resources::of(1024 << doublings, std::max(doublings, 1))}), kind);
    while (count-- > 0) {
      builder.add_task(static_cast<TimeMs>(typical_ms * random.log_normal(0, 0.5)));
      if (with_hosts) builder.add_host(static_cast<HostId>(random.below(kNodes)));
    }
  };
  const std::int64_t reduces = random.chance(0.6) ? tasks / 6 : 0;
  add_stage(StageKind::kMap, tasks - reduces, random.chance(0.37));
  if (reduces > 0) add_stage(StageKind::kReduce, reduces, false);
}

TimeMs scaled_ms(TimeMs duration_ms, double scale) {
  return std::clamp(static_cast<TimeMs>(static_cast<double>(duration_ms) * scale), kSecondMs, kLongestTaskMs);
}

// The memory that a job holds if it never waits. Its master counts, and so do reduces while they wait for the last map.
double held_mb_ms(const Workload& workload, const Job& job, double scale) {
  double mb_ms = 0;
  TimeMs slow_start_ms = 0;
  TimeMs maps_end_ms = 0;
  TimeMs end_ms = 0;
  for (const Stage& stage : workload.stages_of(job)) {
    std::vector<TimeMs> held_ms;
    for (const TimeMs ms : std::span(workload.tasks.duration_ms).subspan(stage.first_task, stage.task_count)) {
      held_ms.push_back(std::max(scaled_ms(ms, scale), maps_end_ms - slow_start_ms));
    }
    end_ms = slow_start_ms + std::ranges::max(held_ms);
    mb_ms += static_cast<double>(std::reduce(held_ms.begin(), held_ms.end()) *
                                 workload.requests[stage.request].size.memory_mb());
    if (stage.kind == StageKind::kMap) {
      const auto one_in_twenty = held_ms.begin() + std::ssize(held_ms) / 20;
      std::ranges::nth_element(held_ms, one_in_twenty);
      slow_start_ms = *one_in_twenty;
      maps_end_ms = end_ms;
    }
  }
  return mb_ms + static_cast<double>(end_ms * kMasterMb);
}

// Stretches all durations until the jobs hold kMeanLoad of the cluster's day.
void scale_to_load(Workload& workload) {
  double scale = 1;
  for (int step = 0; step < 5; ++step) {
    double mb_ms = 0;
    for (const Job& job : workload.jobs) mb_ms += held_mb_ms(workload, job, scale);
    scale *= kMeanLoad * kNodes * kNodeMemoryMb * kDayMs / mb_ms;
  }
  for (TimeMs& duration_ms : workload.tasks.duration_ms) duration_ms = scaled_ms(duration_ms, scale);
}

class XmlFile {
 public:
  XmlFile(const std::filesystem::path& path, std::string prefix) : file_(path), prefix_(std::move(prefix)) {
    file_ << "<configuration>\n";
  }
  ~XmlFile() { file_ << "</configuration>\n"; }

  void set(const std::string& key, const auto& value) {
    file_ << "  <property><name>" << prefix_ << key << "</name><value>" << value << "</value></property>\n";
  }

 private:
  std::ofstream file_;
  std::string prefix_;
};

// On fewer nodes, user limit factors grow so that a user may hold as much as in the day. Otherwise a few users would
// go on alone for hours, and the time measured would be that of empty heartbeats.
void write_queues(const std::filesystem::path& path, int nodes) {
  XmlFile file(path, "yarn.scheduler.capacity.");
  Random random(1, "queues");
  const auto add_children = [&](const std::string& parent, char letter, const auto& percentages, auto&& configure) {
    std::string names;
    for (std::size_t child = 0; child < percentages.size(); ++child) {
      names += std::format("{}{}{}", child == 0 ? "" : ",", letter, child);
      const std::string queue = std::format("{}.{}{}", parent, letter, child);
      file.set(queue + ".capacity", percentages[child]);
      configure(queue, percentages[child]);
    }
    file.set(parent + ".queues", names);
  };
  file.set("maximum-applications", 1'000'000);
  add_children("root", 'd', kDivisions, [&](const std::string& division, int percentage) {
    file.set(division + ".maximum-capacity", 2 * percentage);
    add_children(division, 'g', kGroups, [&](const std::string& group, int /*percentage*/) {
      add_children(group, 't', kTeams, [&](const std::string& team, int /*percentage*/) {
        file.set(team + ".user-limit-factor", std::array{0.5, 1.0, 1.0, 2.0}[random.below(4)] * kNodes / nodes);
        file.set(team + ".minimum-user-limit-percent", std::array{25, 50, 100}[random.below(3)]);
        if (random.chance(0.25)) file.set(team + ".maximum-capacity", 5);
        if (random.chance(0.25)) file.set(team + ".ordering-policy", "fair");
      });
    });
  });
}

std::string host_name(int node) { return std::format("node{}", node); }
std::string rack_name(int node) { return std::format("rack{}", node / kNodesPerRack); }

void write_nodes(const std::filesystem::path& path, int nodes) {
  std::ofstream file(path);
  for (int first = 0; first < nodes; first += kNodesPerRack) {
    file << R"({"rack": ")" << rack_name(first) << R"(", "nodes": [)";
    for (int node = first; node < first + kNodesPerRack; ++node) {
      file << (node == first ? "" : ", ") << R"({"node": ")" << host_name(node) << R"("})";
    }
    file << "]}\n";
  }
}

}  // namespace

Workload make_day() {
  WorkloadBuilder builder;
  for (int node = 0; node < kNodes; ++node) builder.host(host_name(node), "/" + rack_name(node));
  Random random(1, "day");
  std::vector<TimeMs> submits_ms(kJobs);
  for (TimeMs& submit_ms : submits_ms) submit_ms = draw_submit_ms(random);
  std::ranges::sort(submits_ms);
  const std::vector<std::int64_t> counts = draw_task_counts(random);
  for (int job = 0; job < kJobs; ++job) add_job(builder, random, job, submits_ms[job], counts[job]);
  Workload workload = builder.finish();
  scale_to_load(workload);
  return workload;
}

namespace {

// The same tree for the Fair Scheduler, with each percentage as a weight.
void write_allocations(const std::filesystem::path& path) {
  std::ofstream file(path);
  const auto add_children = [&](char letter, const auto& weights, auto&& fill) {
    for (std::size_t child = 0; child < weights.size(); ++child) {
      file << std::format(R"(<queue name="{}{}"><weight>{}</weight>)", letter, child, weights[child]) << '\n';
      fill();
      file << "</queue>\n";
    }
  };
  file << "<allocations>\n";
  add_children('d', kDivisions, [&] { add_children('g', kGroups, [&] { add_children('t', kTeams, [] {}); }); });
  file << "</allocations>\n";
}

void write_site(const std::filesystem::path& folder, int nodes) {
  std::filesystem::create_directories(folder / "conf");
  write_nodes(folder / "nodes.json", nodes);
  write_queues(folder / "conf/capacity-scheduler.xml", nodes);
  write_allocations(folder / "conf/fair-scheduler.xml");
  XmlFile site(folder / "conf/yarn-site.xml", "yarn.nodemanager.resource.");
  site.set("memory-mb", kNodeMemoryMb);
  site.set("cpu-vcores", kNodeVcores);
}

}  // namespace

void write_slice(const std::filesystem::path& folder) {
  constexpr int kSliceNodes = 400;
  constexpr TimeMs kFromMs = 12 * kHourMs;
  constexpr TimeMs kLengthMs = 5 * kMinuteMs;
  constexpr std::uint32_t kWidestStage = 100;
  constexpr TimeMs kLongestMs = 2 * kMinuteMs;

  const Workload day = make_day();
  WorkloadBuilder builder;
  for (int node = 0; node < kSliceNodes; ++node) builder.host(host_name(node), "/" + rack_name(node));
  for (const Job& job : day.jobs) {
    if (job.submit_ms < kFromMs || job.submit_ms >= kFromMs + kLengthMs) continue;
    builder.add_job({.id = job.id,
                     .queue = builder.name(day.names[job.queue]),
                     .user = builder.name(day.names[job.user]),
                     .master_request = builder.request(day.requests[job.master_request]),
                     .submit_ms = job.submit_ms - kFromMs});
    for (const Stage& stage : day.stages_of(job)) {
      builder.add_stage(builder.request(day.requests[stage.request]), stage.kind);
      for (TaskId task = stage.first_task; task < stage.first_task + std::min(stage.task_count, kWidestStage); ++task) {
        builder.add_task(std::min(day.tasks.duration_ms[task], kLongestMs));
        for (const HostId host : day.tasks.hosts_of(task)) builder.add_host(host % kSliceNodes);
      }
    }
  }
  write_site(folder, kSliceNodes);
  find_format("sls")->write(builder.finish(), folder / "jobs.json", {});
}

void write_day(const std::filesystem::path& folder) {
  write_site(folder, kNodes);
  find_format("sls")->write(make_day(), folder / "jobs.json", {});
}

}  // namespace yardage::bench
