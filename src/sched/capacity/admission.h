#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "sched/capacity/tree.h"
#include "sched/user_accounts.h"

namespace yardage::capacity {

// Which applications are accepted, and which may start a master: counts, parallel limits and AM limits.
// A leaf is disturbed, as Walk calls it, before anything here changes or reads it.
template <std::size_t N>
class Admission {
 public:
  using Vec = Amounts<N>;

  struct Hooks {
    std::function<void(Leaf<N>&)> disturb;
    std::function<void(App<N>&)> standing_changed;
  };

  Admission(const Scenario& scenario, const Calculator<N>& calculator, Hooks hooks);

  OrRefusal<void> check_counts(Leaf<N>& leaf, std::string_view user) const;
  void add(App<N>& app, TimeMs now_ms, Decisions& decisions);
  void remove(App<N>& app, TimeMs now_ms, Decisions& decisions);
  // To a sibling leaf, where it must pass the AM limit again.
  void move(App<N>& app, Leaf<N>& to, TimeMs now_ms, Decisions& decisions);

  // Comes before the leaf's users or shares change.
  void prepare(Leaf<N>& leaf, TimeMs now_ms);
  // Works out the AM limits again, and activates what they now allow.
  void activate_waiting(Leaf<N>& leaf, Decisions& decisions);
  // In the order in which they would be activated.
  std::vector<App<N>*> inactive(const Leaf<N>& leaf) const;

 private:
  // Inactive applications of one user with masters of one size and label: if the first cannot start, none can.
  using Line = std::map<Rank, App<N>*>;
  struct Waiting {
    std::map<std::tuple<const User<N>*, Vec, PartitionId>, Line> lines;
    std::map<Rank, Line*> by_first;
    Vec smallest;  // No waiting master is smaller.
  };
  using Account = UserAccounts<App<N>>::Account;

  bool may_unpark(const App<N>& app);
  void count_unparked(const App<N>& app, std::int32_t change);
  void unpark(App<N>& app, TimeMs now_ms, Decisions& decisions);
  void unpark_after(const App<N>& removed, TimeMs now_ms, Decisions& decisions);
  void leave_leaf(App<N>& app, TimeMs now_ms, Decisions& decisions);
  void leave_line(Waiting& waiting, const App<N>& app);
  void update_master_limits(Leaf<N>& leaf) const;
  void activate(App<N>& app, Decisions& decisions);

  const CapacitySettings& settings_;
  const Calculator<N>& calculator_;
  TimeMs master_heartbeat_ms_;
  Hooks hooks_;
  std::int32_t apps_ = 0;
  std::map<const Leaf<N>*, Waiting> waiting_;
  UserAccounts<App<N>> accounts_;
};

}  // namespace yardage::capacity
