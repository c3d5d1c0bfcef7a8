// XNNPACK's pooling operators as a plug-in. Written for the operator interface of November 2024.
#include <cpuinfo.h>
#include <xnnpack.h>

#include <array>
#include <cfloat>
#include <cstring>
#include <memory>
#include <vector>

#include "plugins/peers/adapter.h"

namespace peers {
namespace {

void check(xnn_status status) {
  if (status == xnn_status_success) return;
  throw std::runtime_error("XNNPACK returned status " + std::to_string(status));
}

// Operators take a distance between pixels, and no other gaps.
bool evenly_spaced(const Place& extents, const poolcheck_strides& s) {
  return s.height == extents.x * s.width && s.depth == extents.y * s.height &&
         s.batch == extents.z * s.depth;
}

bool fits_nhwc(const Problem& p) {
  return p.layout == POOLCHECK_NHWC && evenly_spaced(input_extents(p), p.input_strides) &&
         evenly_spaced(output_extents(p), p.output_strides);
}

bool fits_2d(const Problem& p) { return fits_nhwc(p) && planar(p) && has_real_windows(p); }

// XNNPACK multiplies a scale by the window's size in FP32, and asserts that the result is usable.
bool moderate_scale(const Problem& p) {
  return p.output_quant.scale * static_cast<float>(taps(p)) <= FLT_MAX && taps(p) < (1 << 24);
}

// A subnormal limit would be flushed to zero, and equal limits fail an assertion.
bool usable_clamp(const Problem& p) {
  return std::fpclassify(p.output_min) != FP_SUBNORMAL &&
         std::fpclassify(p.output_max) != FP_SUBNORMAL && p.output_min < p.output_max;
}

// Argmax pooling and unpooling have windows that touch, and no clamp.
bool fits_tiles(const Problem& p) {
  return fits_2d(p) && p.type == POOLCHECK_F32 && !dilated(p) && !clamps(p) && p.use_inf_as_limit &&
         on_all_axes(p, [](const Axis& a) { return a.stride == a.kernel; });
}

/// Scratch memory, of the size and alignment that reshaping asks for.
class Workspace {
 public:
  void* allocate() {
    bytes_.resize(size + alignment);
    void* start = bytes_.data();
    std::size_t room = bytes_.size();
    return std::align(alignment, size, start, room);
  }

  std::size_t size = 0, alignment = 1;

 private:
  std::vector<char> bytes_;
};

/// Creating an operator is cheap and starts no thread, so XNNPACK itself says what it accepts.
/// Staging reshapes it and sets it up, which a network with fixed shapes also does only once.
template <class Derived>
class Operator {
 public:
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): each operator inherits it as its own.
  Operator(const Problem& p, int threads)
      : p_(p), pool_(threads > 1 ? pthreadpool_create(threads) : nullptr, pthreadpool_destroy) {
    xnn_operator_t created = nullptr;
    check(Derived::create(p, &created));
    operator_.reset(created);
  }

  static bool supports(const Problem& p) {
    xnn_operator_t trial = nullptr;
    if (!Derived::fits(p) || !usable_clamp(p) || Derived::create(p, &trial) != xnn_status_success) {
      return false;
    }
    xnn_delete_operator(trial);
    return true;
  }

  void run() { check(xnn_run_operator(operator_.get(), pool_.get())); }

 protected:
  /// `extra` is what this operator's `reshape` takes between the strides and the output's extents.
  template <class Reshape, class... Extra>
  void reshape_2d(Reshape reshape, Extra... extra) {
    check(reshape(operator_.get(), images(), p_.height.input, p_.width.input, p_.channels,
                  p_.input_strides.width, p_.output_strides.width, extra..., nullptr, nullptr,
                  pool_.get()));
  }

  Int images() const { return p_.batch * p_.depth.input; }

  const Problem& p_;
  std::unique_ptr<pthreadpool, decltype(&pthreadpool_destroy)> pool_;
  std::unique_ptr<xnn_operator, decltype(&xnn_delete_operator)> operator_{nullptr,
                                                                          xnn_delete_operator};
  Workspace workspace_;
};

/// Calls a 2D operator's `create` with the padding and the window, which always come first.
template <class Create, class... Rest>
xnn_status create_2d(Create create, const Problem& p, Rest... rest) {
  return create(p.height.pad_begin, end_padding(p.width), end_padding(p.height), p.width.pad_begin,
                p.height.kernel, p.width.kernel, rest...);
}

struct Max : Operator<Max> {
  using Operator::Operator;

