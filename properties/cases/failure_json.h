// The `failure` object of a case file.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cases/failure.h"

namespace poolcheck {

void to_json(nlohmann::json& json, const Failure& failure);

/// Every key is optional. Throws InputError, naming the key, for an unknown key or a bad value.
void from_json(const nlohmann::json& json, Failure& failure);

}  // namespace poolcheck
