#include "cases/failure_json.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cases/input_error.h"

namespace poolcheck {
namespace {

using Json = nlohmann::json;

constexpr std::int64_t kMaxGap = 1 << 20;
constexpr std::int64_t kMaxOffset = 4096;
constexpr std::int64_t kMaxThreads = 256;

[[noreturn]] void refuse(std::string_view key, const Json& value, std::string_view wanted) {
  throw InputError(fmt::format("failure.{}: {:.60} is not {}", key, value.dump(), wanted));
}

std::string text(std::string_view key, const Json& value) {
  if (!value.is_string()) refuse(key, value, "a string");
  return value.get<std::string>();
}

bool flag(std::string_view key, const Json& value) {
  if (!value.is_boolean()) refuse(key, value, "true or false");
  return value.get<bool>();
}

std::int64_t integer(std::string_view key, const Json& value, std::int64_t low, std::int64_t high) {
  if (!value.is_number_integer() || value.get<double>() < static_cast<double>(low) ||
      value.get<double>() > static_cast<double>(high)) {
    refuse(key, value, fmt::format("a whole number from {} to {}", low, high));
  }
  return value.get<std::int64_t>();
}

neonpool::Dims gaps(std::string_view key, const Json& value) {
  if (!value.is_array()) refuse(key, value, "a list");
  neonpool::Dims result;
  for (const Json& gap : value) result.push_back(integer(key, gap, 0, kMaxGap));
  return result;
}

}  // namespace

void to_json(Json& json, const Failure& failure) {
  json = Json::object();
  const auto put = [&](const char* key, const auto& value, const auto& usual) {
    if (value != usual) json[key] = value;
  };
  const Placement& placement = failure.placement;
  const Placement usual;
  put("kernel", failure.kernel, "");
  put("property", failure.property, "");
  put("symptom", failure.symptom, "");
  put("message", failure.message, "");
  put("origin", failure.origin, "");
  put("input_gaps", placement.input_gaps, usual.input_gaps);
  put("output_gaps", placement.output_gaps, usual.output_gaps);
  put("index_gaps", placement.index_gaps, usual.index_gaps);
  put("fenced", placement.fenced, usual.fenced);
  put("guard_before", placement.guard_before, usual.guard_before);
  put("offset", placement.offset, usual.offset);
  put("poison", placement.poison, usual.poison);
  put("threads", placement.threads, usual.threads);
}

void from_json(const Json& json, Failure& failure) {
  if (!json.is_object()) {
    throw InputError(fmt::format("failure: {:.60} is not an object", json.dump()));
  }
  Placement& placement = failure.placement;
  for (const auto& item : json.items()) {
    const std::string& key = item.key();
    const Json& value = item.value();
    if (key == "kernel") {
      failure.kernel = text(key, value);
    } else if (key == "property") {
      failure.property = text(key, value);
    } else if (key == "symptom") {
      failure.symptom = text(key, value);
    } else if (key == "message") {
      failure.message = text(key, value);
    } else if (key == "origin") {
      failure.origin = text(key, value);
    } else if (key == "input_gaps") {
      placement.input_gaps = gaps(key, value);
    } else if (key == "output_gaps") {
      placement.output_gaps = gaps(key, value);
    } else if (key == "index_gaps") {
      placement.index_gaps = gaps(key, value);
    } else if (key == "guard_before") {
      placement.guard_before = flag(key, value);
    } else if (key == "fenced") {
      placement.fenced = flag(key, value);
    } else if (key == "offset") {
      placement.offset = static_cast<int>(integer(key, value, 0, kMaxOffset));
    } else if (key == "poison") {
      placement.poison = static_cast<std::uint8_t>(integer(key, value, 0, 255));
    } else if (key == "threads") {
      placement.threads = static_cast<int>(integer(key, value, 1, kMaxThreads));
    } else {
      throw InputError(fmt::format("failure: unknown key \"{:.60}\"", key));
    }
  }
}

}  // namespace poolcheck
