// The OpenCL C of device/, embedded in the library.
#pragma once

#include <string>
#include <string_view>

namespace neonpool::opencl {

/// The text of device/NAME.cl, after that of the files that it needs.
std::string program_text(std::string_view name);

}  // namespace neonpool::opencl
