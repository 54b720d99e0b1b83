#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/run.h"

namespace yardage {

// A figure that is sampled at even steps, kept as its changes.
class Series {
 public:
  void add(std::int64_t sample, std::int64_t change) { changes_[sample] += change; }

  // Reads the values in turn, from sample 0.
  class Reader {
   public:
    explicit Reader(const Series& series) : next_(series.changes_.begin()), end_(series.changes_.end()) {}
    std::int64_t at(std::int64_t sample) {
      for (; next_ != end_ && next_->first <= sample; ++next_) value_ += next_->second;
      return value_;
    }

   private:
    std::map<std::int64_t, std::int64_t>::const_iterator next_;
    std::map<std::int64_t, std::int64_t>::const_iterator end_;
    std::int64_t value_ = 0;
  };

 private:
  std::map<std::int64_t, std::int64_t> changes_;
};

// Gathers the figures that SLS samples, under SLS's names. The run's timeline must have the same step.
class SlsSeries final : public RowSink {
 public:
  SlsSeries(const Workload& workload, const Cluster& cluster, TimeMs step_ms, std::set<JobId> tracked);

  void add_queues(std::span<const QueueResult> queues) override;
  void add(std::span<const ContainerRow> rows) override;
  void add(std::span<const TimelineRow> rows) override;
  // Adds what only the whole run can tell.
  void close(const RunResult& run);

  TimeMs time_of(std::int64_t sample) const { return begin_ms_ + sample * step_ms_; }
  // The first that is not before this time.
  std::int64_t sample_at(TimeMs time_ms) const { return (time_ms - begin_ms_ + step_ms_ - 1) / step_ms_; }
  const std::map<std::string, Series>& all() const { return series_; }
  // The leaves that jobs went to.
  const std::set<std::string>& queues() const { return busy_queues_; }

 private:
  struct NodeChange {
    std::int64_t sample = 0;
    std::int32_t memory_mb = 0;
    std::int32_t vcores = 0;
  };

  void add_span(const std::string& name, const ContainerRow& row, std::int64_t amount);
  void count_nodes(std::size_t type, std::string_view name);

  const Workload& workload_;
  const Cluster& cluster_;
  TimeMs begin_ms_;
  TimeMs step_ms_;
  std::set<JobId> tracked_;
  std::vector<QueueResult> queues_;
  std::vector<TimelineRow> last_rows_;  // By QueueId.
  std::vector<std::vector<NodeChange>> node_changes_;
  std::set<std::string> busy_queues_;
  std::map<std::string, Series> series_;
};

}  // namespace yardage
