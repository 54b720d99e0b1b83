#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string_view>
#include <vector>

#include "model/reservation.h"

// Reservations as the bodies of the ResourceManager's call POST /ws/v1/cluster/reservation/submit.
namespace yardage {

// It has a "user", which the ResourceManager would refuse, only if the reservation names one.
nlohmann::ordered_json reservation_json(const Reservation& reservation);
// Hadoop 3.5 reads a body only inside a named element, and earlier versions only outside one. This has it in both
// places.
nlohmann::ordered_json for_every_hadoop(const nlohmann::ordered_json& body);
// Throws InputError with `place`.
Reservation reservation_from_json(const nlohmann::json& body, std::string_view place);

// A file of one body, the output of `yardage estimate --json`, or a list of either.
std::vector<Reservation> read_reservations(const std::filesystem::path& path);

}  // namespace yardage
