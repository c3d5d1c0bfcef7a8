// What a saved counterexample records beside its description and data.
#pragma once

#include <string>

namespace poolcheck {

struct Failure {
  std::string kernel;
  std::string property;

  bool operator==(const Failure&) const = default;
};

}  // namespace poolcheck
