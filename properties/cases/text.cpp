#include "cases/text.h"

#include "cases/json.h"

namespace poolcheck {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find_first_of(separators);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 160;
  return json_string(text.substr(0, kLongest)) + (text.size() > kLongest ? "..." : "");
}

}  // namespace poolcheck
