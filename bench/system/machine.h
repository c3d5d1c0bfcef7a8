// Where poolbench runs, and what it was built from.
#pragma once

#include <filesystem>
#include <string>

namespace poolbench {

std::filesystem::path own_program();

/// The folder of the peers' adapters and the QEMU plug-in, in a build tree or an installation.
std::filesystem::path module_folder();

std::string cpu_name();
std::string compiler_name();
/// The checkout's commit when the program was built.
std::string commit();
/// The time now, in ISO 8601.
std::string timestamp();
/// The average number of runnable processes over the last minute.
double machine_load();

}  // namespace poolbench
