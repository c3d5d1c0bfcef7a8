#include "bench/emulator/disassembly.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <sstream>

#include "bench/emulator/tools.h"
#include "harness/io/input_error.h"

namespace poolbench {

std::map<std::uint32_t, std::string> disassemble(Code code) {
  std::ranges::sort(code);
  code.erase(std::unique(code.begin(), code.end()), code.end());
  std::string bytes;
  for (const std::uint32_t word : code) {
    bytes +=
        fmt::format("{} {} {} {}\n", word & 0xFF, word >> 8 & 0xFF, word >> 16 & 0xFF, word >> 24);
  }
  std::istringstream listing(run_tool(
      kDisassembler, {"--disassemble", "-triple=aarch64", "-mcpu=neoverse-n1", "-mattr=+fp16fml"},
      bytes));
  std::vector<std::string> lines;
  for (std::string line; std::getline(listing >> std::ws, line);) {
    if (line.starts_with('.')) continue;
    line.erase(std::min(line.find("//"), line.size()));
    line.erase(line.find_last_not_of(' ') + 1);
    std::ranges::replace(line, '\t', ' ');
    lines.push_back(line);
  }
  if (lines.size() != code.size()) {
    throw harness::InputError(fmt::format("{} decoded {} of {} instructions",
                                          command_of(kDisassembler), lines.size(), code.size()));
  }
  std::map<std::uint32_t, std::string> text;
  for (std::size_t i = 0; i < code.size(); ++i) text[code[i]] = lines[i];
  return text;
}

std::string list_hottest_blocks(const Region& region) {
  const auto& blocks = region.hottest_blocks;
  Code code;
  for (const auto& block : blocks) code.insert(code.end(), block.code.begin(), block.code.end());
  const auto assembly = disassemble(code);

  std::string text;
  for (const auto& block : blocks) {
    text += fmt::format("  {:.1f}%  {} runs of {} instructions  {:.160}\n",
                        100.0 * block.instructions() / region.instructions, block.runs,
                        block.code.size(), boost::core::demangle(block.symbol.c_str()));
    for (std::size_t i = 0; i < block.code.size(); ++i) {
      text += fmt::format("    {:06x}  {}\n", (block.address + 4 * i) & 0xFFFFFF,
                          assembly.at(block.code[i]));
    }
  }
  return text;
}

}  // namespace poolbench
