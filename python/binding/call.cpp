#include "python/binding/call.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string>

#include "neonpool/plan.h"
#include "python/binding/array.h"

namespace neonpool::python {
namespace {

using nb::dlpack::dtype_code;

constexpr Dtype dtype_of(Type type) {
  const auto with = [&](dtype_code code) {
    return Dtype{.code = static_cast<std::uint8_t>(code),
                 .bits = static_cast<std::uint8_t>(8 * element_size(type)),
                 .lanes = 1};
  };
  switch (type) {
    case Type::f32:
    case Type::f16: return with(dtype_code::Float);
    case Type::bf16: return with(dtype_code::Bfloat);
    case Type::u8: return with(dtype_code::UInt);
    case Type::s8:
    case Type::s16: return with(dtype_code::Int);
  }
  return {};
}

Type type_of(Dtype dtype) {
  const auto after = [](Type type) { return static_cast<Type>(static_cast<int>(type) + 1); };
  for (Type type{}; element_size(type) != 0; type = after(type)) {
    if (dtype_of(type) == dtype) return type;
  }
  std::string known;
  for (Type type{}; element_size(type) != 0; type = after(type)) {
    known += (known.empty() ? "" : ", ") + text_of(dtype_of(type));
  }
  nb::raise_type_error("x: its elements are %s, but must be one of %s", text_of(dtype).c_str(),
                       known.c_str());
}

[[noreturn]] void refuse(const std::string& message) { throw nb::value_error(message.c_str()); }

void require(const Status& status) {
  if (!status) refuse(std::string(status.message()));
}

bool is_packed(Layout layout) { return channel_block(layout) > 1; }

/// From the order of an array's axes to that of a description: N, C or its blocks, and the rest.
Dims in_description_order(Layout layout, Dims dims) {
  if (layout == Layout::nhwc) std::rotate(dims.begin() + 1, dims.end() - 1, dims.end());
  if (is_packed(layout)) dims.pop_back();
  return dims;
}

Dims array_shape(Layout layout, Dims shape) {
  if (layout == Layout::nhwc) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  if (is_packed(layout)) {
    shape[1] = (shape[1] - 1) / channel_block(layout) + 1;
    shape.push_back(channel_block(layout));
  }
  return shape;
}

template <class Element>
std::span<Element> elements(const Array& array) {
  return {reinterpret_cast<Element*>(array.data), array.size()};
}

class Call {
 public:
  explicit Call(Arguments arguments) : a_(std::move(arguments)), d_(a_.description) {}

  nb::object run() {
    take_input();
    if (d_.op == Op::unpool) {
      choose_unpooled_shape();
      take_input_indices();
    }
    if (a_.out.is_valid()) take_output();
    const Result<Plan> plan = Plan::create(d_);
    require(plan.status());

    const Dims shape = array_shape(d_.layout, plan->output_shape());
    if (!a_.out.is_valid()) output_ = new_array(input_.dtype, shape);
    const bool writes_indices = d_.op != Op::unpool && d_.indices != Indices::none;
    if (writes_indices) indices_ = new_array(nb::dtype<std::uint32_t>(), shape);
    execute(*plan);

    nb::object output = a_.out.is_valid() ? nb::borrow(a_.out) : give(std::move(output_));
    if (!writes_indices) return output;
    return nb::make_tuple(output, give(a_.foreign ? foreign_indices() : std::move(indices_)));
  }

 private:
  int lane_axes() const { return is_packed(d_.layout) ? 1 : 0; }
  int last_axis() const { return rank_ + 1 + lane_axes(); }

  /// Whether the kernels can take it as it lies. A packed layout has no gaps between pixels.
  bool fits(const Array& array) const {
    if (!array.is_view()) return false;
    return !is_packed(d_.layout) || array.size() == 0 ||
           array.strides[last_axis() - 1] == channel_block(d_.layout);
  }

