// oneDNN's pooling as a plug-in, for release 3.
#include <omp.h>

#include <array>
#include <oneapi/dnnl/dnnl.hpp>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "plugins/peers/adapter.h"

namespace peers {
namespace {

using dnnl::memory;

const dnnl::engine& cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

template <class Get>
memory::dims per_axis(const Problem& p, Get get) {
  memory::dims dims{get(p.depth), get(p.height), get(p.width)};
  dims.erase(dims.begin(), dims.end() - p.rank);
  return dims;
}

memory::desc tensor(const Problem& p, Int Axis::* extent) {
  using Tag = memory::format_tag;
  using Type = memory::data_type;
  constexpr std::array kTypes{Type::f32, Type::f16, Type::u8, Type::s8};
  constexpr std::array kTags{Tag::ncw, Tag::nchw, Tag::ncdhw, Tag::nwc, Tag::nhwc, Tag::ndhwc};
  memory::dims dims = per_axis(p, [=](const Axis& a) { return a.*extent; });
  dims.insert(dims.begin(), {p.batch, p.channels});
  return {dims, kTypes.at(p.type), kTags.at(3 * p.layout + p.rank - 1)};
}

/// Calls `make` with the arguments that every pooling primitive takes, in their order.
template <class Make>
auto with_geometry(const Problem& p, Make make) {
  using dnnl::algorithm;
  // Overhang is passed as padding, and must not count.
  const bool excludes = p.exclude_padding || (p.ceil_mode && !padded(p));
  const algorithm average =
      excludes ? algorithm::pooling_avg_exclude_padding : algorithm::pooling_avg_include_padding;
  const algorithm kind = p.op == POOLCHECK_MAX ? algorithm::pooling_max : average;
  return make(kind, tensor(p, &Axis::input), tensor(p, &Axis::output),
              per_axis(p, [](const Axis& a) { return a.stride; }),
              per_axis(p, [](const Axis& a) { return a.kernel; }),
              per_axis(p, [](const Axis& a) { return a.dilation - 1; }),
              per_axis(p, [](const Axis& a) { return a.pad_begin; }), per_axis(p, end_padding));
}

using Forward = dnnl::pooling_forward;
using Backward = dnnl::pooling_backward;

Forward::primitive_desc plan_forward(const Problem& p, dnnl::prop_kind purpose) {
  return with_geometry(
      p, [&](const auto&... all) { return Forward::primitive_desc(cpu(), purpose, all...); });
}

Backward::primitive_desc plan_backward(const Problem& p, const Forward::primitive_desc& forward) {
  return with_geometry(
      p, [&](const auto&... all) { return Backward::primitive_desc(cpu(), all..., forward); });
}

// Which types have an implementation depends on the release and the CPU.
bool implemented(const Problem& p) {
  return p.batch > 0 && p.dense && has_real_windows(p) && !requantizes(p) && !clamps(p) &&
         guarded([&] { plan_forward(p, dnnl::prop_kind::forward_inference); }) == nullptr;
}

// All else is plain C++, such as "simple_nhwc:any" and "ref:any".
bool is_tuned(const dnnl::primitive_desc& plan) {
  const std::string_view name = plan.impl_info_str();
  return name.starts_with("jit") || name.starts_with("acl");
}

/// A primitive with its arguments bound. The C call takes them without building a map each time.
class Call {
 public:
  Call() = default;
  Call(dnnl::primitive primitive, const std::unordered_map<int, memory>& arguments)
      : primitive_(std::move(primitive)) {
    for (const auto& [role, bound] : arguments) arguments_.push_back({role, bound.get()});
  }

  void operator()(const dnnl::stream& stream) const {
    const int count = static_cast<int>(arguments_.size());
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive_.get(), stream.get(), count, arguments_.data()),
        "could not execute a primitive");
    dnnl_stream_wait(stream.get());
  }

 private:
  dnnl::primitive primitive_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

class Primitive {
 protected:
  Primitive(const Problem& pooling, int threads)
      : p_(pooling),
        threads_(threads),
        large_(unbound(&Axis::input)),
        small_(unbound(&Axis::output)) {
    omp_set_num_threads(threads);
  }

