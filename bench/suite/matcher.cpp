#include "suite/matcher.h"

#include <regex>

#include "cases/input_error.h"

namespace poolbench {

std::function<bool(const std::string&)> matcher(const std::string& flag,
                                                const std::string& expression) {
  try {
    return [regex = std::regex(expression)](const std::string& text) {
      return std::regex_search(text, regex);
    };
  } catch (const std::regex_error& error) {
    throw poolcheck::InputError(flag + " \"" + expression + "\": " + error.what());
  }
}

}  // namespace poolbench
