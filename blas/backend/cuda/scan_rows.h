#pragma once

#include "backend/scan.h"

namespace nd4j::cuda {

// A forward backend::scan whose last axis has one element. A block's threads share each stretch of a row.
void scan_rows(const View& x, const backend::ScanSpec& spec, const View& output);

}  // namespace nd4j::cuda
