#include "neonpool/indices.h"

#include <cstring>
#include <string>

#include "kernels/src/common/index_kinds.h"

namespace neonpool {
namespace {

using namespace detail;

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
[[gnu::cold]] Result<Problem> resolve_pooling(const Description& given, Indices also) {
  Description pooling = given;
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
class Conversion final : public RunConverter {
 public:
  Conversion(const Reader& reader, const From* from, const Writer& writer, To* to, Int item_size)
      : reader_(reader), writer_(writer), from_(from), to_(to), item_size_(item_size) {}

  bool check(const Run& run) const override { return convert<false>(run); }
  void write(const Run& run) const override { convert<true>(run); }

 private:
  template <bool kWrites>
  [[gnu::flatten]] bool convert(Run run) const {
    // No store can change a copy, so it stays in registers.
    const Reader reader = reader_;
    const Writer writer = writer_;
    const Int item_start = run.item * item_size_;
    const From* const all_from = from_;
    To* const all_to = to_;
    Mask valid = ~Mask{};
    for (; run.repeats > 0; run.advance()) {
      Origin read_from = reader.origin(run), write_from = writer.origin(run);
      const auto convert_four = [&](const From* source, To* target) {
        const Four given = load(source, item_start);
        Mask right = ~Mask{};
        const Words position = reader.read(run, read_from.lanes, given.index, right);
        const Words index = writer.write(run, write_from.lanes, position, right);
        if constexpr (kWrites) store(target, item_start, {.index = index, .none = given.none});
        valid &= right | given.none;
      };
      const From* from = all_from + run.first;
      To* to = all_to + run.first;
      Int length = run.length;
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
    }
    return (Pair(valid)[0] & Pair(valid)[1]) == ~std::uint64_t{0};
  }

  Reader reader_;
  Writer writer_;
  const From* from_;
  To* to_;
  Int item_size_;  ///< What each batch item adds to the indices of 64 bits.
};

[[gnu::cold]] Status wrong_sizes(std::uint64_t count, std::size_t from, std::size_t to) {
  return {StatusCode::invalid_argument, "indices: the output has " + std::to_string(count) +
                                            " elements, but the spans have " +
                                            std::to_string(from) + " and " + std::to_string(to)};
}

[[gnu::cold]] Status wrong_index(Int index, Int element) {
  return {StatusCode::invalid_index, "indices: " + std::to_string(index) + " at element " +
                                         std::to_string(element) + " names no place of its kind"};
}

template <class Reader, class From, class Writer, class To>
Status convert(const Problem& p, const Reader& reader, std::span<const From> from,
               const Writer& writer, std::span<To> to, Int item_size = 0) {
  const auto count = static_cast<std::uint64_t>(p.batch * p.output.n);
  if (from.size() != count || to.size() != count) return wrong_sizes(count, from.size(), to.size());
  const bool windows = sizeof(From) == sizeof(To);
  const std::optional<Int> bad =
      convert_runs(p, windows, Conversion(reader, from.data(), writer, to.data(), item_size));
  return bad ? wrong_index(from[*bad], *bad) : Status{};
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
