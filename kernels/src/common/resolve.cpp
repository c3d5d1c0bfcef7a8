// Validation: turns a description into a problem, or names the field and the value at fault.
#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <utility>
#include <variant>

#include "kernels/src/common/names.h"
#include "kernels/src/common/operations.h"
#include "kernels/src/common/problem.h"
#include "kernels/src/common/scaling.h"
#include "kernels/src/common/wide.h"

namespace neonpool::detail {
namespace {

/// Sizes stay below this, so that the sum of any two fits an Int.
constexpr Int kLargest = (Int{1} << 62) - 1;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// A piece of a message.
using Part = std::variant<const char*, const Dims*, Int, float>;

std::ostream& operator<<(std::ostream& out, const Dims* dims) {
  out << '[';
  for (std::size_t i = 0; i < dims->size(); ++i) out << (i > 0 ? ", " : "") << (*dims)[i];
  return out << ']';
}

[[gnu::cold, gnu::noinline]] Status invalid(std::initializer_list<Part> parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(std::numeric_limits<float>::max_digits10);
  for (const Part& part : parts) std::visit([&](auto value) { text << value; }, part);
  return {StatusCode::invalid_description, text.str()};
}

Part part(const Dims& dims) { return &dims; }
Part part(const char* text) { return text; }
Part part(float number) { return number; }
Part part(std::integral auto number) { return static_cast<Int>(number); }

template <class... Parts>
[[gnu::always_inline]] inline Status invalid(const Parts&... parts) {
  return invalid({part(parts)...});
}

/// The product of the numbers from `first` on, or something above kLargest.
Int volume(const Dims& dims, std::size_t first) {
  Int product = 1;
  for (std::size_t i = first; i < dims.size(); ++i) {
    product = saturated_product(product, std::max<Int>(dims[i], 1));
  }
  return product;
}

/// Of a float type.
float lowest_finite(const TypeTraits& traits) {
  const int highest_exponent = (1 << (traits.exponent_bits - 1)) - 1;
  return -std::ldexp(2 - std::ldexp(1.0F, -traits.fraction_bits), highest_exponent);
}

struct NamedList {
  const char* name;
  const Dims& values;
};

/// Each step checks one group of fields, and fills in its share of the problem.
class Resolver {
 public:
  explicit Resolver(const Description& description)
      : d_(description), op_(op_traits(d_.op)), type_(type_traits(d_.type)) {}

  Result<Problem> resolve() {
    for (const auto step :
         {&Resolver::kinds, &Resolver::shapes, &Resolver::lists, &Resolver::conflicts,
          &Resolver::axes, &Resolver::indices, &Resolver::views, &Resolver::quantization,
          &Resolver::division, &Resolver::clamp}) {
      if (Status status = (this->*step)(); !status) return status;
    }
    // With one channel and no gaps between pixels, the layouts are the same.
    if (p_.channels == 1 && p_.input.spatial[2] == 1 && p_.output.spatial[2] == 1 &&
        p_.index.spatial[2] == 1) {
      p_.layout = Layout::nchw;
    }
    return p_;
  }

 private:
  bool unpooling() const { return d_.op == Op::unpool; }
  Int block() const { return channel_block(d_.layout); }
  /// The elements of a shape from axis `first` on, filler counted.
  Int stored(const Dims& shape, int first) const {
    const Int items = first == 0 ? std::max<Int>(shape[0], 1) : 1;
    const Int blocks = saturated_product(items, ceil_div(shape[1], block()));
    return saturated_product(saturated_product(blocks, block()), volume(shape, 2));
  }
  bool has_windows() const { return !unpooling() || d_.indices == Indices::kernel; }
  NamedList pooled_shape() const {
    return unpooling() ? NamedList{"output_shape", d_.output_shape} : NamedList{"shape", d_.shape};
  }
  /// The field that stands in for a kernel, or null.
  const char* kernelless_mode() const {
    if (d_.global) return "global";
    return d_.adaptive.empty() ? nullptr : "adaptive";
  }

