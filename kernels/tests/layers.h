// Small layers that reach every kernel, and tensors for them.
#pragma once

#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "neonpool/neonpool.h"

namespace neonpool {

using Bytes = std::vector<std::byte>;

inline std::size_t count(const Dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

inline Description unpooling_of(const Description& pooling) {
  Description d = pooling;
  d.op = Op::unpool;
  d.shape = *output_shape(pooling);
  d.output_shape = pooling.shape;
  return d;
}

/// Between them these reach every kernel, in one layout or the other.
inline const Description kGeometries[] = {
    {.shape = {1, 67, 7, 9}, .kernel = {3, 3}, .stride = {1, 1}, .pad_begin = {1, 1}},
    {.shape = {2, 3, 7, 141}, .kernel = {3, 3}, .stride = {2, 2}, .pad_begin = {1, 1}},
    {.shape = {1, 2, 5, 300}, .kernel = {3, 3}, .stride = {1, 1}, .pad_begin = {1, 1}},
    {.shape = {1, 2, 5, 70},
     .kernel = {3, 3},
     .stride = {1, 1},
     .pad_begin = {1, 1},
     .pad_end = {1, 1}},
    {.shape = {1, 33, 4, 66}, .kernel = {2, 2}},
    {.shape = {1, 35, 9, 19}, .kernel = {6, 6}, .stride = {1, 1}, .pad_end = {3, 2}},
    {.shape = {1, 33, 8, 14}, .kernel = {5, 5}, .stride = {3, 3}, .pad_begin = {1, 1}},
    {.shape = {1, 32, 4, 2}, .kernel = {2, 2}},
    {.shape = {1, 33, 11, 7}, .adaptive = {4, 3}},
    {.shape = {1, 33, 9, 4}, .kernel = {2, 2}, .dilation = {3, 1}, .pad_begin = {5, 0}},
    {.shape = {1, 33, 5, 4, 3}, .kernel = {2, 2, 2}, .stride = {1, 1, 1}, .pad_begin = {1, 0, 0}},
    {.shape = {1, 33, 5, 6}, .kernel = {2, 2}, .stride = {1, 1}},
    {.shape = {5, 3, 4, 6}, .kernel = {3, 2}, .stride = {1, 2}},
    {.shape = {1, 2, 3, 400}, .kernel = {1, 41}, .stride = {1, 1}, .pad_begin = {0, 20}},
    {.shape = {1, 70, 6, 7}, .global = true},
    {.shape = {1, 2, 16, 17}, .global = true},
};

inline std::vector<Description> layers() {
  std::vector<Description> all;
  for (Description d : kGeometries) {
    for (const Type type : {Type::f32, Type::f16, Type::u8}) {
      for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
        d.type = type;
        d.layout = layout;
        Description average = d, indexed = d;
        average.op = Op::avg;
        indexed.indices = Indices::flat;
        all.insert(all.end(), {d, average, indexed});
        if (type == Type::f16) all.emplace_back(d).type = Type::bf16;
        if (d.kernel != Dims{2, 2} || !d.pad_begin.empty()) continue;
        all.emplace_back(unpooling_of(d)).indices = Indices::kernel;
      }
    }
  }
  return all;
}

/// The tensors of one layer. Its values have so few bits that their sums are exact in any order.
struct Buffers {
  Bytes input, output;
  std::vector<std::uint32_t> input_indices, output_indices;

  explicit Buffers(const Description& d)
      : input(count(d.shape) * element_size(d.type)),
        output(count(*output_shape(d)) * element_size(d.type), std::byte{0xAA}),
        input_indices(count(d.shape)),
        output_indices(count(*output_shape(d))) {
    const TypeTraits traits = type_traits(d.type);
    std::minstd_rand random(1);
    for (std::size_t i = 0; i < input_indices.size(); ++i) {
      std::uint32_t bits = random() % 256;
      if (!traits.quantized) {  // From 2 to 4.
        bits = std::uint64_t{bits | 1U << (traits.exponent_bits + 7)} << traits.fraction_bits >> 8;
      }
      std::memcpy(&input[i * traits.size], &bits, traits.size);
      input_indices[i] = random() % 4;
    }
  }

  Tensors tensors() {
    return {input.data(), output.data(), output_indices.data(), input_indices.data()};
  }
  bool operator==(const Buffers&) const = default;
};

}  // namespace neonpool
