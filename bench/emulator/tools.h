// The programs that count and model: QEMU and LLVM's tools. Failures throw `InputError`.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "harness/os/program.h"

namespace poolbench {

struct Tool {
  const char* command;   ///< Debian's name for it.
  const char* variable;  ///< Of the environment; it may name another command.
  const char* package;
};

inline constexpr Tool kEmulator{
    .command = "qemu-aarch64", .variable = "POOLBENCH_QEMU", .package = "qemu-user"};
inline constexpr Tool kDisassembler{
    .command = "llvm-mc-19", .variable = "POOLBENCH_LLVM_MC", .package = "llvm-19"};
inline constexpr Tool kPipelineModel{
    .command = "llvm-mca-19", .variable = "POOLBENCH_LLVM_MCA", .package = "llvm-19"};

/// What its variable says, or else a program of its name in the module folder or on the PATH.
std::string command_of(const Tool& tool);

/// All that the tool prints.
std::string run_tool(const Tool& tool, const harness::CommandLine& arguments,
                     std::string_view input = {});

/// What POOLBENCH_QEMU_CPU says, or else the newest core that all modelled ones can stand in for:
/// Armv8.2 with FP16, and no SVE.
std::string emulated_cpu();

/// How much the plug-in tells about each region, beyond its count.
struct RegionDetail {
  int windows = 0, hottest_blocks = 0;
};

/// The command that runs QEMU with the plug-in, to be followed by the guest's own command.
/// `guest` is run once, to find a version of the interface that this QEMU takes.
harness::CommandLine counting_emulator(const std::filesystem::path& guest, RegionDetail detail);

}  // namespace poolbench
