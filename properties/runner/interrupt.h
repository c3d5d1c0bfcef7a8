// Ctrl-C and its like end a run in good order: what was found is still saved and reported.
#pragma once

namespace poolcheck {

/// From here on, SIGINT, SIGTERM and SIGHUP only set a flag, and writes to a closed pipe or past
/// the file size limit fail instead of killing the process.
void catch_interrupts();

/// The signal that asked this process to stop; 0 if none has.
int interrupted();

}  // namespace poolcheck
