// What the QEMU plug-in saw of one call.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace poolbench {

/// AArch64 instructions, as their encodings.
using Code = std::vector<std::uint32_t>;

struct Region {
  /// Straight-line code, and how often it ran.
  struct Block {
    std::uint64_t address = 0, runs = 0;
    std::string symbol;
    Code code;

    std::uint64_t instructions() const { return runs * code.size(); }
  };
  /// A stretch of the trace. Its first `lead_in` instructions only warm up the model.
  struct Window {
    std::size_t lead_in = 0;
    Code code;
  };

  std::vector<Block> blocks;
  std::vector<Window> windows;

  std::uint64_t instructions() const {
    std::uint64_t sum = 0;
    for (const Block& block : blocks) sum += block.instructions();
    return sum;
  }
};

/// The assembly text of each encoding, from llvm-mc.
std::map<std::uint32_t, std::string> disassemble(Code code);

/// The `count` blocks that executed the most instructions, with their shares and their assembly.
std::string hottest_blocks(const Region& region, std::size_t count);

}  // namespace poolbench
