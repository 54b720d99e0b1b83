#pragma once

#include <span>
#include <vector>

#include "sched/fair/shares.h"
#include "sched/user_accounts.h"

namespace yardage::fair {

// Which applications may run: the limits of queues and users on running applications.
template <std::size_t N>
class Admission {
 public:
  Admission(const FairSettings& settings, Tree<N>& tree, Shares<N>& shares)
      : tree_(tree),
        shares_(shares),
        accounts_(settings.max_running_apps_per_user, settings.max_running_apps_of_user) {}

  // Each returns the applications that have become runnable.
  std::vector<App<N>*> add(App<N>& app, bool running);  // No limit holds one that is running.
  std::vector<App<N>*> remove(App<N>& app);
  // To a sibling leaf.
  std::vector<App<N>*> move(App<N>& app, Queue<N>& to);

 private:
  using Apps = std::vector<App<N>*>;
  using Account = UserAccounts<App<N>>::Account;

  bool may_run(const App<N>& app);
  void set_runnable(App<N>& app, bool runnable);
  static void gather_parked(const Queue<N>& queue, std::vector<std::span<App<N>* const>>& lists);
  Apps unpark_oldest(const std::vector<std::span<App<N>* const>>& lists);

  Tree<N>& tree_;
  Shares<N>& shares_;
  UserAccounts<App<N>> accounts_;
};

}  // namespace yardage::fair
