// What poolcheck's commands print, and where.
#pragma once

#include <string_view>

namespace poolcheck {

/// Writes to standard output at once. Errors show in `ferror`.
void print(std::string_view text);
/// Replaces the line of progress on a terminal; an empty text removes it.
void show_progress(std::string_view text);

/// Writes an error or a warning to standard error.
void complain(std::string_view message);

}  // namespace poolcheck
