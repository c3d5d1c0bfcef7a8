// Each operation of the vector layer against its meaning for one lane.
#include "kernels/src/per_isa/simd/checks.h"

#include <limits>

#include "kernels/src/per_isa/simd/memory.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

Expect expect = nullptr;

template <class To, class From>
To bits_as(From x) {
  return __builtin_bit_cast(To, x);
}

template <class E, int N>
E lane(const Vecs<E, N>& x, int i) {
  return x.v[i / kLanes<E>][i % kLanes<E>];
}

template <class E, int N, class F>
Vecs<E, N> from_lanes(F value) {
  E lanes[N * kLanes<E>];
  for (int i = 0; i < N * kLanes<E>; ++i) lanes[i] = static_cast<E>(value(i));
  return std::bit_cast<Vecs<E, N>>(lanes);
}

/// The first `count` lanes have the bits of `wanted(lane)`.
template <class E, int N, class F>
void expect_lanes(const char* operation, Vecs<E, N> x, F wanted, int count = N * kLanes<E>) {
  using Bits = Unsigned<sizeof(E)>;
  for (int i = 0; i < count; ++i) {
    expect(bits_as<Bits>(lane(x, i)) == bits_as<Bits>(static_cast<E>(wanted(i))), operation,
           sizeof(E), i);
  }
}

/// Integers of all sizes, with the type's extremes and 0 among them.
template <class E, int N>
Vecs<E, N> mixed(u32 seed) {
  constexpr E kEdges[] = {std::numeric_limits<E>::lowest(), std::numeric_limits<E>::max(), 0};
  return from_lanes<E, N>([&](int) {
    seed = seed * 1664525 + 1013904223;
    return seed >> 30 == 0 ? kEdges[(seed >> 8) % 3]
                           : static_cast<E>(static_cast<s32>(seed * seed) >> (seed >> 8) % 32);
  });
}

constexpr u32 kSeeds = 20;

template <class E>
void check_arithmetic() {
  for (u32 seed = 0; seed < kSeeds; ++seed) {
    const Vecs<E, 2> x = mixed<E, 2>(seed);
    const Vecs<E, 1> y = mixed<E, 1>(seed + kSeeds);
    const auto a = [&](int i) -> s64 { return lane(x, i); };
    const auto b = [&](int i) -> s64 { return lane(y, i % kLanes<E>); };
    expect_lanes("+", x + y, [&](int i) { return a(i) + b(i); });
    expect_lanes("-", x - y, [&](int i) { return a(i) - b(i); });
    expect_lanes("*", x * y, [&](int i) { return u64(a(i)) * u64(b(i)); });
    expect_lanes("&", x & y, [&](int i) { return a(i) & b(i); });
    expect_lanes("|", x | y, [&](int i) { return a(i) | b(i); });
    expect_lanes(">>", x >> 3, [&](int i) { return a(i) >> 3; });
    expect_lanes("max", max(x, y), [&](int i) { return max(a(i), b(i)); });
    expect_lanes("min", min(x, y), [&](int i) { return min(a(i), b(i)); });
    expect_lanes("same_bits", same_bits(x, y), [&](int i) { return a(i) == b(i) ? -1 : 0; });
    expect_lanes("select and greater", select(greater(x, y), y, x),
                 [&](int i) { return min(a(i), b(i)); });
    expect_lanes("select_into", select_into(greater(x, y), join(y, y), x),
                 [&](int i) { return min(a(i), b(i)); });
    expect_lanes("widen", widen<s64>(x), a);
    if constexpr (std::is_signed_v<E>) {
      expect_lanes("select_negative", select_negative(x, join(y, y), x),
                   [&](int i) { return a(i) < 0 ? b(i) : a(i); });
      expect_lanes("has_bit", has_bit(x, splat<E>(0)), [](int) { return E{0}; });
      expect_lanes("has_bit", has_bit(x, splat<E>(4)),
                   [&](int i) { return (a(i) & 4) != 0 ? -1 : 0; });
    }
  }
}

