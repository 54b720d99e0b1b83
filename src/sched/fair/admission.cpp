#include "sched/fair/admission.h"

#include "sched/java_heap.h"

namespace yardage::fair {

template <std::size_t N>
bool Admission<N>::may_run(const App<N>& app) {
  for (const Queue<N>* queue = app.leaf; queue != nullptr; queue = queue->parent) {
    if (queue->runnable_apps >= queue->settings.max_running_apps) return false;
  }
  const Account& account = accounts_[app.user];
  return account.running < account.limit;
}

template <std::size_t N>
void Admission<N>::set_runnable(App<N>& app, bool runnable) {
  const std::int32_t change = runnable ? 1 : -1;
  app.runnable = runnable;
  accounts_[app.user].running += change;
  for (Queue<N>* queue = app.leaf; queue != nullptr; queue = queue->parent) queue->runnable_apps += change;
  if (runnable) {
    app.leaf->runnable.push_back(&app);
    app.joined_at = app.leaf->divisions;
    app.leaf->largest_app_share = max_each(app.leaf->largest_app_share, app.share);
  } else {
    app.share = app.fair_share();
    std::erase(app.leaf->runnable, &app);
  }
  shares_.runnable_changed(*app.leaf);
  tree_.refile(app);
}

template <std::size_t N>
std::vector<App<N>*> Admission<N>::add(App<N>& app, bool running) {
  if (running || may_run(app)) {
    set_runnable(app, true);
    return {&app};
  }
  app.leaf->parked.push_back(&app);
  accounts_[app.user].parked.push_back(&app);
  return {};
}

template <std::size_t N>
std::vector<App<N>*> Admission<N>::remove(App<N>& app) {
  Account& account = accounts_[app.user];
  if (!app.runnable) {
    std::erase(app.leaf->parked, &app);
    std::erase(account.parked, &app);
    return {};
  }
  set_runnable(app, false);
  const Queue<N>* freed = nullptr;
  for (const Queue<N>* queue = app.leaf; queue != nullptr; queue = queue->parent) {
    if (queue->runnable_apps + 1 == queue->settings.max_running_apps) freed = queue;
  }
  std::vector<std::span<App<N>* const>> lists;
  if (freed != nullptr) gather_parked(*freed, lists);
  if (account.running + 1 == account.limit) lists.emplace_back(account.parked);
  return unpark_oldest(lists);
}

template <std::size_t N>
std::vector<App<N>*> Admission<N>::move(App<N>& app, Queue<N>& to) {
  if (app.runnable) {
    set_runnable(app, false);
    app.leaf = &to;
    set_runnable(app, true);
    return {};
  }
  std::erase(std::exchange(app.leaf, &to)->parked, &app);
  const auto start_ms = [](const App<N>* other) { return other->rank.start_ms; };
  to.parked.insert(std::ranges::upper_bound(to.parked, app.rank.start_ms, {}, start_ms), &app);
  return unpark_oldest({to.parked});
}

template <std::size_t N>
void Admission<N>::gather_parked(const Queue<N>& queue, std::vector<std::span<App<N>* const>>& lists) {
  if (queue.runnable_apps >= queue.settings.max_running_apps) return;
  if (queue.is_leaf()) lists.emplace_back(queue.parked);
  for (const Queue<N>* child : queue.children) gather_parked(*child, lists);
}

// One ending frees a place in its queues and one of its user's. The oldest parked applications that can, take them.
template <std::size_t N>
std::vector<App<N>*> Admission<N>::unpark_oldest(const std::vector<std::span<App<N>* const>>& lists) {
  using List = std::span<App<N>* const>;
  const auto first_ms = [](List list) { return list.empty() ? kNever : list.front()->rank.start_ms; };
  const auto compare = [&](List left, List right) { return first_ms(left) <=> first_ms(right); };
  JavaHeap<List, decltype(compare)> heap(compare);
  for (const List list : lists) heap.push(list);

  Apps unparked;
  while (unparked.size() < std::min<std::size_t>(lists.size(), 2) && !heap.top().empty()) {
    const List list = heap.pop();
    heap.push(list.subspan(1));
    App<N>& app = *list.front();
    if (app.runnable || !may_run(app)) continue;
    set_runnable(app, true);
    unparked.push_back(&app);
  }
  for (App<N>* app : unparked) {
    std::erase(app->leaf->parked, app);
    std::erase(accounts_[app->user].parked, app);
  }
  return unparked;
}

template class Admission<2>;
template class Admission<kMaxResourceTypes>;

}  // namespace yardage::fair
