// A comparison as tables of text.
#pragma once

#include "report/document.h"
#include "results/comparison.h"

namespace poolbench {

void write_comparison(Document& document, const Comparison& comparison);

}  // namespace poolbench
