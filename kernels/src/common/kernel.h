// What a kernel is: a row of the table that turns a problem into a way to compute its tiles.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "kernels/src/common/operations.h"
#include "kernels/src/common/problem.h"
#include "kernels/src/common/tiling.h"

namespace neonpool::detail {

struct Job;

/// Computes one tile. Returns false for an index that names no place.
using TileFunction = bool (*)(const Job&);

/// How threads share a layer's only windows: each slab of a window's taps leaves partial results,
/// which are then merged in order. Where the order matters, a lone thread does the same.
struct Slabs {
  Int count = 1;  ///< Of each window.
  Tiling tiling;  ///< The channels that go together.
  Int bytes = 0;  ///< Room for one slab of one of those tiles.
};

struct Strategy {
  TileFunction compute = nullptr;
  /// The plan may cut it further, at its granules.
  Tiling tiling;
  /// A part joins those of its tiles that make a larger one. That must change no bit but a NaN's.
  bool joins = false;
  bool orders_nans = false;  ///< Not even a NaN's.
  bool needs_cache = false;  ///< It joins them along the innermost cut only, so that they fit.
  Int workspace = 0;         ///< In bytes.
  Slabs slabs;
  /// Optional, for threads that wait for each other: all call `hope` in place of `compute`, and if
  /// one returns false, all call `redo`. Neither has an epilogue.
  TileFunction hope = nullptr, redo = nullptr;
  /// For a kernel that rearranges the data and hands it to another: that one's function and tiles.
  TileFunction inner = nullptr;
  Tiling inner_tiling;
  /// For a kernel that tries another first, and checks its outputs: that one's function.
  TileFunction attempt = nullptr;
  /// For a kernel that needs a table: the plan allocates it, cleared, and has it written.
  Int table_bytes = 0;
  void (*write_table)(const Problem&, const Strategy&, std::byte* table) = nullptr;
  const std::byte* table = nullptr;
  Int calls = 0;  ///< In a table that is a script.
};

/// One tile of one batch item. The pointers are at the item's first element.
struct Job {
  const Problem& problem;
  const Strategy& strategy;
  Tile tile;
  const std::byte* input;
  std::byte* output;
  std::byte* output_indices;
  const std::byte* input_indices;
  std::byte* workspace;  ///< Aligned to kWorkspaceAlignment.
  Int first_label = 0;   ///< The flat index of the item's first element; see `Problem::blocks`.
  /// Where threads share the tile's window: the results of all its slabs, and the one to compute.
  /// The number past the last asks for the merge.
  std::byte* partials = nullptr;
  Int slab = 0;

  /// The same tile and memory, for a kernel that has them pooled in another way.
  [[gnu::always_inline]] Job as(const Problem& other, const Strategy& its) const {
    return {.problem = other,
            .strategy = its,
            .tile = tile,
            .input = input,
            .output = output,
            .output_indices = output_indices,
            .input_indices = input_indices,
            .workspace = workspace,
            .first_label = first_label,
            .partials = partials,
            .slab = slab};
  }
};

inline constexpr std::size_t kWorkspaceAlignment = 64;

struct Kernel {
  const char* name;
  OpSet ops;
  /// Asked only about problems with one of `ops`.
  bool (*supports)(const Problem&);
  Strategy (*prepare)(const Problem&);
  /// Its strategy fits the very problem that it was made for, and not a band of that.
  bool rigid = false;

  [[gnu::always_inline]] bool takes(const Problem& problem) const {
    return ops.contains(problem.op) && supports(problem);
  }
};

/// What is left to do to a tile's outputs after a kernel, while they are still in the cache.
struct Epilogue {
  bool any = false;  ///< Whether one of the other flags is set.
  /// Max between different quantizations. For bytes, `codes` maps and clamps the winners.
  bool requantize = false;
  std::array<std::uint8_t, 256> codes;
  bool clamp = false;
  bool restart_indices = false;  ///< See `Problem::item_channels`.
  /// Kernels skip windows that have no real tap; these get the bits in `empty`.
  bool fill_empty = false;
  /// Gives all NaNs the same bits, since which one a loop keeps depends on how the work was split.
  bool unify_nans = false;
  std::uint32_t empty = 0;
  std::uint32_t low = 0, high = 0;  ///< The clamp, as bits of the output's type.
};

Epilogue plan_epilogue(const Problem& problem, const Strategy& strategy);

/// The kernels as built for one instruction set. Call into it only on a CPU that has that set.
struct KernelSet {
  std::span<const Kernel* const> kernels;
  /// Whether the set has code for this operation and type.
  bool (*serves)(const Problem&);
  void (*finish)(const Job&, const Epilogue&);
  /// Optional: may wrap the strategy of any of its kernels.
  void (*wrap)(const Problem&, Strategy&) = nullptr;
};

}  // namespace neonpool::detail
