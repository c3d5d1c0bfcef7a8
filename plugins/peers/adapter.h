// What the adapters share: facts about a problem, walks over its tensors, and the glue that turns a
// C++ class into a plug-in's kernel.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>

#include "neonpool/plugin.h"

namespace peers {

using Int = std::int64_t;
using Problem = poolcheck_problem;
using Tensors = poolcheck_tensors;
using Axis = poolcheck_axis;

inline constexpr std::uint32_t kNoIndex = 0xFFFFFFFF;

template <class Test>
bool on_all_axes(const Problem& p, Test test) {
  return test(p.depth) && test(p.height) && test(p.width);
}

inline bool quantized(const Problem& p) { return p.type == POOLCHECK_U8 || p.type == POOLCHECK_S8; }

inline Int element_size(const Problem& p) {
  if (p.type == POOLCHECK_F32) return 4;
  return p.type == POOLCHECK_F16 ? 2 : 1;
}

inline bool requantizes(const Problem& p) {
  return p.input_quant.scale != p.output_quant.scale ||
         p.input_quant.zero_point != p.output_quant.zero_point;
}

inline bool clamps(const Problem& p) {
  return quantized(p) ? p.output_max - p.output_min < 255
                      : p.output_min > -INFINITY || p.output_max < INFINITY;
}

inline bool padded(const Problem& p) {
  return !on_all_axes(p, [](const Axis& a) { return a.pad_begin == 0 && a.pad_end == 0; });
}

inline bool dilated(const Problem& p) {
  return !on_all_axes(p, [](const Axis& a) { return a.dilation == 1; });
}

inline bool counts_padding(const Problem& p) {
  return p.op != POOLCHECK_MAX && padded(p) && !p.exclude_padding;
}

inline Int taps(const Problem& p) { return p.depth.kernel * p.height.kernel * p.width.kernel; }

inline Int reach(const Axis& a) { return (a.kernel - 1) * a.dilation + 1; }

/// The padding after the input that gives the same windows without ceil mode.
inline Int end_padding(const Axis& a) {
  return std::max(a.pad_end, (a.output - 1) * a.stride + reach(a) - a.pad_begin - a.input);
}

/// Sliding windows that each hold a real tap. No peer says what an empty window gives.
inline bool has_real_windows(const Problem& p) {
  return !p.adaptive && on_all_axes(p, [](const Axis& a) {
    return a.pad_begin < reach(a) && end_padding(a) < reach(a) && a.dilation <= a.input;
  });
}

/// Whether each step along the depth is pooled on its own, so that a 2D library can do the work.
inline bool planar(const Problem& p) {
  const Axis& a = p.depth;
  return a.kernel <= 1 && a.stride <= 1 && a.pad_begin == 0 && a.input == a.output;
}

/// One window that is the whole input.
inline bool global(const Problem& p) {
  return !padded(p) && !dilated(p) &&
         on_all_axes(p, [](const Axis& a) { return a.kernel == a.input; });
}

/// The pooling whose result an unpooling reads. Any other problem stays as it is.
inline Problem pooling_of(Problem p) {
  if (p.op != POOLCHECK_UNPOOL) return p;
  for (Axis* a : {&p.depth, &p.height, &p.width}) std::swap(a->input, a->output);
  std::swap(p.input_strides, p.output_strides);
  p.op = POOLCHECK_MAX;
  return p;
}

struct Place {
  Int n, c, z, y, x;