  template <class Enum>
  static Status known(const char* name, Enum value, bool is_known) {
    return is_known ? Status{} : invalid(name, ": unknown value ", static_cast<int>(value));
  }

  Status kinds() {
    for (const Status& status :
         {known("op", d_.op, op_.name != nullptr), known("type", d_.type, type_.size != 0),
          known("layout", d_.layout, name_of(d_.layout) != nullptr),
          known("indices", d_.indices, name_of(d_.indices) != nullptr),
          known("ties", d_.ties, name_of(d_.ties) != nullptr),
          known("auto_pad", d_.auto_pad, name_of(d_.auto_pad) != nullptr)}) {
      if (!status) return status;
    }
    p_.op = d_.op;
    p_.type = d_.type;
    p_.element_bytes = static_cast<Int>(type_.size);
    p_.quantized = type_.quantized;
    p_.layout = d_.layout;
    p_.indices = d_.indices;
    if (unpooling() && d_.indices == Indices::none) {
      return invalid("indices: unpool needs flat or kernel, not none");
    }
    if (!op_.has_indices && d_.indices != Indices::none) {
      return invalid("indices: ", name_of(d_.indices), " conflicts with op ", op_.name);
    }
    return {};
  }

  Status shape(const NamedList& field) const {
    const auto& [name, dims] = field;
    if (dims.size() < 3 || dims.size() > 5) {
      return invalid(name, ": ", dims, " must hold N, C and one to three spatial extents");
    }
    if (dims[0] < 0 || *std::min_element(dims.begin() + 1, dims.end()) < 1) {
      return invalid(name, ": ", dims, " needs N of at least 0 and other extents of at least 1");
    }
    if (stored(dims, 0) > kLargest / 4) return invalid(name, ": the size of ", dims, " overflows");
    return {};
  }

  Status shapes() {
    if (Status status = shape({"shape", d_.shape}); !status) return status;
    p_.batch = d_.shape[0];
    p_.channels = d_.shape[1];
    p_.rank = static_cast<int>(d_.shape.size()) - 2;
    const Dims& given = d_.output_shape;
    if (!unpooling()) {
      return given.empty() ? Status{} : invalid("output_shape: ", given, " is for unpool only");
    }
    if (Status status = shape(pooled_shape()); !status) return status;
    if (given.size() != d_.shape.size() || given[0] != p_.batch || given[1] != p_.channels) {
      return invalid("output_shape: ", given, " must have the N, C and axes of shape ", d_.shape);
    }
    return {};
  }

  std::array<NamedList, 6> geometry() const {
    return {{{"pad_begin", d_.pad_begin},
             {"pad_end", d_.pad_end},
             {"kernel", d_.kernel},
             {"stride", d_.stride},
             {"dilation", d_.dilation},
             {"adaptive", d_.adaptive}}};
  }
  bool is_padding(const Dims& values) const {
    return &values == &d_.pad_begin || &values == &d_.pad_end;
  }

  Status lists() {
    for (const auto& [name, values] : geometry()) {
      if (values.empty()) continue;
      if (std::ssize(values) != p_.rank) {
        return invalid(name, ": ", values, " must hold one number for each of the ", p_.rank,
                       " spatial axes");
      }
      const int least = is_padding(values) ? 0 : 1;
      if (std::ranges::min(values) < least) {
        return invalid(name, ": ", values, " must hold numbers of at least ", least);
      }
      if (std::ranges::max(values) > kLargest) return invalid(name, ": ", values, " overflows");
    }
    if (volume(d_.kernel, 0) > kLargest) {
      return invalid("kernel: the size of ", d_.kernel, " overflows");
    }
    return {};
  }

