#include "sched/capacity/admission.h"

#include <format>
#include <ranges>
#include <span>

#include "base/error.h"

namespace yardage::capacity {
namespace {

template <std::size_t N>
Rank activation_rank(const App<N>& app) {
  return {.weight = -static_cast<double>(app.priority), .app = app.id};
}

template <std::size_t N>
bool has_parallel_room(const Queue<N>* queue) {
  return queue->unparked_apps < queue->settings->max_parallel_apps;
}

}  // namespace

template <std::size_t N>
Admission<N>::Admission(const Scenario& scenario, const Calculator<N>& calculator, Hooks hooks)
    : settings_(*scenario.capacity),
      calculator_(calculator),
      master_heartbeat_ms_(scenario.simulation.master_heartbeat_ms),
      hooks_(std::move(hooks)),
      accounts_(settings_.max_parallel_apps_per_user, settings_.max_parallel_apps_of_user) {}

template <std::size_t N>
OrRefusal<void> Admission<N>::check_counts(Leaf<N>& leaf, std::string_view user_name) const {
  const QueueEntry& queue = leaf.settings;
  if (apps_ >= settings_.max_applications) {
    return std::unexpected(std::format(
        "The cluster already has its {} applications (yarn.scheduler.capacity.maximum-applications)", apps_));
  }
  for (const Queue<N>* above : leaf.path()) {
    if (!above->settings->running) return std::unexpected(std::format("Queue {} is stopped", above->settings->path));
  }
  const bool counted = queue.origin != Creation::kManaged;
  if (counted && leaf.apps >= queue.max_applications) {
    return std::unexpected(
        std::format("Queue {} already has its {} applications (maximum-applications)", queue.path, leaf.apps));
  }
  User<N>& user = leaf.users.named(user_name);
  leaf.users.remember(user);
  if (counted && user.active_apps + user.inactive_apps >= queue.max_applications_per_user) {
    return std::unexpected(
        std::format("Queue {} already has the {} applications that it allows one user (maximum-applications, times "
                    "minimum-user-limit-percent and user-limit-factor)",
                    queue.path, queue.max_applications_per_user));
  }
  return {};
}

template <std::size_t N>
void Admission<N>::add(App<N>& app, TimeMs now_ms, Decisions& decisions) {
  ++apps_;
  ++app.leaf->apps;
  app.leaf->users.remember(*app.user);
  if (app.master_started || may_unpark(app)) {
    unpark(app, now_ms, decisions);
  } else {
    app.leaf->parked.push_back(&app);
    accounts_[app.user_name].parked.push_back(&app);
  }
}

template <std::size_t N>
void Admission<N>::remove(App<N>& app, TimeMs now_ms, Decisions& decisions) {
  check(app.asks.empty(), "an application ends with no ask");
  --apps_;
  leave_leaf(app, now_ms, decisions);
  if (app.standing == Standing::kParked) {
    std::erase(accounts_[app.user_name].parked, &app);
  } else {
    unpark_after(app, now_ms, decisions);
  }
}

template <std::size_t N>
void Admission<N>::move(App<N>& app, Leaf<N>& to, TimeMs now_ms, Decisions& decisions) {
  leave_leaf(app, now_ms, decisions);
  app.leaf = &to;
  app.user = &to.users.named(app.user_name);
  ++to.apps;
  to.users.remember(*app.user);
  if (app.standing != Standing::kParked) return unpark(app, now_ms, decisions);
  to.parked.insert(std::ranges::upper_bound(to.parked, app.submit_ms, {}, &App<N>::submit_ms), &app);
}

template <std::size_t N>
void Admission<N>::leave_leaf(App<N>& app, TimeMs now_ms, Decisions& decisions) {
  Leaf<N>& leaf = *app.leaf;
  prepare(leaf, now_ms);
  --leaf.apps;
  if (app.standing == Standing::kActive) {
    leaf.active.erase(app);
    if (std::exchange(app.to_rerank, false)) std::erase(leaf.to_rerank, &app);
    leaf.in[app.master_partition].masters_used -= app.master_size;
    app.user->in[app.master_partition].masters_used -= app.master_size;
  } else if (app.standing == Standing::kInactive) {
    leave_line(waiting_[&leaf], app);
  } else {
    std::erase(leaf.parked, &app);
  }
  leaf.users.count_apps(*app.user, app.standing == Standing::kInactive ? -1 : 0,
                        app.standing == Standing::kActive ? -1 : 0);
  activate_waiting(leaf, decisions);
  if (app.standing != Standing::kParked) count_unparked(app, -1);
}

template <std::size_t N>
bool Admission<N>::may_unpark(const App<N>& app) {
  if (!std::ranges::all_of(app.leaf->path(), has_parallel_room<N>)) return false;
  const Account& account = accounts_[app.user_name];
  return account.running < account.limit;
}

template <std::size_t N>
void Admission<N>::count_unparked(const App<N>& app, std::int32_t change) {
  for (Queue<N>* queue : app.leaf->path()) queue->unparked_apps += change;
  accounts_[app.user_name].running += change;
}

template <std::size_t N>
void Admission<N>::prepare(Leaf<N>& leaf, TimeMs now_ms) {
  hooks_.disturb(leaf);
  leaf.users.infer_reads(now_ms, master_heartbeat_ms_);
}

template <std::size_t N>
void Admission<N>::unpark(App<N>& app, TimeMs now_ms, Decisions& decisions) {
  Leaf<N>& leaf = *app.leaf;
  prepare(leaf, now_ms);
  count_unparked(app, 1);
  app.standing = Standing::kInactive;
  hooks_.standing_changed(app);
  leaf.users.count_apps(*app.user, 1, 0);
  // One that comes from an earlier scheduler is running already. A plan's moves keep their own way through the limit.
  if (app.master_started && app.containers == 0 && !leaf.settings.in_plan()) return activate(app, decisions);
  Waiting& waiting = waiting_[&leaf];
  waiting.smallest = waiting.lines.empty() ? app.master_size : min_each(waiting.smallest, app.master_size);
  Line& line = waiting.lines[{app.user, app.master_size, app.master_partition}];
  if (!line.empty()) waiting.by_first.erase(line.begin()->first);
  line.emplace(activation_rank(app), &app);
  waiting.by_first.emplace(line.begin()->first, &line);
  if (calculator_.cluster() != Vec{}) activate_waiting(leaf, decisions);
}

// One ending frees a place in its queues and one of its user's. The oldest parked applications that can, take them.
template <std::size_t N>
void Admission<N>::unpark_after(const App<N>& removed, TimeMs now_ms, Decisions& decisions) {
  std::vector<std::span<App<N>* const>> lists;
  const auto freed = std::ranges::find_if(removed.leaf->path(), [](const Queue<N>* queue) {
    return queue->unparked_apps == queue->settings->max_parallel_apps - 1;
  });
  if (freed != removed.leaf->path().end()) {
    const auto depth = freed - removed.leaf->path().begin();
    for (const Leaf<N>* leaf : (*freed)->leaves) {
      if (std::all_of(leaf->path().begin() + depth, leaf->path().end(), has_parallel_room<N>)) {
        lists.emplace_back(leaf->parked);
      }
    }
  }
  const Account& account = accounts_[removed.user_name];
  if (account.running == account.limit - 1) lists.emplace_back(account.parked);

  std::vector<App<N>*> unparked;
  while (unparked.size() < std::min<std::size_t>(lists.size(), 2)) {
    const auto oldest = std::ranges::min_element(
        lists, {}, [](const auto& list) { return list.empty() ? kNever : list.front()->submit_ms; });
    if (oldest->empty()) break;
    App<N>& app = *oldest->front();
    *oldest = oldest->subspan(1);
    if (app.standing != Standing::kParked || !may_unpark(app)) continue;
    unpark(app, now_ms, decisions);
    unparked.push_back(&app);
  }
  for (App<N>* app : unparked) {
    std::erase(app->leaf->parked, app);
    std::erase(accounts_[app->user_name].parked, app);
  }
}

template <std::size_t N>
void Admission<N>::leave_line(Waiting& waiting, const App<N>& app) {
  const auto entry = waiting.lines.find({app.user, app.master_size, app.master_partition});
  Line& line = entry->second;
  waiting.by_first.erase(line.begin()->first);
  line.erase(activation_rank(app));
  if (line.empty()) {
    waiting.lines.erase(entry);
  } else {
    waiting.by_first.emplace(line.begin()->first, &line);
  }
}

template <std::size_t N>
std::vector<App<N>*> Admission<N>::inactive(const Leaf<N>& leaf) const {
  std::vector<App<N>*> apps;
  const auto waiting = waiting_.find(&leaf);
  if (waiting == waiting_.end()) return apps;
  for (const auto& [kind, line] : waiting->second.lines)
    std::ranges::copy(std::views::values(line), std::back_inserter(apps));
  std::ranges::sort(apps, std::less(), [](const App<N>* app) { return activation_rank(*app); });
  return apps;
}

// With no label, the limit grows with the room that other queues leave.
template <std::size_t N>
void Admission<N>::update_master_limits(Leaf<N>& leaf) const {
  for (PartitionId partition = 0; partition < leaf.in.size(); ++partition) {
    const Queue<N>& queue = leaf.queue(partition);
    const Vec reach = partition == kDefaultPartition ? leaf.known_limit : Vec{};
    leaf.in[partition].master_limit = calculator_.scale_and_round_up(
        queue.guarantee.fits_in(reach) ? reach : queue.guarantee, leaf.settings.shares[partition].master_share);
  }
}

template <std::size_t N>
void Admission<N>::activate_waiting(Leaf<N>& leaf, Decisions& decisions) {
  update_master_limits(leaf);
  Waiting& waiting = waiting_[&leaf];
  // Hadoop works this out for the first user that it looks at, and holds the others to it too.
  ByPartition<std::optional<Vec>> user_limits(leaf.in.size());
  for (auto next = waiting.by_first.begin(); next != waiting.by_first.end();) {
    const auto [rank, line] = *next++;
    App<N>& app = *line->begin()->second;
    const auto& lane = leaf.in[app.master_partition];
    // A queue can always run one master, however large.
    const bool exempt = lane.masters_used == Vec{};
    if (!exempt && leaf.in.size() == 1 && !(lane.masters_used + waiting.smallest).fits_in(lane.master_limit)) break;
    if (!exempt && !(lane.masters_used + app.master_size).fits_in(lane.master_limit)) continue;
    std::optional<Vec>& user_limit = user_limits[app.master_partition];
    if (!user_limit)
      user_limit = calculator_.lesser(leaf.users.master_share(*app.user, app.master_partition), lane.master_limit);
    if (!exempt && !(app.user->in[app.master_partition].masters_used + app.master_size).fits_in(*user_limit)) continue;

    activate(app, decisions);
    leave_line(waiting, app);
    next = waiting.by_first.upper_bound(rank);
  }
}

template <std::size_t N>
void Admission<N>::activate(App<N>& app, Decisions& decisions) {
  Leaf<N>& leaf = *app.leaf;
  app.standing = Standing::kActive;
  hooks_.standing_changed(app);
  app.rank = Tree<N>::first_rank(app);
  leaf.active.insert(app);
  if (!app.asks.empty()) leaf.asking.insert(app);
  leaf.in[app.master_partition].masters_used += app.master_size;
  app.user->in[app.master_partition].masters_used += app.master_size;
  leaf.users.count_apps(*app.user, -1, 1);
  decisions.push_back({.kind = Decision::Kind::kActivate, .container = {.app = app.id}});
}

template class Admission<1>;
template class Admission<2>;
template class Admission<kMaxResourceTypes>;

}  // namespace yardage::capacity
