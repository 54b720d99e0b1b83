#include "results/sls_series.h"

#include <algorithm>
#include <array>
#include <format>

namespace yardage {
namespace {

struct Band {
  std::string_view name;
  float least = 0;
  float most = 0;
};

// Percentages of a node. As in SLS, one between two bands is in neither.
constexpr auto kBands = std::to_array<Band>({{"unused", 0, 0},
                                             {"1to19pctUsed", 1, 19},
                                             {"20to39pctUsed", 20, 39},
                                             {"40to59pctUsed", 40, 59},
                                             {"60to79pctUsed", 60, 79},
                                             {"80to99pctUsed", 80, 99},
                                             {"full", 100, 100}});

}  // namespace

SlsSeries::SlsSeries(const Workload& workload, const Cluster& cluster, TimeMs step_ms, std::set<JobId> tracked)
    : workload_(workload),
      cluster_(cluster),
      begin_ms_(std::ranges::min(workload.jobs, {}, &Job::submit_ms).submit_ms),
      step_ms_(step_ms),
      tracked_(std::move(tracked)),
      node_changes_(cluster.nodes.size()) {
  series_["variable.cluster.available.memory"].add(0, cluster.total().memory_mb());
  series_["variable.cluster.available.vcores"].add(0, cluster.total().vcores());
  for (const char* name : {"variable.cluster.allocated.memory", "variable.cluster.allocated.vcores",
                           "variable.running.application", "variable.running.container"}) {
    series_.try_emplace(name);
  }
}

void SlsSeries::add_queues(std::span<const QueueResult> queues) {
  queues_.insert(queues_.end(), queues.begin(), queues.end());
  last_rows_.resize(queues_.size());
}

void SlsSeries::add_span(const std::string& name, const ContainerRow& row, std::int64_t amount) {
  Series& series = series_[name];
  series.add(sample_at(row.start_ms), amount);
  series.add(sample_at(row.finish_ms), -amount);
}

void SlsSeries::add(std::span<const ContainerRow> rows) {
  for (const ContainerRow& row : rows) {
    add_span("variable.running.container", row, 1);
    const auto memory_mb = static_cast<std::int32_t>(row.memory_mb);
    const auto vcores = static_cast<std::int32_t>(row.vcores);
    node_changes_[row.node].push_back({sample_at(row.start_ms), memory_mb, vcores});
    node_changes_[row.node].push_back({sample_at(row.finish_ms), -memory_mb, -vcores});
    if (!tracked_.contains(row.job)) continue;
    const std::string job = "variable.app." + workload_.jobs[row.job].id;
    add_span(job + ".live.containers", row, 1);
    add_span(job + ".usage.memory", row, row.memory_mb);
    add_span(job + ".usage.vcores", row, row.vcores);
  }
}

void SlsSeries::add(std::span<const TimelineRow> rows) {
  for (const TimelineRow& row : rows) {
    const TimelineRow last = std::exchange(last_rows_[row.queue], row);
    const auto add_change = [&](const std::string& name, std::string_view cores, const Resources& change) {
      if (change == Resources{}) return;
      series_[name + ".memory"].add(sample_at(row.time_ms), change.memory_mb());
      series_[std::format("{}.{}", name, cores)].add(sample_at(row.time_ms), change.vcores());
    };
    if (row.queue == 0) {
      add_change("variable.cluster.allocated", "vcores", row.used - last.used);
      add_change("variable.cluster.available", "vcores", last.used - row.used);
    } else if (const QueueResult& queue = queues_[row.queue]; queue.leaf) {
      add_change("counter.queue." + queue.path + ".allocated", "cores", row.used - last.used);
      add_change("counter.queue." + queue.path + ".pending", "cores", row.pending - last.pending);
    }
  }
}

void SlsSeries::close(const RunResult& run) {
  for (const JobResult& job : run.jobs) {
    if (job.queue != kNoQueue) busy_queues_.insert(run.queues[job.queue].path);
    if (job.start_ms == kNoTime) continue;
    series_["variable.running.application"].add(sample_at(job.start_ms), 1);
    if (job.finish_ms != kNoTime) series_["variable.running.application"].add(sample_at(job.finish_ms), -1);
  }
  for (const std::string& queue : busy_queues_) {
    for (const char* figure : {"allocated.memory", "allocated.cores", "pending.memory", "pending.cores"}) {
      series_.try_emplace(std::format("counter.queue.{}.{}", queue, figure));
    }
  }
  for (std::vector<NodeChange>& changes : node_changes_) std::ranges::sort(changes, {}, &NodeChange::sample);
  count_nodes(kMemory, "memory");
  count_nodes(kVcores, "vcores");
}

void SlsSeries::count_nodes(std::size_t type, std::string_view name) {
  for (const Band& band : kBands) {
    Series& series = series_[std::format("nodes.{}.{}", name, band.name)];
    for (NodeId node = 0; node < cluster_.nodes.size(); ++node) {
      std::int64_t used = 0;
      bool counted = false;
      const auto recount = [&](std::int64_t sample) {
        const float percent = static_cast<float>(used) * 100 / static_cast<float>(cluster_.nodes[node].size[type]);
        const bool counts = band.least <= percent && percent <= band.most;
        if (std::exchange(counted, counts) != counts) series.add(sample, counts ? 1 : -1);
      };
      recount(0);
      for (const NodeChange& change : node_changes_[node]) {
        used += type == kMemory ? change.memory_mb : change.vcores;
        recount(change.sample);
      }
    }
  }
}

}  // namespace yardage