  Status conflicts() {
    const bool same = d_.auto_pad != AutoPad::none;
    const char* same_name = name_of(d_.auto_pad);
    const char* whole = kernelless_mode();
    for (const auto& [name, values] : geometry()) {
      if (values.empty()) continue;
      if (d_.global || (whole != nullptr && &values != &d_.adaptive)) {
        return invalid(name, ": ", values, " conflicts with ", whole);
      }
      if (same && is_padding(values)) {
        return invalid(name, ": ", values, " conflicts with auto_pad ", same_name);
      }
    }
    if (same && whole != nullptr) {
      return invalid("auto_pad: ", same_name, " conflicts with ", whole);
    }
    if (d_.ceil_mode && (same || whole != nullptr)) {
      return invalid("ceil_mode: true conflicts with ", same ? "auto_pad" : whole);
    }
    if (whole == nullptr && d_.kernel.empty() && has_windows()) {
      return invalid("kernel: missing; give one, or global or adaptive");
    }
    if (!d_.adaptive.empty() && d_.indices == Indices::kernel) {
      return invalid("indices: kernel conflicts with adaptive ", d_.adaptive);
    }
    return {};
  }

  Status sliding(Axis& axis, int i) const {
    const auto entry = [i](const Dims& list, Int absent) {
      return list.empty() ? absent : list[i];
    };
    axis.kernel = entry(d_.kernel, axis.extent);
    axis.stride = entry(d_.stride, axis.kernel);
    axis.dilation = entry(d_.dilation, 1);
    axis.pad_begin = entry(d_.pad_begin, 0);
    axis.pad_end = entry(d_.pad_end, 0);
    if (saturated_product(axis.kernel - 1, axis.dilation) >= kLargest / 2) {
      return invalid("kernel: ", d_.kernel, " with dilation ", axis.dilation, " overflows");
    }
    const Int reach = axis.reach();
    if (d_.auto_pad != AutoPad::none) {
      const Int last_start = (axis.extent - 1) / axis.stride * axis.stride;
      const Int total = std::max<Int>(0, last_start + reach - axis.extent);
      axis.pad_begin = d_.auto_pad == AutoPad::same_upper ? total / 2 : total - total / 2;
      axis.pad_end = total - axis.pad_begin;
    }
    if (axis.pad_begin + axis.pad_end > kLargest - axis.extent) {
      return invalid("pad_begin: ", d_.pad_begin, " with pad_end ", d_.pad_end, " overflows");
    }
    const Int span = axis.extent + axis.pad_begin + axis.pad_end - reach;
    axis.out = span >= 0 ? span / axis.stride + 1 : 0;
    if (d_.ceil_mode && span > -axis.stride && span % axis.stride != 0 &&
        axis.out * axis.stride - axis.pad_begin < axis.extent) {
      ++axis.out;
    }
    if (axis.out < 1) {
      return invalid("kernel: ", d_.kernel, " leaves no output: on spatial axis ", i, " it spans ",
                     reach, " and the padded input ", span + reach);
    }
    if (axis.exclude_padding && axis.has_empty_window()) {
      return invalid("exclude_padding: true gives a divisor of 0: on spatial axis ", i,
                     " a window has no real tap");
    }
    return {};
  }

  /// Adaptive windows that tile the axis, or that all overlap by one position, are plain ones, and
  /// take the same fast kernels.
  static void adaptive(Axis& axis, Int out) {
    const Int whole = axis.extent / out, rest = axis.extent % out;
    axis.out = out;
    axis.adaptive = rest > 1 || whole == 0;
    axis.stride = axis.adaptive ? 1 : whole;
    axis.kernel = axis.adaptive ? std::min(axis.extent, whole + 2) : whole + rest;
    if (axis.adaptive) choose_period(axis);
  }

  /// Windows form a run for each output of a period, and two more for each unit of its drift.
  /// Euclid's algorithm lists the periods that drift less than any shorter one. The best leaves
  /// about three times the square root of `out` runs at most.
  static void choose_period(Axis& axis) {
    Int period = 1, drift = axis.extent % axis.out;
    axis.drift = drift;
    for (Int last_period = 0, last_drift = -axis.out; drift != 0;) {
      const Int times = std::abs(last_drift / drift);
      period = std::exchange(last_period, period) + times * period;
      drift = std::exchange(last_drift, drift) + times * drift;
      if ((period - axis.period) / 2 >= std::abs(axis.drift) - std::abs(drift)) continue;
      axis.period = period;
      axis.drift = drift;
    }
    axis.advance =
        divide_product(axis.period, axis.extent, 0, axis.out).quotient + (axis.drift < 0 ? 1 : 0);
  }

