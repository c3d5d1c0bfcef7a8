#include "neonpool/indices.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "kernels/src/common/index_kinds.h"

namespace neonpool {
namespace {

using namespace detail;

/// Calls `visit(run)` for all outputs in memory order. Without `windows`, a run's are not set, and
/// it is as long as can be.
template <class F>
void for_each_run(const Problem& p, bool windows, F visit) {
  const auto& [depth, height, width] = p.axes;
  // Runs go along the channels of a pixel, or else along the width.
  const bool channels_innermost = p.layout != Layout::nchw;
  const Int pixel = p.output.spatial[2];
  Run run{.channel_step = channels_innermost ? 1U : 0U,
          .column_step = channels_innermost ? 0 : static_cast<Word>(width.stride)};
  const auto visit_row = [&] {
    const Int taps = p.taps();
    for (Int x = 0; x < width.out;) {
      const Series series = windows ? width.series(x, width.out) : Series{.length = width.out};
      run.windows[2] = series.window;
      run.whole = run.windows[0].count * run.windows[1].count * series.window.count == taps;
      run.length = channels_innermost ? pixel - run.filler : series.length;
      for (Int i = channels_innermost ? series.length : 1; i > 0; --i) {
        visit(run);
        run.windows[2].first += width.stride;
      }
      x += series.length;
    }
  };
  for (; run.item < p.batch; ++run.item) {
    for (Int c = 0; c < p.channels; c += pixel) {
      run.filler = std::max<Int>(c + pixel - p.channels, 0);
      run.channel = static_cast<Word>(c);
      if (!windows && !channels_innermost) {
        run.length = p.output.n / p.channels;
        visit(run);
        continue;
      }
      for (Int z = 0; z < depth.out; ++z) {
        run.windows[0] = depth.series(z, z + 1).window;
        for (Int y = 0; y < height.out; ++y) {
          run.windows[1] = height.series(y, y + 1).window;
          visit_row();
        }
      }
    }
  }
}

/// Four indices within their item, and which of them name no tap.
struct Four {
  Words index;
  Mask none;
};

Four load(const std::uint32_t* from, Int /*item_start*/) {
  Words index;
  std::memcpy(&index, from, sizeof(index));
  return {.index = index, .none = index == kNoIndex};
}
void store(std::uint32_t* to, Int /*item_start*/, Four four) {
  const Words index = four.index | Words(four.none);
  std::memcpy(to, &index, sizeof(index));
}

using Pair [[gnu::vector_size(16)]] = std::uint64_t;

/// One that leaves its item becomes the last word, which names no place either.
Four load(const std::int64_t* from, Int item_start) {
  std::array<Pair, 2> pairs;
  std::memcpy(pairs.data(), from, sizeof(pairs));
  const auto halves = [](Pair a, Pair b) {
    return std::array{__builtin_shufflevector(Words(a), Words(b), 0, 2, 4, 6),
                      __builtin_shufflevector(Words(a), Words(b), 1, 3, 5, 7)};
  };
  const auto start = static_cast<std::uint64_t>(item_start);
  const auto given = halves(pairs[0], pairs[1]),
             within = halves(pairs[0] - start, pairs[1] - start);
  return {.index = within[0] | Words(within[1] != 0), .none = (given[0] & given[1]) == kNoIndex};
}
void store(std::int64_t* to, Int item_start, Four four) {
  const auto start = static_cast<std::uint64_t>(item_start);
  const std::array pairs{(Pair(__builtin_shufflevector(four.index, Words{}, 0, 4, 1, 5)) + start) |
                             Pair(__builtin_shufflevector(four.none, four.none, 0, 0, 1, 1)),
                         (Pair(__builtin_shufflevector(four.index, Words{}, 2, 6, 3, 7)) + start) |
                             Pair(__builtin_shufflevector(four.none, four.none, 2, 2, 3, 3))};
  std::memcpy(to, pairs.data(), sizeof(pairs));
}

/// The pooling as a problem, valid for flat indices and for `also`.
Result<Problem> resolve_pooling(Description pooling, Indices also) {
  if (pooling.op != Op::max) {
    return Status(StatusCode::invalid_description, "op: only max pooling has indices to convert");
  }
  pooling.input_strides = pooling.output_strides = pooling.index_strides = {};
  pooling.indices = also;
  if (Result<Problem> problem = detail::resolve(pooling); !problem) return problem;
  pooling.indices = Indices::flat;
  return detail::resolve(pooling);
}

template <class Reader, class Writer, class From, class To>
struct Conversion {
  Reader reader;
  Writer writer;
  /// What each batch item adds to the indices of 64 bits.
  Int item_size;