  memory unbound(Int Axis::* extent) const { return {tensor(p_, extent), cpu(), DNNL_MEMORY_NONE}; }

  void execute(const Call& call) {
    omp_set_num_threads(threads_);
    call(stream_);
  }

  void bind(const void* large, const void* small) {
    large_.set_data_handle(const_cast<void*>(large));
    small_.set_data_handle(const_cast<void*>(small));
  }

  Problem p_;
  int threads_;
  dnnl::stream stream_{cpu()};
  memory large_, small_;  // The pooling's input and output.
};

class Inference : public Primitive {
 public:
  Inference(const Problem& p, int threads)
      : Primitive(p, threads),
        forward_(Forward(plan_forward(p, dnnl::prop_kind::forward_inference)),
                 {{DNNL_ARG_SRC, large_}, {DNNL_ARG_DST, small_}}) {}

  static bool vectorized(const Problem& p) {
    return is_tuned(plan_forward(p, dnnl::prop_kind::forward_inference));
  }

  void stage(const Tensors& t) { bind(t.input, t.output); }
  void run() { execute(forward_); }

 private:
  Call forward_;
};

struct Max : Inference {
  using Inference::Inference;

  static bool supports(const Problem& p) {
    return p.op == POOLCHECK_MAX && p.indices == POOLCHECK_NO_INDICES && implemented(p);
  }
};

struct Average : Inference {
  using Inference::Inference;

  // It takes no zero point, and cannot tell padding from the overhang of ceil mode.
  static bool supports(const Problem& p) {
    return p.op == POOLCHECK_AVG &&
           !(counts_padding(p) && (p.ceil_mode || p.input_quant.zero_point != 0)) && implemented(p);
  }
};

/// Training's pair of passes, which share an opaque workspace in place of indices. Where windows
/// do not overlap, the backward pass reads the winners out of it and the forward pass puts them in.
class Training : public Primitive {
 public:
  Training(const Problem& p, int threads) : Primitive(pooling_of(p), threads) {
    const auto plan = plan_forward(p_, dnnl::prop_kind::forward_training);
    workspace_ = memory(plan.workspace_desc(), cpu());
    forward_ =
        Call(Forward(plan),
             {{DNNL_ARG_SRC, large_}, {DNNL_ARG_DST, small_}, {DNNL_ARG_WORKSPACE, workspace_}});
    backward_ = Call(Backward(plan_backward(p_, plan)), {{DNNL_ARG_DIFF_SRC, large_},
                                                         {DNNL_ARG_DIFF_DST, small_},
                                                         {DNNL_ARG_WORKSPACE, workspace_}});
  }

  static bool vectorized(const Problem& p) {
    return is_tuned(plan_forward(pooling_of(p), dnnl::prop_kind::forward_training));
  }

 protected:
  static bool fits(const Problem& pooling) {
    return pooling.type == POOLCHECK_F32 && !pooling.adaptive &&
           on_all_axes(pooling, [](const Axis& a) { return a.stride >= reach(a); }) &&
           implemented(pooling);
  }

  memory workspace_;
  Call forward_, backward_;
};

struct Argmax : Training {
  using Training::Training;

  static bool supports(const Problem& p) {
    return p.op == POOLCHECK_MAX && p.indices != POOLCHECK_NO_INDICES && fits(p);
  }

  void stage(const Tensors& t) { bind(t.input, t.output); }
  void run() { execute(forward_); }

  void collect(const Tensors& t) {
    const std::vector<float> ones(volume(output_extents(p_)), 1);
    std::vector<float> winners(volume(input_extents(p_)));
    bind(winners.data(), ones.data());
    execute(backward_);
    stage(t);
    for_each_place(output_extents(p_), [&](const Place& window) {
      std::uint32_t& index = t.output_indices[offset(window, p_.index_strides)] = kNoIndex;
      for (Int i = 0; i < taps(p_); ++i) {
        const auto tap = real_tap(p_, window, i);
        if (tap && winners[offset(*tap, p_.input_strides)] != 0) index = index_of(p_, window, *tap);
      }
    });
  }
};

struct Unpool : Training {
  using Training::Training;

