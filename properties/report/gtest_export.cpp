#include "report/gtest_export.h"

#include <fmt/format.h>

#include <cmath>

#include "cases/descriptor.h"
#include "cases/json.h"
#include "cases/names.h"
#include "subjects/plugin_problem.h"
#include "trial/trial.h"

namespace poolcheck {
namespace {

constexpr std::string_view kCommon = R"(#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace {

using Numbers = std::vector<std::int64_t>;

// Elements as bit patterns, in poisoned memory with a guard page on either side.
template <class T>
struct Tensor {
  static constexpr std::size_t kPage = 1 << 16;
  Numbers places;  // Each element's offset.
  std::size_t bytes;
  unsigned char poison;
  unsigned char* memory;
  T* data;

  Tensor(Numbers offsets, bool guard_before, int shift, unsigned char fill) : places(offsets), poison(fill) {
    const std::size_t span = places.empty() ? 0 : places.back() + 1;
    bytes = ((span + shift) * sizeof(T) / kPage + 2) * kPage;
    void* all = mmap(nullptr, bytes + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memory = static_cast<unsigned char*>(all) + kPage;
    mprotect(memory, bytes, PROT_READ | PROT_WRITE);
    std::memset(memory, poison, bytes);
    data = reinterpret_cast<T*>(memory) + (guard_before ? shift : bytes / sizeof(T) - span - shift);
  }
  void put(const Numbers& elements) {
    for (std::size_t i = 0; i < places.size(); ++i) data[places[i]] = static_cast<T>(elements[i]);
  }
  Numbers take() {
    Numbers elements;
    for (const auto place : places) {
      elements.push_back(data[place]);
      std::memset(data + place, poison, sizeof(T));
    }
    EXPECT_EQ(bytes, std::size_t(std::count(memory, memory + bytes, poison))) << "a stray write";
    return elements;
  }
};

[[maybe_unused]] double u8(std::int64_t bits) { return bits; }
[[maybe_unused]] double s8(std::int64_t bits) { return static_cast<std::int8_t>(bits); }
[[maybe_unused]] double f32(std::int64_t bits) {
  float value;
  const auto word = static_cast<std::uint32_t>(bits);
  std::memcpy(&value, &word, sizeof value);
  return value;
}
[[maybe_unused]] double f16(std::int64_t bits) {
  const bool special = (bits & 0x7C00) == 0x7C00;
  return f32((bits & 0x8000) << 16 | (bits & 0x7FFF) << 13 | (special ? 0x7F800000 : 0)) * 0x1p112;
}

// What the contract allows for one output. -0 lies below +0.
struct Allowed {
  double low, high;
  bool overflow = false;

  bool holds(double x) const {
    const auto below = [](double a, double b) { return a < b || (a == b && std::signbit(a) > std::signbit(b)); };
    if (overflow && !std::isfinite(x)) return true;
    if (std::isnan(x) || std::isnan(low)) return std::isnan(x) && std::isnan(low);
    return !below(x, low) && !below(high, x);
  }
};

[[maybe_unused]] void expect_allowed(const Numbers& output, double (*value)(std::int64_t), const std::vector<Allowed>& allowed) {
  for (std::size_t i = 0; i < output.size(); ++i) {
    EXPECT_TRUE(allowed[i].holds(value(output[i])))
        << "output " << i << " is " << value(output[i]) << ", not " << allowed[i].low << " to " << allowed[i].high;
  }
}
)";

constexpr std::string_view kLibraryRunner = R"(
// Runs the named kernel, or else the library's choice. Returns the error, if any.
std::string run(const neonpool::Description& d, const std::string& kernel, int threads, const neonpool::Tensors& tensors) {
  neonpool::PlanOptions options;
  for (const auto& row : neonpool::kernels()) {
    if (row.name == kernel && row.available) options.kernel = &row;
  }
  const auto plan = neonpool::Plan::create(d, options);
  if (!plan) return std::string(plan.status().message());
  std::vector<std::byte> workspace(plan->workspace_size(threads), std::byte{0x7F});
  return std::string(plan->run_parallel(tensors, threads, workspace).message());
}
)";

constexpr std::string_view kPluginRunner = R"(
// Runs the named kernel, or else the first that supports the problem. Returns the error, if any.
std::string run(const poolcheck_problem& d, const std::string& name, int threads, const poolcheck_tensors& tensors) {
  const poolcheck_plugin& plugin = *poolcheck_plugin_entry();
  const poolcheck_kernel* kernel = nullptr;
  for (const auto* k = plugin.kernels; k != plugin.kernels + plugin.kernel_count; ++k) {
    if (k->supports(&d) && (!kernel || name == std::string(plugin.name) + "/" + k->name)) kernel = k;
  }
  if (!kernel) return "no kernel supports the problem";
  if (d.batch == 0) return "";
  void* state = nullptr;
  const char* error = kernel->prepare ? kernel->prepare(&d, threads, &state) : nullptr;
  if (error) return error;
  for (poolcheck_step* step : {kernel->stage, kernel->run, kernel->collect}) {
    if (step && !error) error = step(&d, &tensors, state);
  }
  const std::string message = error ? error : "";
  if (kernel->prepare && kernel->destroy) kernel->destroy(state);
  return message;
}
)";

