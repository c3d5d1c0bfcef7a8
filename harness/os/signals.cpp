#include "harness/os/signals.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <initializer_list>

namespace harness {
namespace {

volatile std::sig_atomic_t caught = 0;
Crash* record = nullptr;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a signal that is ignored stays so.
    if (std::signal(number, [](int signal) { caught = signal; }) == SIG_IGN && number == SIGHUP) {
      std::signal(number, SIG_IGN);
    }
  }
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

int interrupted() { return caught; }

/// AddressSanitizer calls this before it reports. A program may have its own.
[[gnu::weak]] void on_sanitizer_error() asm("__asan_on_error");
void on_sanitizer_error() {
  if (record != nullptr) record->reporting = true;
}

void record_crashes(Crash& crash) {
  record = &crash;
  static std::array<char, 1 << 16> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = [](int number, siginfo_t* info, void* /*context*/) {
    record->address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    if (number == SIGSEGV) record->in_heap = heap::fault_at(record->address);
    record->signal = number;
    _exit(1);
  };
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
    sigaction(number, &action, nullptr);
  }
}

}  // namespace harness
