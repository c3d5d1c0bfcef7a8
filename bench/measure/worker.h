// The process that runs the kernels: this program again, or its aarch64 build under QEMU.
#pragma once

#include <string_view>

namespace poolbench {

/// The only argument of a worker.
inline constexpr std::string_view kWorkerArgument = "--worker";

/// Reads a job from standard input, measures it, and sends events.
void work();

}  // namespace poolbench