std::string literal(double value) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  return fmt::format("{:#}", value);
}

std::string library_description(const Description& d) {
  std::string text = "  neonpool::Description d;\n";
  const auto set = [&](std::string_view field, const auto& value) {
    text += fmt::format("  d.{} = {};\n", field, value);
  };
  const auto choose = [&](std::string_view field, std::string_view type, auto value) {
    if (value != decltype(value){})
      set(field, fmt::format("neonpool::{}::{}", type, name_of(value)));
  };
  const auto quantization = [](const neonpool::Quantization& q) {
    return fmt::format("neonpool::Quantization{{{}f, {}}}", literal(q.scale), q.zero_point);
  };
  choose("op", "Op", d.op);
  choose("type", "Type", d.type);
  choose("layout", "Layout", d.layout);
  choose("auto_pad", "AutoPad", d.auto_pad);
  choose("indices", "Indices", d.indices);
  const std::pair<std::string_view, const Dims&> lists[] = {{"shape", d.shape},
                                                            {"kernel", d.kernel},
                                                            {"stride", d.stride},
                                                            {"dilation", d.dilation},
                                                            {"pad_begin", d.pad_begin},
                                                            {"pad_end", d.pad_end},
                                                            {"adaptive", d.adaptive},
                                                            {"output_shape", d.output_shape},
                                                            {"input_strides", d.input_strides},
                                                            {"output_strides", d.output_strides},
                                                            {"index_strides", d.index_strides}};
  for (const auto& [field, list] : lists) {
    if (!list.empty()) set(field, fmt::format("{{{}}}", fmt::join(list, ", ")));
  }
  if (d.ceil_mode) set("ceil_mode", true);
  if (d.global) set("global", true);
  if (d.exclude_padding) set("exclude_padding", true);
  if (!d.use_inf_as_limit) set("use_inf_as_limit", false);
  if (is_quantized(d.type)) set("input_quant", quantization(d.input_quant));
  if (d.output_quant) set("output_quant", quantization(*d.output_quant));
  if (d.output_min) set("output_min", literal(*d.output_min));
  if (d.output_max) set("output_max", literal(*d.output_max));
  return text;
}

std::string plugin_description(const Description& description) {
  const poolcheck_problem p = to_plugin_problem(description);
  std::string text = fmt::format("  const poolcheck_problem d{{{}, {}, {}, {}, {}, {}, {},", p.op,
                                 p.type, p.layout, p.indices, p.rank, p.batch, p.channels);
  for (const poolcheck_axis& a : {p.depth, p.height, p.width}) {
    text += fmt::format("\n      {{{}, {}, {}, {}, {}, {}, {}}},", a.input, a.output, a.kernel,
                        a.stride, a.dilation, a.pad_begin, a.pad_end);
  }
  for (const poolcheck_strides& s : {p.input_strides, p.output_strides, p.index_strides}) {
    text += fmt::format("\n      {{{}, {}, {}, {}, {}}},", s.batch, s.channel, s.depth, s.height,
                        s.width);
  }
  for (const poolcheck_quantization& q : {p.input_quant, p.output_quant}) {
    text += fmt::format("\n      {{{}f, {}}},", literal(q.scale), q.zero_point);
  }
  return text + fmt::format("\n      {}, {}, {}, {}, {}, {}, {}, {}}};\n", literal(p.output_min),
                            literal(p.output_max), p.ceil_mode, p.adaptive, p.exclude_padding,
                            p.use_inf_as_limit, p.dense, p.plain);
}

