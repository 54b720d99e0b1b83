#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "sched/fair/allocator.h"
#include "sched/fair/victims.h"

namespace yardage::fair {

// Finds the applications that have been below their minimum or fair share for too long, has victims chosen for them,
// kills those after a wait, and offers the room to the application that it was made for.
template <std::size_t N>
class Preemption {
 public:
  using Vec = Amounts<N>;

  Preemption(const FairPreemption& settings, const Topology& topology, Books<N>& books);

  // It is told of every application, ask and container.
  void add(App<N>& app);
  void remove(const App<N>& app) { tenants_[app.id].reset(); }
  void asked(AppId app, std::span<const Ask> asks) { tenants_[app]->requests.ask(asks); }
  void granted(const Decision& grant);
  void fetched(AppId app) { tenants_[app]->holdings.fetch(); }
  void recovered(const Decision& grant);
  void released(const Container& container);

  // Whether the cluster is busy enough for an update to look for starvation.
  bool is_watching() const;
  void forget_searches() { victims_.forget_searches(); }
  void look_for_starvation(Decisions& decisions);
  TimeMs next_kill_ms() const { return sentences_.empty() ? kNever : sentences_.front().due_ms; }
  void kill_due(Decisions& decisions);

  bool is_claimed_by(NodeId node, const App<N>& app) const;
  // The first node from `first` with room claimed on it, or `end`.
  NodeId next_claimed(NodeId first, NodeId end) const { return claimed_.next(first, end); }
  void serve_claims(NodeId node, Allocator<N>& allocator, Decisions& decisions);

 private:
  using Claim = Victims<N>::Claim;
  struct Sentence {
    TimeMs due_ms = 0;
    Container container;
    std::uint32_t attempt = 0;
  };

  // A leaf's applications in line. Updates come twice a second, and most find it as it was.
  struct Roll {
    struct Entry {
      TimeMs next_check_ms = 0;
      Tenant<N>* tenant = nullptr;
    };
    std::vector<Entry> entries;
    bool short_of_minimum = false;   // Some of them are.
    std::int64_t disturbed_at = -1;  // The leaf's, when it was made.
  };

  // Null if that attempt is over.
  Tenant<N>* find(AppId app, std::uint32_t attempt);
  Roll& roll_of(const Queue<N>& leaf);
  template <typename Starved>
  void examine(Queue<N>& leaf, Starved&& starved);
  Vec update_fair_share_starvation(Tenant<N>& tenant);
  Vec min_share_starvation(Queue<N>& leaf);

  const FairPreemption& settings_;
  const Topology& topology_;
  Books<N>& books_;
  Victims<N> victims_;
  std::vector<std::unique_ptr<Tenant<N>>> tenants_;  // By AppId.
  std::vector<Roll> rolls_;                          // By QueueId.
  std::vector<typename Roll::Entry*> due_;           // Reused between calls.
  std::deque<Sentence> sentences_;
  BitSet claimed_;
};

}  // namespace yardage::fair