template <class E>
void check_shuffles() {
  constexpr int kCount = 2 * kLanes<E>;
  const Vecs<E, 2> x = iota<E, 2>();
  expect_lanes("iota", x, [](int i) { return i; });
  expect_lanes("splat", splat<E, 2>(7), [](int) { return 7; });
  expect_lanes("slice", slice<1>(x, 1), [](int i) { return kLanes<E> + i; });
  expect_lanes("alternate<0>", alternate<0>(x), [](int i) { return 2 * i; });
  expect_lanes("alternate<1>", alternate<1>(x), [](int i) { return 2 * i + 1; });
  expect_lanes("moved_back", moved_back(x, iota<E>() + splat<E>(kCount)),
               [](int i) { return i + 1; });
  expect_lanes("moved_on", moved_on(iota<E>(), x + splat<E>(1)), [](int i) { return i; });
  expect_lanes("moved_within<2>", moved_within<2>(iota<E>()), [](int i) { return max(i - 2, 0); });
  expect_lanes("moved_within<-1>", moved_within<-1>(iota<E>()),
               [](int i) { return min(i + 1, kLanes<E> - 1); });
  expect_lanes("zip", zip(x, x + splat<E>(kCount)), [](int i) { return i / 2 + i % 2 * kCount; });
  const auto place = [](int row, int column) { return 37 * row + column; };
  const auto square =
      from_lanes<E, kLanes<E>>([&](int i) { return place(i / kLanes<E>, i % kLanes<E>); });
  expect_lanes("transposed", transposed(square),
               [&](int i) { return place(i % kLanes<E>, i / kLanes<E>); });
  expect(!any_bit(Vecs<E, 2>{}), "any_bit", sizeof(E), 0);
  for (int one = 0; one < kCount; ++one) {
    expect(any_bit(from_lanes<E, 2>([&](int i) { return i == one; })), "any_bit", sizeof(E), one);
  }
}

template <class To, class From>
void check_saturate(Vecs<From, 2> x) {
  constexpr To kLowest = std::numeric_limits<To>::lowest(),
               kHighest = std::numeric_limits<To>::max();
  expect_lanes("saturate", saturate<To>(x),
               [&](int i) { return min(max(lane(x, i), kLowest), kHighest); });
  expect_lanes("truncate", truncate<To>(x), [&](int i) { return lane(x, i); });
}

template <class E>
void check_pairs(Vecs<E, 1> x) {
  using Sums = Vecs<Wider<E>, 1>;
  const auto sum = [&](int i) { return lane(x, 2 * i) + lane(x, 2 * i + 1); };
  expect_lanes("widen_pairs", Sums{{native::widen_pairs<E>(x.v[0])}}, sum);
  if constexpr (sizeof(E) == 1) {
    expect_lanes("add_pairs", Sums{{native::add_pairs<E>(splat<Wider<E>>(3).v[0], x.v[0])}},
                 [&](int i) { return 3 + sum(i); });
  }
}

void check_codes() {
  u8 table[256];
  for (int i = 0; i < 256; ++i) table[i] = static_cast<u8>(i * 37 + 11);
  const native::Lookup lookup(table);
  for (int first = 0; first < 256; first += kLanes<u8>) {
    const Vecs<u8, 1> found{{lookup((iota<u8>() + splat<u8>(first)).v[0])}};
    expect_lanes("Lookup", found, [&](int i) { return table[first + i]; });
  }
  for (u32 seed = 0; seed < kSeeds; ++seed) {
    const Vecs<s16, 2> x = mixed<s16, 2>(seed);
    check_saturate<s16>(mixed<s32, 2>(seed));
    check_saturate<s8>(x);
    check_saturate<u8>(x);
    check_pairs(mixed<u8, 1>(seed));
    check_pairs(mixed<s8, 1>(seed));
    check_pairs(mixed<s16, 1>(seed));
    for (const s16 factor : {0, 3641, 16384, 32767}) {
      expect_lanes("multiply_q15", multiply_q15(x, splat<s16>(factor)),
                   [&](int i) { return (lane(x, i) * factor + 0x4000) >> 15; });
    }
  }
}

/// NaN if either is NaN, and +0 above -0. The values are the bits of floats, from lowest to
/// highest.
template <class E, class Bits>
void check_float_order([[maybe_unused]] const Bits (&ascending)[6], [[maybe_unused]] Bits nan) {
#if NEONPOOL_NEON
  const auto all = [](Bits bits) { return as<E>(splat<Bits>(bits)); };
  const auto expect_nan = [&](const char* operation, Vecs<E, 1> x) {
    expect_lanes(operation, as<Bits>(x) & splat<Bits>(nan), [&](int) { return nan; });
  };
  for (int a = 0; a < 6; ++a) {
    const Vecs<E, 1> x = all(ascending[a]);
    expect_nan("max_float", max_float(x, all(nan)));
    expect_nan("min_float", min_float(all(nan), x));
    for (int b = 0; b < 6; ++b) {
      const Vecs<E, 1> y = all(ascending[b]);
      expect_lanes("max_float", as<Bits>(max_float(x, y)),
                   [&](int) { return ascending[max(a, b)]; });
      expect_lanes("min_float", as<Bits>(min_float(x, y)),
                   [&](int) { return ascending[min(a, b)]; });
    }
  }
#endif
}