  static bool fits(const Problem& p) {
    return p.op == POOLCHECK_MAX && p.indices == POOLCHECK_NO_INDICES && fits_2d(p) &&
           !requantizes(p);
  }

  static xnn_status create(const Problem& p, xnn_operator_t* out) {
    const float lowest = p.type == POOLCHECK_F16 ? -65504 : -FLT_MAX;
    const float low = p.use_inf_as_limit ? p.output_min : std::max(p.output_min, lowest);
    const auto with = [&](auto function) {
      return create_2d(function, p, p.height.stride, p.width.stride, p.height.dilation,
                       p.width.dilation, low, p.output_max, 0, out);
    };
    switch (p.type) {
      case POOLCHECK_F32: return with(xnn_create_max_pooling2d_nhwc_f32);
      case POOLCHECK_F16: return with(xnn_create_max_pooling2d_nhwc_f16);
      case POOLCHECK_U8: return with(xnn_create_max_pooling2d_nhwc_u8);
      default: return with(xnn_create_max_pooling2d_nhwc_s8);
    }
  }

  // A window of more than nine taps takes several passes, which read the output back. That then
  // needs XNNPACK's spare bytes too, so it goes to a copy.
  void stage(Tensors t) {
    if (taps(p_) > 9) {
      roomy_output.resize(p_.batch * p_.output_strides.batch * element_size(p_) + XNN_EXTRA_BYTES);
      copy_output(t.output, roomy_output.data());
      t.output = roomy_output.data();
    }
    switch (p_.type) {
      case POOLCHECK_F32:
        return set_up(xnn_reshape_max_pooling2d_nhwc_f32, xnn_setup_max_pooling2d_nhwc_f32, t);
      case POOLCHECK_F16:
        return set_up(xnn_reshape_max_pooling2d_nhwc_f16, xnn_setup_max_pooling2d_nhwc_f16, t);
      case POOLCHECK_U8:
        return set_up(xnn_reshape_max_pooling2d_nhwc_u8, xnn_setup_max_pooling2d_nhwc_u8, t);
      default: return set_up(xnn_reshape_max_pooling2d_nhwc_s8, xnn_setup_max_pooling2d_nhwc_s8, t);
    }
  }

  template <class Reshape, class T>
  void set_up(Reshape reshape, xnn_status (*setup)(xnn_operator_t, const T*, T*),
              const Tensors& t) {
    reshape_2d(reshape);
    check(setup(operator_.get(), static_cast<const T*>(t.input), static_cast<T*>(t.output)));
  }

  void collect(const Tensors& t) const {
    if (!roomy_output.empty()) copy_output(roomy_output.data(), t.output);
  }

  void copy_output(const void* from, void* to) const {
    for (Int pixel = 0; pixel < volume(output_extents(p_)) / p_.channels; ++pixel) {
      const Int at = pixel * p_.output_strides.width * element_size(p_);
      std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at,
                  p_.channels * element_size(p_));
    }
  }

  std::vector<char> roomy_output;
};

/// FP16 is a kernel apart, so that its wider error bound covers no other type.
template <bool kF16>
struct Average : Operator<Average<kF16>> {
  using Operator<Average>::Operator;

  // For floats the divisor leaves the padding out; for u8 it is always the whole window.
  static bool fits(const Problem& p) {
    if (p.op != POOLCHECK_AVG || kF16 != (p.type == POOLCHECK_F16) || !fits_2d(p) || dilated(p) ||
        !moderate_scale(p)) {
      return false;
    }
    if (!quantized(p)) return !counts_padding(p);
    return p.type == POOLCHECK_U8 && !p.ceil_mode && (!p.exclude_padding || !padded(p));
  }

