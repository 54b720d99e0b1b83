#include "conf/reservation_json.h"

#include <charconv>
#include <format>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.h"
#include "base/input_file.h"
#include "base/words.h"

namespace yardage {
namespace {

using Json = nlohmann::json;

constexpr const char* kRootElement = "reservation-submission-context";
constexpr std::size_t kMaxFileBytes = 64 << 20;
constexpr std::int64_t kMaxCount = std::numeric_limits<std::int32_t>::max();
constexpr std::string_view kRemedy = "Give the body of Hadoop's reservation call, as yardage estimate writes it";

// One object of a body. Hadoop takes numbers in quotes too, and one element in place of a list.
class Fields {
 public:
  Fields(const Json& object, std::string_view place) : object_(object), place_(place) {}

  Fields inside(const char* name) const { return {at(name), place_}; }

  std::vector<Fields> list(const char* name) const {
    if (!at(name).is_array()) return {inside(name)};
    std::vector<Fields> elements;
    for (const Json& element : at(name)) elements.emplace_back(element, place_);
    return elements;
  }

  std::string text(const char* name, bool required) const {
    if (!required && !has(name)) return "";
    if (!at(name).is_string()) throw InputError(place_, std::format("\"{}\" is not text", name), kRemedy);
    return at(name);
  }

  std::int64_t whole(const char* name, std::int64_t least, std::int64_t most,
                     std::optional<std::int64_t> fallback = {}) const {
    if (fallback && !has(name)) return *fallback;
    const Json& value = at(name);
    const std::string digits = value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
    double number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    const bool within = number >= static_cast<double>(least) && number <= static_cast<double>(most);
    if (error != std::errc() || *end != '\0' || !within || number != std::floor(number)) {
      throw InputError(place_, std::format("\"{}\" is not a whole number from {} to {}", name, least, most), kRemedy);
    }
    return static_cast<std::int64_t>(number);
  }

 private:
  bool has(const char* name) const { return object_.contains(name) && !object_[name].is_null(); }
  const Json& at(const char* name) const {
    if (!has(name)) throw InputError(place_, std::format("\"{}\" is missing", name), kRemedy);
    return object_[name];
  }

  const Json& object_;
  std::string_view place_;
};

Reservation parse_body(const Json& body, std::string_view place) {
  const Fields top(body, place);
  const Fields definition = top.inside("reservation-definition");
  const Fields requests = definition.inside("reservation-requests");
  Reservation reservation{.name = definition.text("reservation-name", false),
                          .queue = top.text("queue", true),
                          .user = top.text("user", false),
                          .arrival_ms = definition.whole("arrival", 0, kMaxTimeMs),
                          .deadline_ms = definition.whole("deadline", 0, kMaxTimeMs),
                          .period_ms = definition.whole("recurrence-expression", 0, kMaxTimeMs, 0),
                          .order = static_cast<StageOrder>(requests.whole("reservation-request-interpreter", 0, 3, 0))};
  for (const Fields& stage : requests.list("reservation-request")) {
    const Fields size = stage.inside("capability");
    reservation.stages.push_back({Load::of(size.whole("memory", 1, kMaxCount), size.whole("vCores", 0, kMaxCount)),
                                  static_cast<std::int32_t>(stage.whole("num-containers", 1, kMaxCount)),
                                  static_cast<std::int32_t>(stage.whole("min-concurrency", 1, kMaxCount)),
                                  stage.whole("duration", 1, kMaxTimeMs)});
  }
  if (reservation.stages.empty()) throw InputError(place, "\"reservation-request\" is empty", kRemedy);
  return reservation;
}

}  // namespace

nlohmann::ordered_json reservation_json(const Reservation& reservation) {
  auto stages = nlohmann::ordered_json::array();
  for (const Reservation::Stage& stage : reservation.stages) {
    stages.push_back({{"capability", {{"memory", stage.size.memory_mb()}, {"vCores", stage.size.vcores()}}},
                      {"num-containers", stage.containers},
                      {"min-concurrency", stage.concurrency},
                      {"duration", stage.duration_ms}});
  }
  nlohmann::ordered_json body = {{"queue", reservation.queue}};
  if (!reservation.user.empty()) body["user"] = reservation.user;
  body["reservation-definition"] = {{"reservation-name", reservation.name},
                                    {"arrival", reservation.arrival_ms},
                                    {"deadline", reservation.deadline_ms},
                                    {"recurrence-expression", std::to_string(reservation.period_ms)},
                                    {"reservation-requests",
                                     {{"reservation-request-interpreter", std::to_underlying(reservation.order)},
                                      {"reservation-request", std::move(stages)}}}};
  return body;
}

nlohmann::ordered_json for_every_hadoop(const nlohmann::ordered_json& body) {
  nlohmann::ordered_json both = {{kRootElement, body}};  // It must come first.
  both.update(body);
  return both;
}

Reservation reservation_from_json(const Json& body, std::string_view place) {
  if (!body.contains(kRootElement)) return parse_body(body, place);
  Reservation reservation = parse_body(body[kRootElement], place);
  if (body.contains("reservation-definition") && parse_body(body, place) != reservation) {
    throw InputError(place, "its two copies of the reservation differ", "Change both alike, or remove one");
  }
  return reservation;
}

std::vector<Reservation> read_reservations(const std::filesystem::path& path) {
  Json document;
  try {
    document = Json::parse(read_file(path, kMaxFileBytes), nullptr, true, true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(path.string(), printable(cause.substr(cause.find("] ") + 2, 200)), kRemedy);
  }
  std::vector<Reservation> reservations;
  const auto add = [&](const Json& entry, const std::string& place) {
    reservations.push_back(reservation_from_json(entry.contains("reservation") ? entry["reservation"] : entry, place));
  };
  if (!document.is_array()) {
    add(document, path.string());
    return reservations;
  }
  for (const Json& entry : document)
    add(entry, std::format("{}, reservation {}", path.string(), reservations.size() + 1));
  return reservations;
}

}  // namespace yardage
