#pragma once

#include "conf/capacity/queue_reader.h"

// Gives a queue that is created at run time the settings of its parent's templates.
namespace yardage {

// The claims in the leaf-queue-template of a managed parent. Throws InputError where Hadoop would refuse to start.
Claims read_leaf_template(const QueueReader& reader, const QueueSettings& parent);

// Copies template keys from `given` to the path of `queue` in `live`, and returns the labels that it has.
Labels apply_templates(const Properties& given, const QueueSettings& parent, const QueueSettings& queue,
                       Properties& live);

// How many levels of queues may be created under a listed one.
std::int32_t read_creation_depth(const Properties& properties, std::string_view path);

}  // namespace yardage
