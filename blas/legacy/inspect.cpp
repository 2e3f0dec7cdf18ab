#include "legacy/inspect.h"

#include "legacy/condition.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"

namespace nd4j::legacy {
namespace {

int64_t count(const Expr& truths) { return sum(truths).item<int64_t>(); }

}  // namespace

Statistics inspect(const NDArray& x) {
  if (x.size() == 0) return {};
  const Expr wide = cast(x, DType::Float64);
  return {.min = min(x).item<double>(),
          .max = max(x).item<double>(),
          .mean = mean(wide).item<double>(),
          .stddev = stddev(wide).item<double>(),
          .zeros = count(x == 0),
          .positives = count(x > 0),
          .negatives = count(x < 0),
          .infinities = count(isinf(x)),
          .nans = count(isnan(x))};
}

int64_t count_reaching(const NDArray& x, float threshold) { return count(magnitude(x) >= threshold); }

}  // namespace nd4j::legacy