  Status axes() {
    Dims pooled = d_.shape;
    for (int i = 0; i < p_.rank; ++i) {
      Axis& axis = p_.axes[3 - p_.rank + i];
      axis.extent = pooled_shape().values[2 + i];
      axis.exclude_padding = d_.exclude_padding && op_.divides && !d_.divisor;
      if (!has_windows()) {
        axis.out = d_.shape[2 + i];
      } else if (!d_.adaptive.empty()) {
        adaptive(axis, d_.adaptive[i]);
      } else if (Status status = sliding(axis, i); !status) {
        return status;
      }
      pooled[2 + i] = axis.out;
    }
    if (unpooling() && pooled != d_.shape) {
      return invalid("output_shape: ", d_.output_shape, " pools to ", pooled, ", not to shape ",
                     d_.shape);
    }
    if (stored(pooled, 0) > kLargest / 4) {
      return invalid(d_.adaptive.empty() ? "pad_begin and pad_end" : "adaptive",
                     ": the size of the output ", pooled, " overflows");
    }
    return {};
  }

  Status indices() {
    const auto [name, dims] = pooled_shape();
    if (d_.indices == Indices::flat && stored(dims, 1) >= kNoIndex) {
      return invalid(name, ": an item of ", dims, " has too many elements for flat indices");
    }
    const NamedList window = d_.global ? pooled_shape() : NamedList{"kernel", d_.kernel};
    if (d_.indices == Indices::kernel && volume(window.values, d_.global ? 2 : 0) > kNoIndex) {
      return invalid(window.name, ": ", window.values, " has too many taps for kernel indices");
    }
    return {};
  }

  /// The place in a shape of the axis that is `step` places out from the innermost in memory.
  int axis_from_innermost(int step) const {
    const int last = p_.rank + 1;
    if (d_.layout != Layout::nhwc) return last - step;
    if (step == 0) return 1;
    return step == last ? 0 : last + 1 - step;
  }

  Int& stride_of(Strides& strides, int axis) const {
    if (axis == 0) return strides.n;
    return axis == 1 ? strides.c : strides.spatial[axis + 1 - p_.rank];
  }

  Status view(const NamedList& field, const Dims& shape, Strides& strides) const {
    const auto& [name, given] = field;
    if (!given.empty() && given.size() != shape.size()) {
      return invalid(name, ": ", given, " must hold one number for each axis of ", shape);
    }
    const int last = p_.rank + 1;
    Int least = block();
    for (int step = 0; step <= last; ++step) {  // From the innermost axis outwards.
      const int axis = axis_from_innermost(step);
      const Int stride = given.empty() ? least : given[axis];
      if (step == 0 && stride != block()) {
        return invalid(name, ": ", given, " must have ", block(),
                       " for the layout's innermost axis");
      }
      if (stride < least) {
        return invalid(name, ": ", given, " makes elements of ", shape, " overlap");
      }
      stride_of(strides, axis) = stride;
      least = saturated_product(
          stride, axis == 1 ? ceil_div(shape[1], block()) : std::max<Int>(shape[axis], 1));
      if (least > kLargest / 4) return invalid(name, ": ", given, " overflows");
    }
    // The leading axes that the description lacks are dense.
    for (int i = 2 - p_.rank; i >= 0; --i) {
      strides.spatial[i] = strides.spatial[i + 1] * (i == 2 - p_.rank ? shape[2] : 1);
    }
    return {};
  }

  Status views() {
    const Dims output = output_shape(p_);
    if (Status s = view({"shape", {}}, pooled_shape().values, p_.flat); !s) return s;
    if (Status s = view({"input_strides", d_.input_strides}, d_.shape, p_.input); !s) return s;
    if (Status s = view({"output_strides", d_.output_strides}, output, p_.output); !s) return s;
    return view({"index_strides", d_.index_strides}, unpooling() ? d_.shape : output, p_.index);
  }

