#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/skyline.h"
#include "trace/reading.h"

namespace yardage {

// Learns a cluster's nodes and its scheduler's settings from its ResourceManager's log.
class ClusterWatcher {
 public:
  void read(std::string_view message);
  // Gives the workload the cluster at its largest, and the last settings.
  void finish(Reading& reading);

 private:
  struct Leaf {
    double share = 0;  // Of the whole cluster, as is the next.
    double most = 1;
    std::optional<bool> spared;  // From preemption.
    Settings settings;
  };

  void node_seen(std::string_view id, const Load& size);
  void before_loss();
  void scheduler_started(std::string_view message);
  void leaf_line(std::string_view line);
  double most_of(const std::string& path) const;
  void add_queues();

  std::map<std::string, Load, std::less<>> live_;  // By host and port.
  std::map<std::string, Load, std::less<>> largest_;
  std::int64_t live_mb_ = 0;
  std::int64_t largest_mb_ = 0;
  bool saw_start_ = false;
  bool shrank_ = false;
  std::map<std::string, std::string, std::less<>> racks_;
  Settings settings_;
  std::map<std::string, Leaf> leaves_;
  std::map<std::string, double> parents_most_;  // By path, as a share of the whole cluster.
  double last_parents_most_ = 1;
  Leaf* leaf_ = nullptr;  // That whose settings are being printed.
};

}  // namespace yardage
