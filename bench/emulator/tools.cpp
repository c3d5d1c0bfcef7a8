#include "bench/emulator/tools.h"

#include <fmt/format.h>

#include <cstdlib>

#include "bench/emulator/marker.h"
#include "bench/installation.h"
#include "harness/io/input_error.h"

namespace poolbench {

using harness::CommandLine;
using harness::InputError;

std::string command_of(const Tool& tool) {
  if (const char* chosen = std::getenv(tool.variable)) return chosen;
  const auto provided = module_folder() / tool.command;
  return exists(provided) ? provided.string() : tool.command;
}

std::string emulated_cpu() {
  const char* named = std::getenv("POOLBENCH_QEMU_CPU");
  return named != nullptr ? named : "neoverse-n1";
}

std::string run_tool(const Tool& tool, const CommandLine& arguments, std::string_view input) {
  CommandLine command{command_of(tool)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  try {
    return harness::output_of(command, {.input = input, .with_errors = true});
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} (it comes from the package {}, and {} names another)",
                                 error.what(), tool.package, tool.variable));
  }
}

CommandLine counting_emulator(const std::filesystem::path& guest, RegionDetail detail) {
  const std::string emulator = command_of(kEmulator);
  if (run_tool(kEmulator, {"-help"}).find("-plugin") == std::string::npos) {
    throw InputError(
        fmt::format("cannot count: {} takes no plug-ins; set {} to one that does, such as "
                    "conda-forge's qemu-execve-aarch64",
                    emulator, kEmulator.variable));
  }
  const std::string plugin =
      fmt::format("{},windows={},hottest={}", (module_folder() / "qemu_counter.so").string(),
                  detail.windows, detail.hottest_blocks);
  // QEMU takes a range of versions, which it tells only to a plug-in that it has taken.
  for (int version = kNewestInterface;; --version) {
    // "-d plugin" makes QEMU read the symbols. Binding them all first keeps that out of the counts.
    CommandLine command{"env",           fmt::format("{}={}", kInterfaceVariable, version),
                        emulator,        "-cpu",
                        emulated_cpu(),  "-d",
                        "plugin",        "-E",
                        "LD_BIND_NOW=1", "-plugin",
                        plugin};
    CommandLine trial = command;
    trial.insert(trial.end(), {guest.string(), "--version"});
    try {
      harness::output_of(trial, {.with_errors = true});
      return command;
    } catch (const InputError& error) {
      if (std::string_view(error.what()).find("API version") != std::string_view::npos &&
          version > 1)
        continue;
      throw InputError(fmt::format("cannot count with {}: {}", emulator, error.what()));
    }
  }
}

}  // namespace poolbench
