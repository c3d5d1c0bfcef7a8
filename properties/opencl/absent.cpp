// What a build without the OpenCL back end answers.
#include "cases/input_error.h"
#include "opencl/subjects.h"

namespace poolcheck {

std::vector<Subject> opencl_subjects(const std::string& /*device*/) {
  throw InputError("this build has no OpenCL back end; configure it with -DNEONPOOL_OPENCL=ON");
}

}  // namespace poolcheck
