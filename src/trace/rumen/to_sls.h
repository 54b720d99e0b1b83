#pragma once

#include <filesystem>
#include <ostream>

#include "model/notes.h"
#include "trace/read_options.h"

namespace yardage {

struct SlsCounts {
  std::int64_t jobs = 0;
  std::int64_t nodes = 0;
  Notes notes;
};

// Writes a Rumen trace as Hadoop's RumenToSLSConverter does: each attempt as a container on the host where it ran.
SlsCounts rumen_to_sls(const std::filesystem::path& trace, const ReadOptions& options, std::ostream& jobs,
                       std::ostream& nodes);

}  // namespace yardage
