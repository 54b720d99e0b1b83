#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "conf/assumed_queues.h"
#include "conf/hadoop_xml.h"
#include "conf/node_list.h"
#include "conf/properties.h"
#include "conf/scenario.h"
#include "model/notes.h"
#include "model/workload.h"

namespace yardage {

struct Override {
  std::string key;
  std::string value;
  std::string place = "-D";
};

// What the user set, before anything is assumed.
struct GivenSettings {
  Properties properties;
  bool has_files = false;
  bool has_site_file = false;  // Some file says more than what the queues are.
  bool files_have_queues = false;
  Notes notes;
  std::optional<std::filesystem::path> allocations_named;  // As in SiteFiles.
  std::optional<std::filesystem::path> allocations_in_folder;
  std::vector<Reservation> reservations;
};

// Reads the files and folders in order, then applies the overrides, which win even over final values.
GivenSettings read_settings(const std::vector<std::filesystem::path>& conf, const std::vector<Override>& overrides,
                            const OtherSettings& other = {});

// Sets them, and warns of those that nothing reads.
void apply_overrides(const std::vector<Override>& overrides, GivenSettings& given);

// Makes a whole scenario from as much as the user gave. Each gap is filled with ordinary Hadoop properties or nodes,
// and said in the scenario's notes. Where queues are assumed, jobs' queue names may have to change. The workload is
// shared, so those changes go to `renames`, for rename_queues to make.
Scenario assemble_scenario(GivenSettings given, std::optional<NodeList> nodes, const Workload& workload,
                           std::uint64_t seed, QueueRenames& renames);

}  // namespace yardage