  Status affine(const char* name, const Quantization& quant) const {
    if (!std::isfinite(quant.scale) || quant.scale <= 0) {
      return invalid(name, ".scale: ", quant.scale, " must be finite and above 0");
    }

    if (quant.zero_point < type_.lowest_code || quant.zero_point > type_.highest_code) {
      return invalid(name, ".zero_point: ", quant.zero_point, " is outside [", type_.lowest_code,
                     ", ", type_.highest_code, "]");
    }
    return {};
  }

  Status quantization() {
    if (!type_.quantized) return {};
    p_.input_quant = d_.input_quant;
    p_.output_quant = d_.output_quant.value_or(d_.input_quant);
    if (Status status = affine("input_quant", p_.input_quant); !status) return status;
    if (Status status = affine("output_quant", p_.output_quant); !status) return status;
    if (unpooling() && p_.output_quant != p_.input_quant) {
      return invalid("output_quant: scale ", p_.output_quant.scale, " and zero_point ",
                     p_.output_quant.zero_point, " must equal input_quant for unpool");
    }
    return {};
  }

  Status division() {
    if (d_.divisor && !op_.divides) {
      return invalid("divisor: ", *d_.divisor, " conflicts with op ", op_.name);
    }
    if (d_.divisor && (*d_.divisor < 1 || *d_.divisor > INT32_MAX)) {
      return invalid("divisor: ", *d_.divisor, " is outside [1, ", INT32_MAX, "]");
    }
    p_.divisor = d_.divisor.value_or(0);
    if (d_.op != Op::avg) return {};
    p_.fp16_sums = !d_.fp_mixed_precision && d_.type == Type::f16 && p_.divisor <= kHalfDivisor;
    // Between different scales near ties are free, and so the rule is.
    p_.ties_away =
        d_.ties == Ties::away && type_.quantized && p_.input_quant.scale == p_.output_quant.scale;
    p_.needs_totals = needs_totals(p_);
    return {};
  }

  Status limit(const char* name, const std::optional<float>& given, float& limit) const {
    if (!given) return {};
    const float value = *given;
    if (unpooling()) return invalid(name, ": ", value, " conflicts with op unpool");
    if (std::isnan(value)) return invalid(name, ": nan is no limit");
    if (type_.quantized && (value != std::floor(value) || value < bottom() || value > top())) {
      return invalid(name, ": ", value, " is not a code in [", bottom(), ", ", top(), "]");
    }
    limit = value_of(d_.type, bits_of(d_.type, value));
    return {};
  }

  /// The limits that clamp nothing.
  float bottom() const {
    return type_.quantized ? static_cast<float>(type_.lowest_code) : -kInfinity;
  }
  float top() const { return type_.quantized ? static_cast<float>(type_.highest_code) : kInfinity; }

  Status clamp() {
    p_.low = bottom();
    p_.high = top();
    if (Status status = limit("output_min", d_.output_min, p_.low); !status) return status;
    if (Status status = limit("output_max", d_.output_max, p_.high); !status) return status;
    if (p_.low > p_.high || (!std::signbit(p_.low) && std::signbit(p_.high))) {
      return invalid("output_min: ", p_.low, " is above output_max ", p_.high);
    }
    if (d_.op == Op::max && !d_.use_inf_as_limit && p_.low == -kInfinity) {
      p_.low = std::min(lowest_finite(type_), p_.high);
    }
    p_.clamped = p_.low != bottom() || p_.high != top();
    return {};
  }

  const Description& d_;
  OpTraits op_;
  TypeTraits type_;
  Problem p_;
};

}  // namespace

Result<Problem> resolve(const Description& description) { return Resolver(description).resolve(); }

Dims output_shape(const Problem& problem) {
  Dims shape{problem.batch, problem.channels};
  for (int i = 3 - problem.rank; i < 3; ++i) {
    shape.push_back(problem.op == Op::unpool ? problem.axes[i].extent : problem.axes[i].out);
  }
  return shape;
}

}  // namespace neonpool::detail
