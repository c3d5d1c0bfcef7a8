#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cases/case_file.h"
#include "cases/case_keys.h"
#include "cases/failure_json.h"
#include "cases/files.h"
#include "cases/json.h"
#include "cases/names.h"

namespace poolcheck {
namespace {

using neonpool::Description;
using neonpool::Type;

/// The members of a JSON object, in the order in which they were added.
class Members {
 public:
  void add(std::string_view key, std::string_view json) {
    members_.push_back(fmt::format("\"{}\": {}", key, json));
  }
  template <class Number>
  void add_list(std::string_view key, const std::vector<Number>& numbers) {
    add(key, fmt::format("[{}]", fmt::join(numbers, ", ")));
  }
  template <class Enum>
  void add_name(std::string_view key, Enum value) {
    add(key, json_string(name_of(value)));
  }

  std::string one_line() const { return fmt::format("{{{}}}", fmt::join(members_, ", ")); }
  std::string lines() const { return fmt::format("{{\n  {}\n}}\n", fmt::join(members_, ",\n  ")); }

 private:
  std::vector<std::string> members_;
};

std::string element_json(Type type, std::uint32_t bits, NanPayload payload = NanPayload::keep) {
  std::string text = element_text(type, bits, payload);
  return std::isfinite(element_value(type, bits)) ? text : '"' + text + '"';
}

std::string real_json(float value) {
  return element_json(Type::f32, std::bit_cast<std::uint32_t>(value));
}

std::string quantization_json(neonpool::Quantization quant) {
  Members object;
  object.add("scale", real_json(quant.scale));
  object.add("zero_point", fmt::to_string(quant.zero_point));
  return object.one_line();
}

std::string expectation_json(const Expectation& expect, Type type) {
  Members object;
  if (expect.error) object.add("error", "true");
  if (expect.shape) object.add_list("shape", *expect.shape);
  if (expect.output) object.add("output", elements_json(type, *expect.output));
  if (expect.indices) object.add_list("indices", *expect.indices);
  return object.one_line();
}

void add_description(Members& object, const Description& d) {
  const Description usual;
  object.add_name("op", d.op);
  object.add_name("type", d.type);
  object.add_name("layout", d.layout);
  for (const auto& [name, field] : kDimsKeys) {
    if (!(d.*field).empty()) object.add_list(name, d.*field);
  }
  for (const auto& [name, field] : kFlagKeys) {
    if (d.*field != usual.*field) object.add(name, fmt::to_string(d.*field));
  }
  if (d.auto_pad != usual.auto_pad) object.add_name("auto_pad", d.auto_pad);
  if (d.indices != usual.indices) object.add_name("indices", d.indices);
  if (d.input_quant != usual.input_quant) {
    object.add("input_quant", quantization_json(d.input_quant));
  }
  if (d.output_quant) object.add("output_quant", quantization_json(*d.output_quant));
  for (const auto& [name, field] : kClampKeys) {
    if (d.*field) object.add(name, real_json(*(d.*field)));
  }
}

Members members_of(const Case& value) {
  const Description& d = value.description;
  Members object;
  object.add("format", "1");
  if (!value.name.empty()) object.add("name", json_string(value.name));
  if (!value.note.empty()) object.add("note", json_string(value.note));
  add_description(object, d);
  object.add("input", elements_json(d.type, value.input));
  if (d.op == neonpool::Op::unpool) object.add_list("input_indices", value.input_indices);
  if (value.expect) object.add("expect", expectation_json(*value.expect, d.type));
  if (value.failure) {
    const nlohmann::json failure = *value.failure;
    object.add("failure", failure.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
  return object;
}

}  // namespace

std::string elements_json(Type type, std::span<const std::uint32_t> elements, NanPayload payload) {
  std::string text = "[";
  for (const std::uint32_t bits : elements) {
    if (text.size() > 1) text += ", ";
    text += element_json(type, bits, payload);
  }
  text += ']';
  return text;
}

std::string case_text(const Case& value) { return members_of(value).one_line(); }

void write_case(const std::filesystem::path& file, const Case& value) {
  write_file(file, members_of(value).lines());
}

}  // namespace poolcheck
