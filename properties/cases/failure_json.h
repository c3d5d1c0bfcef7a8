// The `failure` object of a case file.
#pragma once

#include "cases/failure.h"
#include "cases/json.h"
#include "cases/json_field.h"

namespace poolcheck {

/// Leaves out the keys that are at their defaults.
JsonOutput failure_json(const Failure& failure);

/// Every key is optional. Throws InputError, naming the key, for an unknown key or a bad value.
Failure read_failure(const JsonField& object);

}  // namespace poolcheck
