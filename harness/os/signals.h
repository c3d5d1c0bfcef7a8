// Interrupts and crashes.
#pragma once

#include <atomic>
#include <cstdint>

#include "harness/os/guarded_heap.h"

namespace harness {

/// From here on, SIGINT, SIGTERM and SIGHUP only set a flag, and writes to a closed pipe or past
/// the file size limit fail instead of killing the process.
void catch_interrupts();

/// The signal that asked this process to stop; 0 if none has.
int interrupted();

struct Crash {
  std::atomic<int> signal;
  /// The address that faulted.
  std::atomic<std::uintptr_t> address;
  std::optional<heap::Fault> in_heap;
  /// AddressSanitizer has found an error, and is writing its report.
  std::atomic<bool> reporting;
};

/// From here on a fatal signal is noted there, and the process leaves quietly, without a core dump
/// or an emulator's complaint.
void record_crashes(Crash& crash);

}  // namespace harness
