// The whole C++ interface of the CPU library.
#pragma once

#include "neonpool/description.h"  // IWYU pragma: export
#include "neonpool/indices.h"      // IWYU pragma: export
#include "neonpool/kernels.h"      // IWYU pragma: export
#include "neonpool/plan.h"         // IWYU pragma: export
#include "neonpool/status.h"       // IWYU pragma: export
