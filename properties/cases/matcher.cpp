#include "cases/matcher.h"

#include <fmt/format.h>

#include <regex>

#include "cases/input_error.h"
#include "cases/text.h"

namespace poolcheck {

std::function<bool(const std::string&)> matcher(const std::string& flag,
                                                const std::string& expression) {
  try {
    return [regex = std::regex(expression)](const std::string& text) {
      return std::regex_search(text, regex);
    };
  } catch (const std::regex_error& error) {
    throw InputError(fmt::format("{} {} is not a regular expression: {}", flag, excerpt(expression),
                                 error.what()));
  }
}

}  // namespace poolcheck
