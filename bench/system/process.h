// Other programs: the worker, the emulator and LLVM's tools. Failures throw `InputError`.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolbench {

enum class Tool { emulator, disassembler, pipeline_model };

/// The tool's command: Debian's name for it, unless its environment variable gives another.
std::string tool(Tool which);

/// A running program, which never outlives the thread that started it, even if that is killed.
/// `posix_spawn` and `popen` cannot promise this.
class Process {
 public:
  /// The program reads `input`, and we read what it writes to the file descriptor `channel`.
  /// Whatever else it prints goes to our standard error.
  Process(const std::vector<std::string>& command, std::string_view input, int channel);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// The next whole line, with its newline.
  std::optional<std::string> read_line();
  /// Waits for the end. Empty after exit code 0, else how it ended.
  std::string wait();

 private:
  pid_t id_ = 0;
  std::FILE* output_ = nullptr;
};

/// The standard output of a program that must succeed.
std::string output_of(const std::vector<std::string>& command, std::string_view input = {});

}  // namespace poolbench
