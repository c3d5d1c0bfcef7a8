// Times the OpenCL back end on its device, with the driver's events.
#pragma once

#include <string>
#include <vector>

#include "neonpool/description.h"
#include "neonpool/status.h"

namespace poolbench {

/// Each sample is the seconds of one call.
struct DeviceTimings {
  std::string device, driver;  ///< The device's name, and its driver's version.
  std::string kernel;          ///< "opencl/unrolled".
  /// The pooling alone, on tensors that are already on the device.
  std::vector<double> pooling;
  /// A device-to-device copy that moves as many bytes, reads and writes together. Its samples are
  /// interleaved with the pooling's.
  std::vector<double> copy;
  /// Moving the inputs to the device, and the outputs back.
  std::vector<double> upload, download;
};

/// Takes `samples` samples of each on the first device whose name contains `device`; an empty name
/// prefers a GPU. `tensors` are dense and in host memory. The outputs hold the result afterwards,
/// so that the caller can check it. A build without OpenCL or a missing device is `unsupported`.
neonpool::Result<DeviceTimings> time_on_device(const neonpool::Description& description,
                                               const neonpool::Tensors& tensors,
                                               const std::string& device, int samples);

}  // namespace poolbench
