#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "model/job_record.h"

namespace yardage {

using Json = nlohmann::json;

inline constexpr std::size_t kMaxReplyBytes = 512 << 20;

// XML takes the shape that its JSON would have. Throws InputError, at `place`, if the text is neither.
Json parse_reply(std::string_view text, const std::string& place);
Json read_reply(const std::filesystem::path& file);

// Hadoop's versions leave out what is empty, write a list of one as that one, and XML has only text. So these take any
// value, and give null, no element, no text or the fallback for what is not there.
const Json& field(const Json& object, std::string_view key);
std::vector<const Json*> elements(const Json& list);
std::string text_in(const Json& object, std::string_view key);
double number_in(const Json& object, std::string_view key, double fallback = 0);

// Those of an `apps` or an `app` reply.
std::vector<const Json*> applications_in(const Json& reply);

// Where access lists are on, one that the caller may not view is listed with no times or totals.
bool is_hidden(const Json& application);

// What `get-node-labels` lists. A capture keeps it in the reply of `nodes`.
inline constexpr std::string_view kLabelsKey = "nodeLabelInfo";

// The properties that a reply states or implies.
Settings settings_in(const Json& reply);

}  // namespace yardage
