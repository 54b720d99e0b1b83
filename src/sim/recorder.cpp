#include "sim/recorder.h"

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <ostream>

#include "base/error.h"
#include "conf/capacity/keys.h"
#include "conf/keys.h"
#include "sched/forwarding_scheduler.h"

namespace yardage {
namespace {

using Json = nlohmann::ordered_json;

class Recorder final : public ForwardingScheduler {
 public:
  Recorder(std::unique_ptr<Scheduler> inner, const Scenario& scenario, const Layout& layout, TimeMs begin_ms,
           std::ostream& log)
      : ForwardingScheduler(std::move(inner)),
        topology_(layout.topology()),
        types_(scenario.yarn.resource_names.size()),
        log_(log),
        now_ms_(begin_ms) {
    Json properties = Json::object();
    for (const std::string& key : scenario.properties.keys_with_prefix("")) {
      properties[key] = scenario.properties.get(key).value_or("");
    }
    write({{"format", "yardage-calls"},
           {"version", 1},
           {"scheduler", scheduler_name(scenario.scheduler)},
           {"begin_ms", begin_ms},
           {"node_heartbeat_ms", scenario.simulation.node_heartbeat_ms},
           {"master_heartbeat_ms", scenario.simulation.master_heartbeat_ms},
           {"resources", scenario.yarn.resource_names},
           {"properties", properties}});
    for (NodeId id = 0; id < topology_.node_count(); ++id) {
      const Node& node = topology_.node(id);
      Json line = call(
          "node",
          {{"host", node.host}, {"rack", node.rack}, {"size", json(node.size)}, {"phase_ms", layout.phase_ms(id)}});
      if (!node.label.empty()) line.update({{"label", node.label}, {"exclusive", node.exclusive}});
      write(std::move(line));
    }
  }
  ~Recorder() override { log_ << R"({"t":)" << now_ms_ << R"(,"call":"end"})" << '\n'; }

  OrRefusal<QueueId> place(const Applicant& applicant, Decisions& decisions) override {
    OrRefusal<QueueId> answer = ForwardingScheduler::place(applicant, decisions);
    write(call("place", {{"queue", applicant.queue},
                         {"user", applicant.user},
                         {"name", applicant.name},
                         {"leaf", answer ? Json(queue(*answer).path) : Json()}}),
          decisions);
    return answer;
  }

  OrRefusal<SizeId> size_for(QueueId leaf, const Wanted& wanted) override {
    OrRefusal<SizeId> answer = ForwardingScheduler::size_for(leaf, wanted);
    Json line = call("size", {{"queue", queue(leaf).path}, {"master", wanted.master}, {"request", json(wanted.size)}});
    if (!wanted.label.empty()) line["label"] = wanted.label;
    line["size"] = answer ? json(size(*answer)) : Json();
    if (answer) add_partition(line, *answer);
    write(std::move(line));
    return answer;
  }

  void advance(TimeMs now_ms) override {
    now_ms_ = now_ms;
    ForwardingScheduler::advance(now_ms);
  }

  OrRefusal<void> submit(const Submission& submission, Decisions& decisions) override {
    OrRefusal<void> answer = ForwardingScheduler::submit(submission, decisions);
    if (answer) apps_[submission.app] = {submission.queue, {{kMasterKey, {kMasterPriority, kMasterAllocationId}}}};
    Json line = call("submit", {{"app", submission.app + 1},
                                {"queue", queue(submission.queue).path},
                                {"user", submission.user},
                                {"priority", submission.priority ? Json(*submission.priority) : Json()},
                                {"master", json(size(*submission.master))},
                                {"accepted", answer.has_value()}});
    add_partition(line, *submission.master, "label");
    if (lifetime_ms(submission.queue) != kNever) line["lifetime_ms"] = lifetime_ms(submission.queue);
    add_master_limit(line, submission.queue);
    write(std::move(line), decisions);
    return answer;
  }

  void start_master(AppId app, TimeMs first_heartbeat_ms) override {
    ForwardingScheduler::start_master(app, first_heartbeat_ms);
    write(call("start", {{"app", app + 1}, {"first_heartbeat_ms", first_heartbeat_ms}}));
  }

  void stop_master(AppId app) override {
    ForwardingScheduler::stop_master(app);
    write(call("stop", {{"app", app + 1}}));
  }

  void allocate(AppId app, std::span<const Ask> asks, std::span<const Container> released) override {
    ForwardingScheduler::allocate(app, asks, released);
    if (asks.empty() && released.empty()) return;
    Json line = call("allocate", {{"app", app + 1}, {"asks", Json::array()}, {"release", Json::array()}});
    for (const Ask& ask : asks) {
      apps_[app].keys[ask.key] = {ask.priority, ask.allocation_id};
      Json places = Json::array();
      for (const auto& [place, change] : ask.places) places.push_back(Json::array({topology_.name(place), change}));
      line["asks"].push_back({{"priority", ask.priority},
                              {"allocation_id", ask.allocation_id},
                              {"size", json(size(ask.size))},
                              {"count", ask.count},
                              {"places", places}});
      add_partition(line["asks"].back(), ask.size, "label");
    }
    for (const Container& container : released) line["release"].push_back(container.number);
    write(std::move(line));
  }