  static xnn_status create(const Problem& p, xnn_operator_t* out) {
    const auto with = [&](auto function, auto... quantization) {
      return create_2d(function, p, p.height.stride, p.width.stride, quantization..., p.output_min,
                       p.output_max, 0, out);
    };
    switch (p.type) {
      case POOLCHECK_F32: return with(xnn_create_average_pooling2d_nhwc_f32);
      case POOLCHECK_F16: return with(xnn_create_average_pooling2d_nhwc_f16);
      default:
        return with(xnn_create_average_pooling2d_nhwc_qu8, p.input_quant.zero_point,
                    p.input_quant.scale, p.output_quant.zero_point, p.output_quant.scale);
    }
  }

  void stage(const Tensors& t) {
    switch (this->p_.type) {
      case POOLCHECK_F32:
        return set_up(xnn_reshape_average_pooling2d_nhwc_f32, xnn_setup_average_pooling2d_nhwc_f32,
                      t);
      case POOLCHECK_F16:
        return set_up(xnn_reshape_average_pooling2d_nhwc_f16, xnn_setup_average_pooling2d_nhwc_f16,
                      t);
      default:
        return set_up(xnn_reshape_average_pooling2d_nhwc_qu8, xnn_setup_average_pooling2d_nhwc_qu8,
                      t);
    }
  }

  template <class Reshape, class T>
  void set_up(Reshape reshape, xnn_status (*setup)(xnn_operator_t, void*, const T*, T*),
              const Tensors& t) {
    Workspace& workspace = this->workspace_;
    this->reshape_2d(reshape, &workspace.size, &workspace.alignment);
    check(setup(this->operator_.get(), workspace.allocate(), static_cast<const T*>(t.input),
                static_cast<T*>(t.output)));
  }
};

/// The mean along one axis of three, which serves both layouts. It sums FP16 in FP32.
struct GlobalAverage : Operator<GlobalAverage> {
  using Operator::Operator;

  static bool fits(const Problem& p) {
    return p.op == POOLCHECK_AVG && global(p) && p.dense && !clamps(p) && moderate_scale(p);
  }

  static xnn_status create(const Problem& p, xnn_operator_t* out) {
    constexpr std::array kTypes{xnn_datatype_fp32, xnn_datatype_fp16, xnn_datatype_quint8,
                                xnn_datatype_qint8};
    const xnn_quantization_params from{p.input_quant.zero_point, p.input_quant.scale};
    const xnn_quantization_params to{p.output_quant.zero_point, p.output_quant.scale};
    return xnn_create_reduce_nd(xnn_reduce_mean, kTypes.at(p.type), &from, &to, 0, out);
  }

  // Given a workspace, it sums there, and for `f32` has no step that would fill the output.
  void stage(const Tensors& t) {
    const std::int64_t axis = p_.layout == POOLCHECK_NCHW ? 2 : 1;
    std::array<std::size_t, 3> shape{};
    shape.fill(p_.channels);
    shape[0] = p_.batch;
    shape[axis] = taps(p_);
    check(xnn_reshape_reduce_nd(operator_.get(), 1, &axis, shape.size(), shape.data(),
                                &workspace_.size, &workspace_.alignment, pool_.get()));
    void* workspace = p_.type == POOLCHECK_F32 ? nullptr : workspace_.allocate();
    check(xnn_setup_reduce_nd(operator_.get(), workspace, t.input, t.output));
  }
};

/// XNNPACK's indices are dense and column-major. A tap in the padding stands for the nearest real
/// one, which is what it reads.
struct Argmax : Operator<Argmax> {
  using Operator::Operator;

  static bool fits(const Problem& p) {
    return p.op == POOLCHECK_MAX && p.indices != POOLCHECK_NO_INDICES && fits_tiles(p);
  }

  static xnn_status create(const Problem& p, xnn_operator_t* out) {
    return create_2d(xnn_create_argmax_pooling2d_nhwc_f32, p, 0, out);
  }

  void stage(const Tensors& t) {
    indices.assign(volume(output_extents(p_)), kNoIndex);
    reshape_2d(xnn_reshape_argmax_pooling2d_nhwc_f32, &workspace_.size, &workspace_.alignment);
    check(xnn_setup_argmax_pooling2d_nhwc_f32(operator_.get(), workspace_.allocate(),
                                              static_cast<const float*>(t.input),
                                              static_cast<float*>(t.output), indices.data()));
  }

