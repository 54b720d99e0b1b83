#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "conf/capacity/arithmetic.h"
#include "conf/capacity/settings.h"
#include "conf/scenario.h"

// Reads and checks what queues claim of their parents: percentages, weights or absolute resources, for each label.
namespace yardage {

using Labels = std::set<std::string>;

// The labels for which `path` has keys, with the empty one. The root has all that any queue has.
Labels configured_labels(const Properties& properties, std::string_view path);

Claims read_claims(const Properties& properties, const YarnSettings& yarn, std::string_view path, const Labels& labels,
                   Notes& notes);

// Checks a queue's absolute resources against each other and its parent's, whose maximum it may inherit.
void settle_absolute_claims(const Properties& properties, const Arithmetic& arithmetic, const QueueSettings& parent,
                            QueueSettings& queue);

// Throws InputError if the children's claims mix kinds or do not add up. `queues` are by QueueId.
void check_division(const Properties& properties, const Arithmetic& arithmetic, std::span<const QueueSettings> queues,
                    const QueueSettings& parent);

}  // namespace yardage