  /// N, C and the spatial extents, from the shape of an array with a batch.
  Dims described(const char* name, const Dims& given) const {
    Dims shape = in_description_order(d_.layout, given);
    const std::int64_t block = channel_block(d_.layout);
    if (is_packed(d_.layout) && given.back() != block) {
      refuse(name + (": the last axis of " + text_of(as_given(given))) + " must hold a block's " +
             std::to_string(block) + " lanes");
    }
    std::int64_t lanes = 0;
    if (__builtin_mul_overflow(shape[1], block, &lanes))
      refuse(name + std::string(": it overflows"));
    shape[1] = a_.channels.value_or(lanes);
    if (a_.channels && (shape[1] < 1 || shape[1] > lanes || shape[1] <= lanes - block)) {
      refuse("channels: " + std::to_string(shape[1]) + " does not fit " + name + ", of shape " +
             text_of(as_given(given)));
    }
    return shape;
  }

  void take_input() {
    input_ = borrow_array("x", a_.x);
    d_.type = type_of(input_.dtype);
    given_shape_ = input_.shape;
    count_axes();
    if (!batched_) input_.add_first_axis();
    d_.shape = described("x", input_.shape);
    if (!fits(input_) && !take_as_channels_last()) input_ = dense_copy(input_);
    d_.input_strides = strides_of(input_);
  }

  void count_axes() {
    const int axes = static_cast<int>(given_shape_.size());
    const int unpooled_axes = static_cast<int>(a_.output_shape.size());
    if (a_.rank == 0 && unpooled_axes == axes - lane_axes() - 1)
      a_.rank = std::min(unpooled_axes, 3);
    rank_ = a_.rank > 0 ? a_.rank : std::clamp(axes - lane_axes() - 2, 1, 3);
    batched_ = axes == last_axis() + 1;
    if (!batched_ && axes != last_axis()) {
      refuse("x: its shape " + text_of(given_shape_) + " must have channels, " +
             (a_.rank > 0 ? std::to_string(rank_) : "1 to 3") + " spatial axes" +
             (is_packed(d_.layout) ? ", a block's lanes" : "") + " and perhaps a batch");
    }
    for (const auto list : a_.scalars) (d_.*list).assign(rank_, std::int64_t{(d_.*list)[0]});
  }

  /// PyTorch's `channels_last` has the axes of `nchw` and the memory of `nhwc`. Flat indices would
  /// tell the two apart.
  bool take_as_channels_last() {
    const bool flat = d_.indices == Indices::flat && !a_.foreign;
    if (d_.layout != Layout::nchw || d_.op == Op::unpool || flat || a_.out.is_valid()) return false;
    Array moved = input_;
    moved.move_axis(1, last_axis());
    if (!moved.is_view()) return false;
    input_ = std::move(moved);
    d_.layout = Layout::nhwc;
    return channels_last_ = true;
  }

  Dims strides_of(const Array& array) const {
    return array.is_dense() ? Dims{} : in_description_order(d_.layout, array.strides);
  }

  Dims as_given(Dims shape) const {
    if (!batched_) shape.erase(shape.begin());
    return shape;
  }

  void choose_unpooled_shape() {
    Dims given = a_.output_shape;
    if (given.empty()) given = smallest_unpooled_extents();
    if (std::ssize(given) == rank_) {
      d_.output_shape = d_.shape;
      std::ranges::copy(given, d_.output_shape.begin() + 2);
    } else if (given.size() == given_shape_.size()) {
      if (!batched_) given.insert(given.begin(), 1);
      d_.output_shape = described("output_shape", given);
    } else {
      refuse("output_shape: " + text_of(given) + " must have all the axes of x, or its " +
             std::to_string(rank_) + " spatial ones");
    }
  }

  /// Those that the windows cover exactly.
  Dims smallest_unpooled_extents() const {
    if (d_.kernel.empty() || d_.auto_pad != AutoPad::none) {
      refuse("output_shape: missing, and no kernel with explicit padding tells it");
    }
    Dims extents;
    for (int axis = 0; axis < rank_; ++axis) {
      // In doubles, which cannot overflow. The library checks the lists afterwards.
      const auto entry = [&](const Dims& list, double absent) {
        return axis < std::ssize(list) ? static_cast<double>(list[axis]) : absent;
      };
      const double kernel = entry(d_.kernel, 1), windows = static_cast<double>(d_.shape[2 + axis]);
      const double extent = (windows - 1) * entry(d_.stride, kernel) +
                            (kernel - 1) * entry(d_.dilation, 1) + 1 - entry(d_.pad_begin, 0) -
                            entry(d_.pad_end, 0);
      extents.push_back(static_cast<std::int64_t>(std::clamp(extent, 1.0, 0x1p62)));
    }
    return extents;
  }