  bool operator==(const Place&) const = default;
};

inline Place input_extents(const Problem& p) {
  return {p.batch, p.channels, p.depth.input, p.height.input, p.width.input};
}

inline Place output_extents(const Problem& p) {
  return {p.batch, p.channels, p.depth.output, p.height.output, p.width.output};
}

inline Int volume(const Place& e) { return e.n * e.c * e.z * e.y * e.x; }

inline poolcheck_strides dense_strides(const Place& e, int layout) {
  const Int plane = e.z * e.y * e.x;
  if (layout == POOLCHECK_NCHW) return {e.c * plane, plane, e.y * e.x, e.x, 1};
  return {e.c * plane, 1, e.y * e.x * e.c, e.x * e.c, e.c};
}

inline Int offset(const Place& at, const poolcheck_strides& s) {
  return at.n * s.batch + at.c * s.channel + at.z * s.depth + at.y * s.height + at.x * s.width;
}

/// Within a channel, the order is that of memory.
template <class Visit>
void for_each_place(const Place& extents, Visit visit) {
  for (Int n = 0; n < extents.n; ++n) {
    for (Int z = 0; z < extents.z; ++z) {
      for (Int y = 0; y < extents.y; ++y) {
        for (Int x = 0; x < extents.x; ++x) {
          for (Int c = 0; c < extents.c; ++c) {
            visit(Place{n, c, z, y, x});
          }
        }
      }
    }
  }
}

/// Where the tap with this kernel index lies, if it is real.
inline std::optional<Place> real_tap(const Problem& pooling, const Place& window, Int index) {
  Place at = window;
  const auto move = [&](const Axis& a, Int& position) {
    position = position * a.stride - a.pad_begin + index % a.kernel * a.dilation;
    index /= a.kernel;
    return position >= 0 && position < a.input;
  };
  const bool real = move(pooling.width, at.x) && move(pooling.height, at.y) &&
                    move(pooling.depth, at.z) && index == 0;
  return real ? std::optional(at) : std::nullopt;
}

/// The index, of the problem's kind, of a window's real tap.
inline std::uint32_t index_of(const Problem& p, const Place& window, Place tap) {
  if (p.indices == POOLCHECK_FLAT_INDICES) {
    tap.n = 0;
    return offset(tap, dense_strides(input_extents(p), p.layout));
  }
  const auto along = [](const Axis& a, Int o, Int position) {
    return (position + a.pad_begin - o * a.stride) / a.dilation;
  };
  const Int row =
      along(p.depth, window.z, tap.z) * p.height.kernel + along(p.height, window.y, tap.y);
  return row * p.width.kernel + along(p.width, window.x, tap.x);
}

/// Turns an exception into a step's message.
template <class Action>
const char* guarded(Action action) {
  static std::string message;
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

/// Whether to keep a peer from AVX-512, so that its vectors are as wide as ours.
inline bool held_to_avx2() {
#ifdef __x86_64__
  const char* setting = std::getenv("NEONPOOL_PEERS_AVX2");
  return setting != nullptr && *setting != '\0';
#else
  return false;
#endif
}

/// Results name such a peer apart.
inline std::string with_limit(const std::string& version) {
  return held_to_avx2() ? version + " held to AVX2" : version;
}

/// What is excused in any peer that keeps to no exact rule. docs/peer-faults.md gives the rule.
inline constexpr poolcheck_conventions kExcused{.nan_unspecified = true,
                                                .signed_zero_unspecified = true,
                                                .any_tie_winner = true,
                                                .code_slack = 0.5};

/// In its place, for a max that is the plain loop: `x > best ? x : best`, from the lowest float.
inline constexpr poolcheck_conventions kPlainMaxLoop{.nan_rule = POOLCHECK_NAN_SKIPPED,
                                                     .zero_rule = POOLCHECK_FIRST_ZERO_WINS,
                                                     .starts_from_lowest = true};

/// For a kernel that adds in FP16, whose rounding is 2^13 times that of FP32.
constexpr poolcheck_conventions summing_in_f16(poolcheck_conventions conventions) {
  conventions.error_scale = 8192;
  return conventions;
}

/// An operator's problems are split by its static `vectorized(problem)`, so that a report can tell
/// the peer's tuned code from its scalar loops.
template <class Operator, bool kVectorized>
struct Path : Operator {
  using Operator::Operator;

  static bool supports(const Problem& p) {
    return Operator::supports(p) && Operator::vectorized(p) == kVectorized;
  }
};

template <class Operator>
using Vectorized = Path<Operator, true>;

template <class Operator>
using Fallback = Path<Operator, false>;

/// A kernel from a class with a static `supports(problem)`, a constructor from the problem and the
/// thread count, `stage(tensors)`, `run()` and, if it needs one, `collect(tensors)`.
template <class Operator>
poolcheck_kernel kernel_from(const char* name, const poolcheck_conventions& conventions) {
  poolcheck_kernel kernel{
      .name = name, .conventions = conventions, .extensions = POOLCHECK_TAKES_FP16_SUMS};
  kernel.supports = [](const Problem* p) { return Operator::supports(*p); };
  kernel.prepare = [](const Problem* p, std::int32_t threads, void** state) {
    return guarded([&] { *state = new Operator(*p, threads); });
  };
  kernel.destroy = [](void* state) { delete static_cast<Operator*>(state); };
  kernel.stage = [](const Problem*, const Tensors* tensors, void* state) {
    return guarded([&] { static_cast<Operator*>(state)->stage(*tensors); });
  };
  kernel.run = [](const Problem*, const Tensors*, void* state) {
    return guarded([&] { static_cast<Operator*>(state)->run(); });
  };
  if constexpr (requires { &Operator::collect; }) {
    kernel.collect = [](const Problem*, const Tensors* tensors, void* state) {
      return guarded([&] { static_cast<Operator*>(state)->collect(*tensors); });
    };
  }
  return kernel;
}

}  // namespace peers