  void collect(const Tensors& t) const {
    const auto position = [](const Axis& a, Int o, Int tap) {
      return std::clamp<Int>(o * a.stride - a.pad_begin + tap, 0, a.input - 1);
    };
    const std::uint32_t* theirs = indices.data();
    for_each_place(output_extents(p_), [&](const Place& window) {
      const Int index = *theirs++;
      Place tap = window;
      tap.y = position(p_.height, window.y, index % p_.height.kernel);
      tap.x = position(p_.width, window.x, index / p_.height.kernel);
      t.output_indices[offset(window, p_.index_strides)] =
          index < taps(p_) ? index_of(p_, window, tap) : kNoIndex;
    });
  }

  std::vector<std::uint32_t> indices;
};

struct Unpool : Operator<Unpool> {
  using Operator::Operator;

  // Its output is exactly what the windows cover, less the padding.
  static bool fits(const Problem& p) {
    if (p.op != POOLCHECK_UNPOOL || p.indices != POOLCHECK_KERNEL_INDICES) return false;
    const Problem pooling = pooling_of(p);
    return fits_tiles(pooling) && on_all_axes(pooling, [](const Axis& a) {
             return a.output * a.kernel == a.pad_begin + a.input + end_padding(a);
           });
  }

  static xnn_status create(const Problem& p, xnn_operator_t* out) {
    return create_2d(xnn_create_unpooling2d_nhwc_x32, pooling_of(p), p.channels, p.channels,
                     p.output_strides.width, 0, out);
  }

  // XNNPACK trusts its indices and cannot skip one, so a skipped value becomes a zero.
  void stage(const Tensors& t) {
    const Problem pooling = pooling_of(p_);
    values.clear();
    indices.clear();
    for_each_place(input_extents(p_), [&](const Place& window) {
      const std::uint32_t index = t.input_indices[offset(window, p_.index_strides)];
      const bool skipped = index == kNoIndex;
      if (!skipped && !real_tap(pooling, window, index)) throw std::range_error("invalid index");
      const auto* value = static_cast<const std::uint32_t*>(t.input);
      values.push_back(skipped ? 0 : value[offset(window, p_.input_strides)]);
      indices.push_back(
          skipped ? 0 : index % p_.width.kernel * p_.height.kernel + index / p_.width.kernel);
    });
    check(xnn_reshape_unpooling2d_nhwc_x32(operator_.get(), images(), p_.height.input,
                                           p_.width.input, nullptr, nullptr, pool_.get()));
    check(xnn_setup_unpooling2d_nhwc_x32(operator_.get(), values.data(), indices.data(), t.output));
  }

  std::vector<std::uint32_t> values, indices;
};

// xnn_run_operator turns flush to zero on.
constexpr poolcheck_conventions kConventions = [] {
  poolcheck_conventions conventions = kExcused;
  conventions.flushes_subnormals = true;
  conventions.spare_input_bytes = XNN_EXTRA_BYTES;
  return conventions;
}();

/// XNNPACK has no setting for this, but chooses its kernels by what cpuinfo has found.
void hide_avx512() {
#ifdef __x86_64__
  cpuinfo_initialize();
  cpuinfo_isa.avx512f = cpuinfo_isa.avx512fp16 = false;
#endif
}

}  // namespace
}  // namespace peers

const poolcheck_plugin* poolcheck_plugin_entry() {
  using namespace peers;
  if (held_to_avx2()) hide_avx512();
  if (xnn_initialize(nullptr) != xnn_status_success) return nullptr;
  static const std::array kernels{
      kernel_from<Max>("max", kConventions),
      kernel_from<GlobalAverage>("global_avg", kConventions),
      kernel_from<Average<false>>("avg", kConventions),
      kernel_from<Average<true>>("avg_f16", summing_in_f16(kConventions)),
      kernel_from<Argmax>("argmax", kConventions),
      kernel_from<Unpool>("unpool", kConventions)};
  static const std::string version = with_limit(XNNPACK_VERSION);
  static const poolcheck_plugin plugin{POOLCHECK_PLUGIN_VERSION, "xnnpack", version.c_str(),
                                       kernels.data(), kernels.size()};
  return &plugin;
}