  void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) override {
    ForwardingScheduler::heartbeat(node, finished, decisions);
    if (finished.empty() && decisions.empty()) return;
    Json line = call("heartbeat", {{"node", node}, {"finished", Json::array()}});
    for (const Container& container : finished) line["finished"].push_back({container.app + 1, container.number});
    write(std::move(line), decisions);
  }

  void finish(AppId app, std::span<const Container> held, Decisions& decisions) override {
    ForwardingScheduler::finish(app, held, decisions);
    write_ending("finish", app, held, decisions);
    apps_.erase(app);
  }

  void restart(AppId app, std::span<const Container> held, Decisions& decisions) override {
    ForwardingScheduler::restart(app, held, decisions);
    write_ending("restart", app, held, decisions);
  }

  void tick(Decisions& decisions) override {
    ForwardingScheduler::tick(decisions);
    if (!decisions.empty()) write(call("tick", Json::object()), decisions);
    in_tick_ = true;
  }

  void end_tick() override {
    ForwardingScheduler::end_tick();
    in_tick_ = false;
  }

 private:
  struct App {
    QueueId queue = 0;
    std::map<KeyId, std::pair<std::int32_t, std::int64_t>> keys;  // Priority and allocation id.
  };

  Json json(const Resources& size) const { return std::span(size.amounts).first(types_); }

  Json json(const Decision& decision) const {
    static constexpr std::array kKinds = {"activate", "grant", "reserve", "unreserve", "warn", "kill"};
    static constexpr std::array kLocalities = {"node", "rack", "any"};
    const Container& container = decision.container;
    Json result = {{"kind", kKinds[std::to_underlying(decision.kind)]}, {"app", container.app + 1}};
    if (decision.kind == Decision::Kind::kActivate) return result;
    result.update({{"number", container.number}, {"node", container.node}});
    if (decision.kind != Decision::Kind::kGrant && decision.kind != Decision::Kind::kReserve) return result;
    const auto& [priority, allocation_id] = apps_.at(container.app).keys.at(decision.key);
    result.update({{"priority", priority}, {"allocation_id", allocation_id}, {"size", json(size(container.size))}});
    if (decision.offers != kUncounted) result["offers"] = decision.offers;
    if (decision.kind == Decision::Kind::kGrant)
      result["locality"] = kLocalities[std::to_underlying(decision.locality)];
    return result;
  }

  Json call(const char* name, const Json& fields) const {
    Json line = {{"t", now_ms_}, {"call", name}};
    if (in_tick_) line["in_tick"] = true;
    line.update(fields);
    return line;
  }

  void write_ending(const char* name, AppId app, std::span<const Container> held, const Decisions& decisions) {
    Json line = call(name, {{"app", app + 1}});
    for (const Container& container : held) line["held"].push_back(container.number);
    add_master_limit(line, apps_[app].queue);
    write(std::move(line), decisions);
  }

  void add_partition(Json& line, SizeId size, const char* field = "partition") const {
    if (partition(size) != kDefaultPartition) line[field] = topology_.partitions()[partition(size)].label;
  }

  void add_master_limit(Json& line, QueueId queue) const {
    if (const std::optional<Resources> limit = master_limit(queue)) line["master_limit"] = json(*limit);
  }

  void write(Json line, const Decisions& decisions = {}) {
    for (const Decision& decision : decisions) line["decisions"].push_back(json(decision));
    log_ << line.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
  }

  const Topology& topology_;
  std::size_t types_;
  std::ostream& log_;
  TimeMs now_ms_;
  bool in_tick_ = false;
  std::map<AppId, App> apps_;
};

}  // namespace

std::unique_ptr<Scheduler> record_calls(std::unique_ptr<Scheduler> scheduler, const Scenario& scenario,
                                        const Layout& layout, TimeMs begin_ms, std::ostream& log) {
  if (!scenario.simulation.overheads) {
    throw InputError("--record", "a run with yardage.overheads=none has no heartbeats for Hadoop to replay",
                     "Leave out one of the two");
  }
  if (!scenario.plans.plans.empty()) {
    throw InputError(
        "--record",
        std::format("{} is reservable, and the call log holds no plans", scenario.plans.plans.begin()->first),
        "Leave out one of the two");
  }
  for (const std::string& key : {capacity_key("schedule-asynchronously.enable"),
                                 capacity_key("multi-node-placement-enabled"), std::string(key::kOpportunistic)}) {
    if (!scenario.properties.get_bool(key, false) || (!scenario.capacity && key != key::kOpportunistic)) continue;
    throw InputError("--record",
                     std::format("with {} on, Hadoop's decisions hang on its threads and cannot be replayed", key),
                     std::format("Add -D {}=false", key));
  }
  return std::make_unique<Recorder>(std::move(scheduler), scenario, layout, begin_ms, log);
}

}  // namespace yardage