std::string tensor(std::string_view name, std::size_t size, const Grid& grid,
                   const Placement& placement) {
  Dims offsets;
  grid.for_each([&](const Point& p) { offsets.push_back(grid.offset(p)); });
  return fmt::format("  Tensor<std::uint{}_t> {}({{{}}}, {}, {}, {:#x});\n", 8 * size, name,
                     fmt::join(offsets, ", "), placement.guard_before, placement.offset,
                     placement.poison);
}

std::string checks(const Trial& trial, const std::string& call) {
  const Description& d = trial.description;
  const auto outputs = reference::evaluate(d, trial.inputs());
  if (!outputs) return fmt::format("  EXPECT_NE({}, \"\");\n  output.take();\n", call);
  std::vector<std::string> ranges;
  for (const auto& [low, high, overflow] : reference::allowed_values(d, trial.inputs())) {
    ranges.push_back(
        fmt::format("{{{}, {}{}}}", literal(low), literal(high), overflow ? ", true" : ""));
  }
  std::string text =
      fmt::format("  ASSERT_EQ({}, \"\");\n  expect_allowed(output.take(), {}, {{{}}});\n", call,
                  name_of(d.type), fmt::join(ranges, ", "));
  if (!outputs->indices.empty()) {
    text += fmt::format("  EXPECT_EQ(indices.take(), (Numbers{{{}}}));\n",
                        fmt::join(outputs->indices, ", "));
  }
  return text + "  input.take();\n";
}

std::string test(const Case& value, std::size_t number, ExportTarget target) {
  const Trial trial = trial_of(value);
  const Placement& placement = trial.placement;
  const Description d = placed(trial.description, placement);
  const Dims output_shape = reference::output_shape(d);
  const bool unpool = d.op == Op::unpool;

  std::string text = fmt::format("\n// {}\n// {}\nTEST(Pooling, Case{}) {{\n",
                                 json_string(value.name), descriptor(d), number);
  text += target == ExportTarget::library ? library_description(d) : plugin_description(d);
  text += tensor("input", element_size(d.type), {d.shape, d.layout, d.input_strides}, placement);
  text +=
      tensor("output", element_size(d.type), {output_shape, d.layout, d.output_strides}, placement);
  std::string_view indices = "nullptr, nullptr";
  if (d.indices != Indices::none) {
    text += tensor("indices", 4, {unpool ? d.shape : output_shape, d.layout, d.index_strides},
                   placement);
    indices = unpool ? "nullptr, indices.data" : "indices.data, nullptr";
  }
  text += fmt::format("  input.put({{{:#x}}});\n", fmt::join(trial.input, ", "));
  if (unpool) text += fmt::format("  indices.put({{{}}});\n", fmt::join(trial.input_indices, ", "));
  const std::string call = fmt::format("run(d, {}, {}, {{input.data, output.data, {}}})",
                                       json_string(value.failure ? value.failure->kernel : ""),
                                       placement.threads, indices);
  return text + checks(trial, call) + "}\n";
}

}  // namespace

std::string gtest_source(std::span<const Case> cases, ExportTarget target) {
  const bool library = target == ExportTarget::library;
  std::string text = fmt::format(
      "// Exported by poolcheck. Build as C++20, and link with {} and gtest_main.\n#include "
      "<neonpool/{}.h>\n{}{}",
      library ? "neonpool" : "the plug-in", library ? "neonpool" : "plugin", kCommon,
      library ? kLibraryRunner : kPluginRunner);
  for (std::size_t i = 0; i < cases.size(); ++i) text += test(cases[i], i + 1, target);
  return text + "\n}  // namespace\n";
}

}  // namespace poolcheck
