// How the emulated program tells the QEMU plug-in what to count: a system call that has no effect,
// with arguments that the kernel ignores.
#pragma once

#include <cstdint>

namespace poolbench {

/// `getppid` on 64-bit Arm Linux.
inline constexpr std::int64_t kMarkerSyscall = 173;
/// The call's first argument. Its second is a `Marker`.
inline constexpr std::uint64_t kMarkerMagic = 0x706f6f6c62656e63;

enum class Marker : std::uint64_t {
  /// Starts a region. The third argument is how many windows of it to trace. They are spread over
  /// the length of the region before, which should be the same work.
  begin,
  /// Ends the region, and has it written to the event stream as one line of JSON.
  end,
};

/// Each traced window has a lead-in, which fills the modelled pipeline and is not counted.
inline constexpr std::uint64_t kWindowLength = 2000, kLeadInLength = 300;

/// The worker and the plug-in write their events to this file descriptor.
inline constexpr int kEventDescriptor = 3;

}  // namespace poolbench
