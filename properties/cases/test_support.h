// Helpers for tests of bad input and of files.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "cases/input_error.h"

namespace poolcheck {

/// The message of the `InputError` that the action throws, or "accepted".
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline testing::AssertionResult mentions(std::string_view text, std::string_view part) {
  if (text.find(part) != text.npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "<" << part << "> is not in <" << text << ">";
}

/// An empty folder that lasts as long as this object.
struct ScratchFolder {
  ScratchFolder() { std::filesystem::create_directories(path); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::filesystem::path path = testing::TempDir() + "poolcheck-" + std::to_string(getpid());
};

}  // namespace poolcheck