void check_floats() {
  const Vecs<s32, 4> whole = iota<s32, 4>() - splat<s32>(7);
  expect_lanes("to_float", to_float(whole), [](int i) { return i - 7; });
  expect_lanes("sqrt", sqrt(to_float(whole * whole)), [](int i) { return max(i - 7, 7 - i); });
  expect_lanes("round", round(to_float(whole) + splat<float>(0.25F)), [](int i) { return i - 7; });
  expect_lanes("round of a tie", round(to_float(whole) + splat<float>(0.5F)),
               [](int i) { return (i - 6) & ~1; });
  expect_lanes("round_away of a tie", round_away(to_float(whole) + splat<float>(0.5F)),
               [](int i) { return i < 7 ? i - 7 : i - 6; });
  expect_lanes("to_double", to_float(to_double(whole)), [](int i) { return i - 7; });
  check_float_order<float, u32>({0xFF800000, 0x80000001, 0x80000000, 0, 1, 0x7F800000}, 0x7FC00000);
#if NEONPOOL_FP16
  check_float_order<Float<2>, u16>({0xFC00, 0x8001, 0x8000, 0, 1, 0x7C00}, 0x7E00);
#endif
}

/// The value of the bits of a positive FP16, by the standard's formula. Infinity comes out as 2^16.
float half_value(int bits) {
  const int exponent = bits >> 10, fraction = bits & 1023;
  return __builtin_ldexpf(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction),
                          exponent - 25);
}

/// Every finite FP16, and every tie between two.
void check_halves() {
  constexpr int kInfinity = 0x7C00, kQuietNan = 0x7E00;
  for (const int sign : {0, 0x8000}) {
    const float unit = sign == 0 ? 1.0F : -1.0F;
    for (int first = 0; first < kInfinity; first += kLanes<s16>) {
      const auto bits = [&](int i) { return sign + first + i; };
      const auto value = [&](int i) { return unit * half_value(first + i); };
      const auto tie = [&](int i) { return (value(i) + value(i + 1)) / 2; };
      expect_lanes("halves_to_floats", halves_to_floats(from_lanes<s16, 1>(bits)), value);
      expect_lanes("floats_to_halves", floats_to_halves(from_lanes<float, 2>(value)), bits);
      expect_lanes("floats_to_halves of a tie", floats_to_halves(from_lanes<float, 2>(tie)),
                   [&](int i) { return (bits(i) + 1) & ~1; });
    }
    expect_lanes("halves_to_floats of infinity",
                 halves_to_floats(splat<s16>(static_cast<s16>(sign + kInfinity))),
                 [&](int) { return unit * __builtin_inff(); });
  }
  const Vecs<s16, 1> nan = splat<s16>(kQuietNan);
  expect_lanes("NaN to float and back", floats_to_halves(halves_to_floats(nan)) & nan,
               [](int) { return kQuietNan; });
}

/// Elements that hold their own numbers plus 1, and zeros to store into.
template <class E>
struct Memory {
  static constexpr int kCount = 6 * kLanes<E>;
  E source[kCount], target[kCount] = {};

  Memory() {
    for (int i = 0; i < kCount; ++i) source[i] = static_cast<E>(i + 1);
  }
  /// At element 1, so that no vector is aligned.
  In in() const { return reinterpret_cast<In>(source + 1); }
  Out out() { return reinterpret_cast<Out>(target + 1); }
  static int at(int i) { return i + 2; }

  /// The first `count` elements from `out()` on are `wanted(i)`, and no other has changed.
  template <class F>
  void expect_stored(const char* operation, int count, F wanted) {
    for (int i = -1; i + 1 < kCount; ++i) {
      expect(target[i + 1] == static_cast<E>(i >= 0 && i < count ? wanted(i) : 0), operation,
             sizeof(E), i);
      target[i + 1] = 0;
    }
  }
};

