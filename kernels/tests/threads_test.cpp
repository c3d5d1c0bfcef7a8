// Threads share the windows of a global pooling that has too few, and change no bit.
#include <gtest/gtest.h>

#include <thread>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

/// Runs tasks one by one, the last first, and notes how many each round had.
void run_backwards(void* rounds, int count, void (*task)(void*, int), void* context) {
  static_cast<std::vector<int>*>(rounds)->push_back(count);
  while (count > 0) task(context, --count);
}

void run_at_once(void* /*pool*/, int count, void (*task)(void*, int), void* context) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(task, context, i);
}

/// Average, L2, max and max with indices of this shape, in both layouts.
std::vector<Description> global_layers(Type type, const Dims& shape) {
  std::vector<Description> all;
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    Description d{.type = type, .layout = layout, .shape = shape, .global = true};
    for (const Op op : {Op::avg, Op::l2, Op::max}) all.emplace_back(d).op = op;
    for (const Indices kind : {Indices::flat, Indices::kernel}) all.emplace_back(d).indices = kind;
  }
  return all;
}

/// Floats of many magnitudes, whose sums depend on the order. Half the channels have a few NaNs.
Buffers rough_buffers(const Description& d) {
  Buffers buffers(d);
  const TypeTraits traits = type_traits(d.type);
  if (traits.quantized) return buffers;
  std::minstd_rand random(2);
  const std::size_t elements = count(d.shape), channels = d.shape[1];
  const std::size_t per_channel = d.layout == Layout::nhwc ? 1 : elements / d.shape[0] / channels;
  const std::uint32_t sign = 1U << (8 * traits.size - 1),
                      fraction = (1U << traits.fraction_bits) - 1;
  for (std::size_t i = 0; i < elements; ++i) {
    auto bits = static_cast<std::uint32_t>(random() << 1) & ~(sign >> 1);
    if (i / per_channel % channels % 2 == 1 && random() % 100 == 0)
      bits |= ((sign - 1) & ~fraction) | 1;
    std::memcpy(&buffers.input[i * traits.size], &bits, traits.size);
  }
  return buffers;
}

void expect_the_same_bits(const Description& d, const Plan& plan, int threads) {
  SCOPED_TRACE(plan.kernel().name);
  Buffers alone = rough_buffers(d);
  Buffers pooled = alone, parted = alone;
  Bytes workspace(plan.workspace_size(threads), std::byte{0xFF});
  ASSERT_TRUE(plan.run(alone.tensors(), workspace));
  std::vector<int> rounds;
  ASSERT_TRUE(plan.run_on({run_backwards, &rounds}, pooled.tensors(), threads, workspace));
  EXPECT_TRUE(pooled == alone);
  ASSERT_FALSE(rounds.empty());
  EXPECT_EQ(rounds[0], threads);
  EXPECT_LE(rounds.size(), 2U);
  for (int i = 0; i < threads; ++i)
    ASSERT_TRUE(plan.run_part(parted.tensors(), {i, threads}, workspace));
  EXPECT_TRUE(parted == alone);
}

TEST(Threads, EveryLargeGlobalLayerHasWorkForEightOrSixtyFour) {
  for (const Type type : {Type::f32, Type::f16, Type::bf16, Type::u8}) {
    for (const auto& [bytes, threads] : {std::pair{1'000'000, 8}, {16'000'000, 64}}) {
      for (const int batch : {1, 3}) {
        for (const int channels : {1, 3, 17, 32, 100, 250, 1000}) {
          const int rows = bytes / (batch * channels * 10 * element_size(type)) + 1;
          for (const Description& d : global_layers(type, {batch, channels, rows, 10})) {
            const Plan plan = *Plan::create(d);
            EXPECT_GE(plan.useful_threads(), threads)
                << plan.kernel().name << ": " << batch << "x" << channels << "x" << rows;
          }
        }
      }
    }
  }
}

TEST(Threads, ThatShareAWindowChangeNoBit) {
  for (const Type type : {Type::f32, Type::f16, Type::bf16, Type::s8}) {
    for (const Dims& shape : {Dims{1, 2, 41, 43}, Dims{2, 5, 33, 35}, Dims{1, 150, 13, 17}}) {
      for (const Description& d : global_layers(type, shape)) {
        for (const KernelInfo& kernel : kernels()) {
          if (!supports(kernel, d)) continue;
          const Plan plan = *Plan::create(d, {.kernel = &kernel, .tile_bytes = 500});
          if (plan.useful_threads() >= 3) expect_the_same_bits(d, plan, 3);
        }
      }
    }
  }
}

TEST(Threads, ALargeLayerOfFewChannelsKeepsItsBits) {
  for (const Dims& shape : {Dims{1, 3, 290, 290}, Dims{1, 42, 78, 78}}) {
    for (const Description& d : global_layers(Type::f32, shape))
      expect_the_same_bits(d, *Plan::create(d), 8);
  }
}