  static bool supports(const Problem& p) {
    return p.op == POOLCHECK_UNPOOL && p.indices == POOLCHECK_KERNEL_INDICES && fits(pooling_of(p));
  }

  void stage(const Tensors& t) {
    std::vector<float> winners(volume(input_extents(p_)));
    values.resize(volume(output_extents(p_)));
    for_each_index(t, [&](Int /*from*/, Int to) { winners[to] = 1; });
    bind(winners.data(), values.data());
    execute(forward_);
    std::ranges::fill(values, 0);
    for_each_index(t, [&](Int from, Int /*to*/) { values[from] = input(t)[from]; });
    bind(t.output, values.data());
  }

  void run() { execute(backward_); }

  // The backward pass adds each value to a zero, as a gradient should, which loses these bits.
  void collect(const Tensors& t) const {
    for_each_index(t, [&](Int from, Int to) {
      float& sum = static_cast<float*>(t.output)[to];
      const float value = input(t)[from];
      if (sum == value || (std::isnan(sum) && std::isnan(value))) sum = value;
    });
  }

  static const float* input(const Tensors& t) { return static_cast<const float*>(t.input); }

  template <class Visit>
  void for_each_index(const Tensors& t, Visit visit) const {
    for_each_place(output_extents(p_), [&](const Place& window) {
      const Int from = offset(window, p_.output_strides);
      if (t.input_indices[from] == kNoIndex) return;
      const auto tap = real_tap(p_, window, t.input_indices[from]);
      if (!tap) throw std::range_error("invalid index");
      visit(from, offset(*tap, p_.input_strides));
    });
  }

  std::vector<float> values;
};

/// On Arm it generates code only for SVE of 256 bits or more.
bool has_tuned_code() {
  constexpr Axis kPoint{.input = 1, .output = 1, .kernel = 1, .stride = 1, .dilation = 1};
  constexpr Axis kPairs{.input = 8, .output = 4, .kernel = 2, .stride = 2, .dilation = 1};
  return Max::vectorized({.op = POOLCHECK_MAX,
                          .type = POOLCHECK_F32,
                          .layout = POOLCHECK_NHWC,
                          .rank = 2,
                          .batch = 1,
                          .channels = 16,
                          .depth = kPoint,
                          .height = kPairs,
                          .width = kPairs});
}

std::vector<poolcheck_kernel> list_kernels() {
  if (held_to_avx2()) dnnl::set_max_cpu_isa(dnnl::cpu_isa::avx2);
  std::vector<poolcheck_kernel> kernels;
  if (has_tuned_code()) {
    kernels = {kernel_from<Vectorized<Max>>("max", kExcused),
               kernel_from<Vectorized<Average>>("avg", kExcused),
               kernel_from<Vectorized<Argmax>>("argmax", kExcused),
               kernel_from<Vectorized<Unpool>>("unpool", kExcused)};
  }
  kernels.insert(kernels.end(),
                 {kernel_from<Fallback<Max>>("max_fallback", kPlainMaxLoop),
                  kernel_from<Fallback<Average>>("avg_fallback", {.rounds_codes = true}),
                  kernel_from<Fallback<Argmax>>("argmax_fallback", kExcused),
                  kernel_from<Fallback<Unpool>>("unpool_fallback", kExcused)});
  return kernels;
}

}  // namespace
}  // namespace peers

const poolcheck_plugin* poolcheck_plugin_entry() {
  static const std::vector kernels = peers::list_kernels();
  const dnnl_version_t& v = *dnnl_version();
  static const std::string version = peers::with_limit(
      std::to_string(v.major) + '.' + std::to_string(v.minor) + '.' + std::to_string(v.patch));
  static const poolcheck_plugin plugin{POOLCHECK_PLUGIN_VERSION, "onednn", version.c_str(),
                                       kernels.data(), static_cast<std::int32_t>(kernels.size())};
  return &plugin;
}
