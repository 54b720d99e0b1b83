#pragma once

#include <cstdint>
#include <string_view>

#include "sched/ask_table.h"
#include "sched/java_hash.h"

// The hash codes of Hadoop's identifiers, which order the maps that some decisions walk.
namespace yardage {

// Part of every application's id. The conformance harness gives Hadoop the same.
inline constexpr std::uint64_t kClusterTimestamp = 1'700'000'000'000;

inline std::uint32_t long_hash(std::uint64_t number) { return static_cast<std::uint32_t>(number ^ (number >> 32)); }

inline std::uint32_t node_hash(std::string_view host) {
  return (8501U * 493217U + java_hash(host)) * 493217U + kNodePort;
}

// Of an Ask or an AskKey.
template <typename Key>
std::uint32_t key_hash(const Key& key) {
  const std::uint32_t priority = 517861U * 9511U + static_cast<std::uint32_t>(key.priority);
  return (priority * 31 + long_hash(static_cast<std::uint64_t>(key.allocation_id))) * 31;
}

inline std::uint32_t application_hash(AppId app) {
  return (6521U * 371237U + long_hash(kClusterTimestamp)) * 371237U + app + 1;
}

// Attempts count from 1.
inline std::uint32_t attempt_hash(AppId app, std::uint32_t attempt) {
  return (5501U * 347671U + application_hash(app)) * 347671U + attempt;
}

inline std::uint32_t container_hash(const Container& container, std::uint32_t attempt) {
  return 31 * container.number + attempt_hash(container.app, attempt);
}

}  // namespace yardage