  /// Returns whether the first `length` of the run are right. It writes only with kWrites.
  template <bool kWrites>
  [[gnu::flatten, gnu::noinline]] bool convert(const Run& given_run, Int length, const From* from,
                                               To* to) const {
    // No store can change a copy, so it stays in registers.
    const Conversion self = *this;
    const Run run = given_run;
    Origin read_from = reader.origin(run), write_from = writer.origin(run);
    Mask valid = ~Mask{};
    const auto convert_four = [&](const From* source, To* target) {
      const Four given = load(source, run.item * self.item_size);
      Mask right = ~Mask{};
      const Words position = self.reader.read(run, read_from.lanes, given.index, right);
      const Words index = self.writer.write(run, write_from.lanes, position, right);
      if constexpr (kWrites)
        store(target, run.item * self.item_size, {.index = index, .none = given.none});
      valid &= right | given.none;
    };
    for (; length >= kWords; length -= kWords, from += kWords, to += kWords) {
      convert_four(from, to);
      read_from.advance();
      write_from.advance();
    }
    if (length > 0) {
      const auto or_none = [&](int i) { return i < length ? from[i] : static_cast<From>(-1); };
      const std::array<From, kWords> given{from[0], or_none(1), or_none(2), or_none(3)};
      std::array<To, kWords> rest{};
      convert_four(given.data(), rest.data());
      for (int i = 0; kWrites && i < kWords - 1; ++i) {
        if (i < length) to[i] = rest[i];
      }
    }
    return kWrites || (Pair(valid)[0] & Pair(valid)[1]) == ~std::uint64_t{0};
  }
};

template <class Reader, class From, class Writer, class To>
Status convert(const Problem& p, const Reader& reader, std::span<const From> from,
               const Writer& writer, std::span<To> to, Int item_size = 0) {
  const auto count = static_cast<std::uint64_t>(p.batch * p.output.n);
  if (from.size() != count || to.size() != count) {
    return {StatusCode::invalid_argument,
            "indices: the output has " + std::to_string(count) + " elements, but the spans have " +
                std::to_string(from.size()) + " and " + std::to_string(to.size())};
  }
  const Conversion<Reader, Writer, From, To> conversion{reader, writer, item_size};
  const bool windows = sizeof(From) == sizeof(To);
  // The first pass only checks, so that an error leaves `to` as it was.
  std::size_t done = 0, bad = from.size();
  for_each_run(p, windows, [&](const Run& run) {
    const auto is_right = [&](Int length) {
      return conversion.template convert<false>(run, length, &from[done], &to[done]);
    };
    if (bad == count && !is_right(run.length)) {
      Int right = 0;
      for (Int step = std::bit_floor<std::uint64_t>(run.length); step > 0; step /= 2) {
        if (right + step < run.length && is_right(right + step)) right += step;
      }
      bad = done + right;
    }
    done += run.length + run.filler;
  });
  if (bad < count) {
    return {StatusCode::invalid_index, "indices: " + std::to_string(from[bad]) + " at element " +
                                           std::to_string(bad) + " names no place of its kind"};
  }
  done = 0;
  for_each_run(p, windows, [&](const Run& run) {
    conversion.template convert<true>(run, run.length, &from[done], &to[done]);
    done += run.length + run.filler;
  });
  return {};
}

bool is_known(ForeignIndices kind) {
  return kind >= ForeignIndices::pytorch && kind <= ForeignIndices::onnx_column_major;
}

}  // namespace

Status kernel_to_flat(const Description& pooling, std::span<const std::uint32_t> from,
                      std::span<std::uint32_t> to) {
  const Result<Problem> p = resolve_pooling(pooling, Indices::kernel);
  if (!p) return p.status();
  return p->rank == 3 ? convert(*p, InWindow<0>(*p), from, Flat(*p), to)
                      : convert(*p, InWindow<1>(*p), from, Flat(*p), to);
}

Status flat_to_kernel(const Description& pooling, std::span<const std::uint32_t> from,
                      std::span<std::uint32_t> to) {
  const Result<Problem> p = resolve_pooling(pooling, Indices::kernel);
  if (!p) return p.status();
  return p->rank == 3 ? convert(*p, Flat(*p), from, InWindow<0>(*p), to)
                      : convert(*p, Flat(*p), from, InWindow<1>(*p), to);
}

Status flat_to_foreign(const Description& pooling, ForeignIndices kind,
                       std::span<const std::uint32_t> from, std::span<std::int64_t> to) {
  const Result<Problem> p = resolve_pooling(pooling, Indices::none);
  if (!p) return p.status();
  if (!is_known(kind)) return {StatusCode::invalid_argument, "kind: unknown value"};
  const Foreign foreign(*p, kind);
  return convert(*p, Flat(*p), from, foreign, to, foreign.item_size());
}

Status foreign_to_flat(const Description& pooling, ForeignIndices kind,
                       std::span<const std::int64_t> from, std::span<std::uint32_t> to) {
  const Result<Problem> p = resolve_pooling(pooling, Indices::none);
  if (!p) return p.status();
  if (!is_known(kind)) return {StatusCode::invalid_argument, "kind: unknown value"};
  const Foreign foreign(*p, kind);
  return convert(*p, foreign, from, Flat(*p), to, foreign.item_size());
}

}  // namespace neonpool