  /// Another array of the call, which must have this type and, as the caller sees it, this shape.
  Array take(const char* name, nb::handle object, Access access, Dtype dtype, const Dims& shape) {
    Array array = borrow_array(name, object, access);
    if (array.dtype != dtype) {
      const bool may_be_foreign =
          access == Access::read && array.dtype == nb::dtype<std::int64_t>();
      nb::raise_type_error("%s: its elements are %s, but must be %s%s", name,
                           text_of(array.dtype).c_str(), text_of(dtype).c_str(),
                           may_be_foreign ? "; for PyTorch's, add indices=\"pytorch\"" : "");
    }
    if (array.shape != shape) {
      refuse(name + (": its shape is " + text_of(array.shape)) + ", but must be " + text_of(shape));
    }
    if (!batched_) array.add_first_axis();
    return array;
  }

  void take_input_indices() {
    indices_ =
        take("input_indices", a_.input_indices, Access::read,
             a_.foreign ? nb::dtype<std::int64_t>() : nb::dtype<std::uint32_t>(), given_shape_);
    if (!(a_.foreign ? indices_.is_dense() : fits(indices_))) indices_ = dense_copy(indices_);
    if (a_.foreign) indices_ = flat_indices();
    d_.index_strides = strides_of(indices_);
  }

  void take_output() {
    const Result<Dims> shape = output_shape(d_);
    require(shape.status());
    output_ =
        take("out", a_.out, Access::write, input_.dtype, as_given(array_shape(d_.layout, *shape)));
    if (!fits(output_)) refuse("out: its axes must be in memory order, and the last contiguous");
    if (output_.overlaps(input_)) refuse("out: it overlaps x");
    if (d_.op == Op::unpool && output_.overlaps(indices_)) refuse("out: it overlaps input_indices");
    d_.output_strides = strides_of(output_);
  }

  void execute(const Plan& plan) {
    const Tensors tensors{.input = input_.data,
                          .output = output_.data,
                          .output_indices = elements<std::uint32_t>(indices_).data(),
                          .input_indices = elements<std::uint32_t>(indices_).data()};
    const int threads = std::min(a_.threads, plan.useful_threads());
    const std::size_t bytes = plan.workspace_size(threads);
    const auto workspace = std::make_unique_for_overwrite<std::byte[]>(bytes);
    const nb::gil_scoped_release released;
    require(plan.run_parallel(tensors, threads, {workspace.get(), bytes}));
  }

  Array foreign_indices() const {
    Array foreign = new_array(nb::dtype<std::int64_t>(), indices_.shape);
    const nb::gil_scoped_release released;
    require(flat_to_foreign(d_, *a_.foreign, elements<std::uint32_t>(indices_),
                            elements<std::int64_t>(foreign)));
    return foreign;
  }

  Array flat_indices() const {
    require(output_shape(d_).status());
    // Any pooling between the two shapes will do.
    const Description pooling{.layout = d_.layout,
                              .shape = d_.output_shape,
                              .adaptive = Dims(d_.shape.begin() + 2, d_.shape.end())};
    Array flat = new_array(nb::dtype<std::uint32_t>(), indices_.shape);
    const nb::gil_scoped_release released;
    require(foreign_to_flat(pooling, *a_.foreign, elements<std::int64_t>(indices_),
                            elements<std::uint32_t>(flat)));
    return flat;
  }

  /// A result, with the axes and the library of `x`.
  nb::object give(Array array) const {
    if (channels_last_) array.move_axis(last_axis(), 1);
    if (!batched_) array.drop_first_axis();
    return to_python(array, a_.x);
  }

  Arguments a_;
  Description& d_;
  Dims given_shape_;
  int rank_ = 0;
  bool batched_ = true, channels_last_ = false;
  /// All with a batch, and in memory order.
  Array input_, output_, indices_;
};

}  // namespace

nb::object call(Arguments arguments) { return Call(std::move(arguments)).run(); }

}  // namespace neonpool::python