// The larger have their rows cut for the sake of eight even parts. Three threads end in the midst
// of some, and of the tiles of the smaller, which one thread takes together.
TEST(Threads, ThatJoinDifferentTilesChangeNoBit) {
  for (const Type type : {Type::f32, Type::u8}) {
    for (const Op op : {Op::max, Op::avg}) {
      // 96 words are whole blocks of vectors. The windows are unrolled, slid, listed and streamed.
      for (const auto& [side, stride, words] : std::initializer_list<std::array<int, 3>>{
               {2, 2, 88}, {2, 2, 96}, {3, 2, 88}, {4, 2, 96}, {4, 4, 96}, {7, 7, 136}}) {
        for (const int rows : {27, 55}) {
          const Description d{.op = op,
                              .type = type,
                              .layout = Layout::nhwc,
                              .shape = {1, type == Type::u8 ? 4 * words : words, rows, 55},
                              .kernel = {side, side},
                              .stride = {stride, stride}};
          expect_the_same_bits(d, *Plan::create(d), 3);
        }
      }
    }
  }
}

TEST(Threads, OfTheCallerRunAtOnceAndNeedNoWorkspace) {
  for (const Description& d : global_layers(Type::f32, {1, 2, 60, 70})) {
    const Plan plan = *Plan::create(d, {.tile_bytes = 2000});
    ASSERT_GT(plan.useful_threads(), plan.useful_parts());
    Buffers alone = rough_buffers(d);
    Buffers own = alone, openmp = alone;
    ASSERT_TRUE(plan.run(alone.tensors()));
    ASSERT_TRUE(plan.run_on({run_at_once}, own.tensors(), 5));
    ASSERT_TRUE(plan.run_parallel(openmp.tensors(), 2));
    EXPECT_TRUE(own == alone && openmp == alone) << plan.kernel().name;
  }
}

struct FlatUnpooling {
  Description layer;
  std::vector<std::uint32_t> winners;
};

/// After a max of two taps on each axis. The layer is not told of those windows.
FlatUnpooling undo_max_pooling(Layout layout, const Dims& shape) {
  const Description pooling{.layout = layout,
                            .shape = shape,
                            .kernel = Dims(shape.size() - 2, 2),
                            .indices = Indices::flat};
  Buffers pooled(pooling);
  EXPECT_TRUE(Plan::create(pooling)->run(pooled.tensors()));
  Description layer = unpooling_of(pooling);
  layer.kernel = {};
  return {layer, pooled.output_indices};
}

TEST(Threads, UnpoolInOneRoundUnlessAFlatIndexLeavesItsWindow) {
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    const FlatUnpooling unpooling = undo_max_pooling(layout, {1, 16, 12, 40});
    const Description& d = unpooling.layer;
    const Plan plan = *Plan::create(d, {.tile_bytes = 2000});
    const auto rounds_for = [&](std::uint32_t first_index, bool valid) {
      Buffers alone(d);
      alone.input_indices = unpooling.winners;
      alone.input_indices.front() = first_index;
      Buffers together = alone;
      std::vector<int> rounds;
      EXPECT_EQ(plan.run(alone.tensors()).ok(), valid);
      EXPECT_EQ(plan.run_on({run_backwards, &rounds}, together.tensors(), 3).ok(), valid);
      EXPECT_TRUE(!valid || together == alone);
      return rounds.size();
    };
    const auto places = static_cast<std::uint32_t>(count(d.output_shape));
    EXPECT_EQ(rounds_for(0, true), 1U);
    EXPECT_EQ(rounds_for(places - 1, true), 2U);
    EXPECT_EQ(rounds_for(places, false), 2U);
  }
}

/// With flat indices, by the contract's words.
Bytes unpooled_plainly(const Buffers& buffers, std::size_t element_bytes) {
  Bytes output(buffers.output.size());
  for (std::size_t i = 0; i < buffers.input_indices.size(); ++i) {
    std::memcpy(&output[buffers.input_indices[i] * element_bytes],
                &buffers.input[i * element_bytes], element_bytes);
  }
  return output;
}

// Parts end within rows of windows, so a neighbour's index can name a place between a part's own.
TEST(Threads, UnpoolWhateverPlaceAnIndexNames) {
  std::minstd_rand random(3);
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    for (const Dims& shape : {Dims{1, 9, 7, 37}, Dims{1, 8, 4, 5, 18}}) {
      const auto [d, winners] = undo_max_pooling(layout, shape);
      for (const KernelInfo& kernel : kernels()) {
        if (!supports(kernel, d)) continue;
        const Plan plan = *Plan::create(d, {.kernel = &kernel, .tile_bytes = 500});
        for (int parts = 2; parts < 20; ++parts) {
          SCOPED_TRACE(testing::Message() << kernel.name << " in " << parts);
          Buffers parted(d);
          auto& indices = parted.input_indices = winners;
          const std::size_t stray = random() % indices.size();
          indices[stray] = (indices[stray] + random() % (count(shape) / parts)) % count(shape);
          Buffers together = parted;
          const Bytes expected = unpooled_plainly(parted, 4);
          for (int i = parts; i-- > 0;) ASSERT_TRUE(plan.run_part(parted.tensors(), {i, parts}));
          ASSERT_TRUE(plan.run_on({run_at_once}, together.tensors(), parts));
          EXPECT_TRUE(parted.output == expected && together.output == expected);
        }
      }
    }
  }
}

TEST(Threads, APoolWithoutAFunctionIsRefused) {
  const Description d{.shape = {1, 1, 4}, .global = true};
  EXPECT_EQ(Plan::create(d)->run_on({}, Buffers(d).tensors(), 2).message(), "pool.run: null");
}

}  // namespace
}  // namespace neonpool
