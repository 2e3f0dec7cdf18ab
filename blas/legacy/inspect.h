#pragma once

#include "nd4j/ndarray.h"

namespace nd4j::legacy {

// The layout of ND4J's DebugInfo. All are 0 for an empty array.
struct Statistics {
  double min;
  double max;
  double mean;
  double stddev;  // Of the population.
  int64_t zeros;
  int64_t positives;
  int64_t negatives;
  int64_t infinities;
  int64_t nans;
};

Statistics inspect(const NDArray& x);

// The number of elements with |x| >= threshold.
int64_t count_reaching(const NDArray& x, float threshold);

}  // namespace nd4j::legacy
