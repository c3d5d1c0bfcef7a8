// A description in the form that plug-ins get.
#pragma once

#include "neonpool/description.h"
#include "neonpool/plugin.h"

namespace poolcheck {

/// Throws `InputError` for an invalid description.
poolcheck_problem to_plugin_problem(const neonpool::Description& description);

}  // namespace poolcheck