template <class E, int N>
void check_registers() {
  constexpr Int kStep = 3 * sizeof(E);
  constexpr int kCount = N * kLanes<E>;
  Memory<E> memory;
  const auto at = Memory<E>::at;
  const auto split = [&](int i) { return at(i % kLanes<E> * N + i / kLanes<E>); };
  In from = memory.in();
  Out to = memory.out();
  const Vecs<E, N> x = load<E, N>(from);
  expect_lanes("load", x, at);
  expect_lanes("load_each", load_each<E, N>(from), at);
  expect_lanes("load_step", load_step<E, N>(from, kStep), at);
  store(to, x);
  memory.expect_stored("store", kCount, at);
  store_each(to, x);
  memory.expect_stored("store_each", kCount, at);
  store_step(to, kStep, x);
  memory.expect_stored("store_step", kCount, at);
  expect(from == memory.in() + kStep && to == memory.out() + kStep, "a step", sizeof(E), 0);
  if constexpr (N <= 2) {
    expect_lanes("load_alternate", load_alternate<E, N>(memory.in()),
                 [&](int i) { return at(2 * i); });
  }
  if constexpr (N > 1) {
    expect_lanes("load_split", load_split<E, N>(memory.in()), split);
    from = memory.in();
    expect_lanes("load_split_step", load_split_step<E, N>(from, kStep), split);
    expect(from == memory.in() + kStep, "load_split_step's step", sizeof(E), 0);
  }
  if constexpr (N == 2 || N == 4 || (N == 3 && NEONPOOL_NEON)) {
    store_zipped(memory.out(), from_lanes<E, N>(split));
    memory.expect_stored("store_zipped", kCount, at);
  }
}

template <class E>
void check_memory() {
  check_registers<E, 1>();
  check_registers<E, 2>();
  check_registers<E, 3>();
  check_registers<E, 4>();
  Memory<E> memory;
  const auto at = Memory<E>::at;
  In from = memory.in();
  const Vecs<E, 1> x = load<E, 1>(from);
  expect_lanes("load_one_step", load_one_step<E>(from, sizeof(E)), at, 1);
  store_one(memory.out(), x);
  memory.expect_stored("store_one", 1, at);
  expect(from == memory.in() + sizeof(E), "load_one_step's step", sizeof(E), 0);
  for (int count = 1; count <= kLanes<E>; ++count) {
    expect_lanes("load_short", load_short<E>(memory.in(), count * sizeof(E)), at, count);
    for (const In whole_before : {memory.in(), memory.in() + 1}) {
      from = memory.in();
      expect_lanes("load_some_step", load_some_step<E>(from, 1, count, whole_before), at, count);
      expect(from == memory.in() + 1, "load_some_step's step", sizeof(E), 0);
    }
    store_short(memory.out(), x, count * sizeof(E));
    memory.expect_stored("store_short", count, at);
    for (const int gap : {1, 3}) {
      expect_lanes(
          "gather", gather<E>(memory.in(), gap * sizeof(E), count),
          [&](int i) { return at(gap * i); }, count);
      scatter(memory.out(), gap * sizeof(E), count, x);
      memory.expect_stored("scatter", count * gap,
                           [&](int i) { return i % gap == 0 ? at(i / gap) : 0; });
    }
  }
}

void check_picking() {
  Memory<u8> memory;
  for (int first = 0; first < kPickedFrom; ++first) {
    const auto source = [&](int i) { return (first + 5 * i) % kPickedFrom; };
    Vec<u8> order{};
    for (int i = 0; i < kVectorBytes; ++i) order[i] = static_cast<u8>(source(i));
    const Vec<u8> picked = native::pick_bytes(memory.in(), first, order);
    for (int i = 0; i < kVectorBytes; ++i)
      expect(picked[i] == Memory<u8>::at(source(i) + i / kPickedBytes * first), "pick_bytes", 1, i);
  }
}

template <void (*... kEach)()>
void all_of(Expect receiver) {
  expect = receiver;
  (kEach(), ...);
}

}  // namespace

extern constinit const SimdCheck kChecks[kSimdChecks] = {
    {"arithmetic", all_of<check_arithmetic<u8>, check_arithmetic<s8>, check_arithmetic<u16>,
                          check_arithmetic<s16>, check_arithmetic<u32>, check_arithmetic<s32>>},
    {"shuffles",
     all_of<check_shuffles<u8>, check_shuffles<u16>, check_shuffles<u32>, check_shuffles<u64>>},
    {"codes", all_of<check_codes>},
    {"floats", all_of<check_floats>},
    {"halves", all_of<check_halves>},
    {"memory", all_of<check_memory<u8>, check_memory<u16>, check_memory<u32>, check_picking>},
};

void load_vector(const void* from) {
  In at = static_cast<In>(from);
  [[maybe_unused]] volatile u8 first = load_step<u8, 1>(at, 1).v[0][0];
}

void store_vector(void* to) {
  Out at = static_cast<Out>(to);
  store_step(at, 1, splat<u8>(1));
}

}  // namespace neonpool::detail::NEONPOOL_ISA
