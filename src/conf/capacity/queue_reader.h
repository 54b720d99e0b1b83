#pragma once

#include <string>

#include "conf/capacity/claims.h"

namespace yardage {

// Reads one queue's settings, whether it is listed or is being created.
struct QueueReader {
  const Properties& properties;
  const YarnSettings& yarn;
  const Arithmetic& arithmetic;  // Hadoop reads listed queues while its cluster is still empty.
  Notes& notes;

  // `queue` comes with its name, path, parent, origin and whether it is a leaf. Throws InputError where Hadoop would.
  void read(const QueueSettings& parent, const Labels& labels, QueueSettings& queue) const;
};

Creation read_creation(const Properties& properties, std::string_view path);

// For one queue or user, Hadoop takes decimal digits only, with no space around them.
std::int32_t read_parallel_limit(const Properties& properties, const std::string& key, std::int32_t fallback);

}  // namespace yardage
