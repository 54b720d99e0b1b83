#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sched/fair/queue.h"

namespace yardage::fair {

// The queues that exist, what each holds, and the order in which queues and applications are served.
template <std::size_t N>
class Tree {
 public:
  using Vec = Amounts<N>;

  Tree(const Scenario& scenario, const Topology& topology);

  const Policies<N>& policies() const { return policies_; }
  Queue<N>& root() const { return *root_; }
  const std::vector<Queue<N>*>& leaves() const { return leaves_; }  // Oldest first.
  // Every queue that there has ever been, by id.
  const std::vector<QueueResult>& known() const { return known_; }

  Queue<N>* find(std::string_view path) const;
  // Creates the queue and those above it as need be.
  OrRefusal<Queue<N>*> make(const std::string& path, bool leaf, TimeMs now_ms);
  // Gives a plan one more leaf, with no weight, which is never deleted.
  Queue<N>& add_reservation_queue(Queue<N>& plan, TimeMs now_ms);
  void set_weight(Queue<N>& queue, float weight);
  bool has_unlisted_queues() const { return unlisted_ > 0; }
  // Deletes the queues that placement made and that hold no application. They last until `bury`.
  void prune() { prune(root()); }
  void bury() { deleted_.clear(); }

  // Must follow any change to a queue, its applications or their keys.
  void disturb(Queue<N>& queue) {
    queue.disturbed_at = ++disturbances_;
    for (Queue<N>* above = &queue; above != nullptr; above = above->parent) above->memo.valid = false;
  }
  std::int64_t disturbances() const { return disturbances_; }

  void add_usage(App<N>& app, const Vec& change);
  // Follows a change to anything that the rank or the standing in line depends on.
  void refile(App<N>& app);
  void refile(Queue<N>& queue);

  // The limit on a leaf's masters, where `spare` is the room that Hadoop believes the cluster to have.
  Vec master_limit(const Queue<N>& leaf, const Vec& spare) const;
  // Whether one more master is within that limit.
  bool master_fits(const Queue<N>& leaf, const Vec& size, const Vec& spare) const {
    return (leaf.masters_used + size).fits_in(master_limit(leaf, spare));
  }
  // Also narrows `band` to where the answer is the same.
  bool master_fits(const Queue<N>& leaf, const Vec& size, const Vec& spare, Band<N>& band) const;
  // Work that is taken over from another scheduler was granted under its maxima.
  void excuse_maxima() { maxima_hold_ = false; }
  void audit(const Vec& taken_on_nodes) const;

 private:
  Queue<N>& add(const std::string& path, const FairQueueSettings& settings, Queue<N>* parent, TimeMs now_ms);
  void prune(Queue<N>& parent);
  static Lane<N>& lane_for(const App<N>& app);
  void count_in_line(Queue<N>& leaf, std::int32_t change);

  const FairSettings& settings_;
  std::size_t types_;
  Policies<N> policies_;
  std::map<std::string, std::unique_ptr<Queue<N>>, std::less<>> queues_;
  std::vector<std::unique_ptr<Queue<N>>> deleted_;
  std::map<std::tuple<std::string, bool>, QueueId> ids_;
  std::vector<QueueResult> known_;
  std::vector<Queue<N>*> leaves_;
  std::int64_t unlisted_ = 0;
  std::int64_t disturbances_ = 0;
  bool maxima_hold_ = true;
  Queue<N>* root_;
};

}  // namespace yardage::fair
