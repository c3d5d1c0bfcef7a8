// For tests of bad input.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "cases/input_error.h"

namespace poolbench {

inline testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

/// Inputs, each with a part of the message that refuses it.
using Refusals = std::vector<std::pair<std::string, std::string>>;

/// The message of the `InputError` that the call throws.
inline std::string refusal_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const poolcheck::InputError& error) {
    return error.what();
  }
  return "(it was accepted)";
}

}  // namespace poolbench
