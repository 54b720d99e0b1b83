#include <format>
#include <nlohmann/json.hpp>

#include "base/version.h"
#include "base/words.h"
#include "server/routes.h"

namespace yardage {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kComponents = R"({
  "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
  "schemas": {
    "Resource": {"type": "object", "required": ["memory", "vcores"],
                 "properties": {"memory": {"type": "integer", "description": "In MB"}, "vcores": {"type": "integer"}}},
    "Skyline": {"type": ["object", "null"], "required": ["resourceAllocation"], "properties": {"resourceAllocation": {
      "type": "object", "description": "What is held from each second on",
      "additionalProperties": {"$ref": "#/components/schemas/Resource"}}}},
    "Job": {"type": "object", "properties": {
      "jobId": {"type": "string"}, "jobInputDataSize": {"type": "number"},
      "jobSubmissionTime": {"type": "integer"}, "jobFinishTime": {"type": "integer"},
      "containerSpec": {"$ref": "#/components/schemas/Resource"},
      "skylineList": {"$ref": "#/components/schemas/Skyline"}}},
    "History": {"type": ["array", "object", "null"], "description": "Pairs; {} for an empty store; null for no match",
      "items": {"type": "array", "prefixItems": [
        {"type": "object", "properties": {"pipelineId": {"type": "string"}, "runId": {"type": "string"}}},
        {"type": "array", "items": {"$ref": "#/components/schemas/Job"}}]}},
    "Added": {"type": "object", "properties": {
      "jobs_added": {"type": "integer"}, "jobs_known": {"type": "integer"},
      "pipelines": {"type": "array", "items": {"type": "string"}},
      "warnings": {"type": "array", "items": {"type": "string"}},
      "assumptions": {"type": "array", "items": {"type": "string"}}}},
    "Error": {"type": "object", "required": ["status", "error"],
              "properties": {"status": {"type": "integer"}, "error": {"type": "string"}}}}})";

Json response(std::string_view description, std::string_view type, std::string_view schema) {
  Json object = {{"description", description}};
  if (!type.empty()) object["content"][type] = Json::object();
  if (!schema.empty()) object["content"][type]["schema"]["$ref"] = std::format("#/components/schemas/{}", schema);
  return object;
}

Json operation(const Route& route) {
  Json object = {{"operationId", route.name}, {"summary", route.summary}, {"parameters", Json::array()}};
  const auto add_parameter = [&](std::string_view name, std::string_view place) {
    object["parameters"].push_back(
        {{"name", name}, {"in", place}, {"required", place == "path"}, {"schema", {{"type", "string"}}}});
  };
  for (const std::string_view part : split_at(route.path, '/')) {
    if (part.starts_with('{')) add_parameter(part.substr(1, part.size() - 2), "path");
  }
  if (!route.query.empty()) add_parameter(route.query, "query");
  if (route.name == "upload")
    object["requestBody"] = {{"required", true}, {"content", {{"application/octet-stream", Json::object()}}}};
  object["responses"][route.type.empty() ? "204" : "200"] = response("Done", route.type, route.schema);
  object["responses"]["default"] = response("Refused or failed, with the cause", "application/json", "Error");
  return object;
}

}  // namespace

std::string openapi_description() {
  Json document = {{"openapi", "3.1.0"},
                   {"info", {{"title", "Yardage resource estimator"}, {"version", version()}}},
                   {"security", Json::parse(R"([{}, {"token": []}])")}};
  for (const Route& route : routes()) document["paths"][route.path][lower_case(route.method)] = operation(route);
  document["components"] = Json::parse(kComponents);
  return document.dump(2) + "\n";
}

}  // namespace yardage
