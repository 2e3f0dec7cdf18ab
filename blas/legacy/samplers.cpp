#include "legacy/samplers.h"

#include <cmath>
#include <numbers>

#include "array/draws.h"
#include "array/expr_builder.h"
#include "array/random_stream.h"
#include "array/staging.h"
#include "core/overlap.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"

namespace nd4j::legacy {
namespace {

// log(mean^k e^-mean / k!). For large k, Stirling's series avoids the difference of huge logarithms.
ND4J_BODY double log_poisson_mass(double k, double mean) {
  if (k < 100) return k * ::log(mean) - mean - ::log(::tgamma(k + 1));
  const double excess = (mean - k) / k;
  return k * (::log1p(excess) - excess) - 0.5 * ::log(2 * std::numbers::pi * k) - 1 / (12 * k);
}

// Hörmann's transformed rejection (PTRS, 1993), which holds for a mean of 10 or more.
ND4J_BODY double large_poisson(Draws& draws, double mean) {
  const double b = 0.931 + 2.53 * ::sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  for (;;) {
    const double u = draws.unit() - 0.5;
    const double v = draws.unit();
    const double margin = 0.5 - ::fabs(u);
    const double k = ::floor((2 * a / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if (k >= 0 && ::log(height) <= log_poisson_mass(k, mean)) return k;
  }
}

struct Poisson {
  ND4J_BODY double operator()(Draws& draws, double mean) const {
    if (mean < 0 || !std::isfinite(mean)) return NAN;
    if (mean >= 10) return large_poisson(draws, mean);
    // Counts the arrivals of a unit-rate process before time `mean`.
    int arrivals = 0;
    for (double product = draws.unit() * ::exp(mean); product > 1; ++arrivals) product *= draws.unit();
    return arrivals;
  }
};

// Marsaglia and Tsang (2000), at rate 1.
struct Gamma {
  ND4J_BODY double operator()(Draws& draws, double shape) const {
    if (shape <= 0 || !std::isfinite(shape)) return NAN;
    const double boost = shape < 1 ? ::pow(draws.unit(), 1 / shape) : 1;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (;;) {
      const double x = draws.normal();
      const double step = x / (3 * ::sqrt(d));
      const double growth = step * (3 + step * (3 + step));  // (1 + step)^3 - 1
      if (step > -1 && ::log(draws.unit()) < x * x / 2 + d * (::log1p(growth) - growth)) {
        return d * (1 + growth) * boost;
      }
    }
  }
};

// Replaces each parameter with a sample.
template <class T, class Distribution>
struct SampleInPlace {
  T* elements;
  uint64_t root;
  uint64_t node;

  ND4J_BODY void operator()(int64_t i) const {
    Draws draws(root, node, i);
    elements[i] = static_cast<T>(Distribution()(draws, elements[i]));
  }
};

template <class T>
struct CountSuccesses {
  T* counts;
  const T* probabilities;
  int64_t element_stride;
  int64_t trial_stride;
  int64_t trials;
  RandomStream stream;

  ND4J_BODY void operator()(int64_t i) const {
    int64_t successes = 0;
    for (int64_t trial = 0; trial < trials; ++trial) {
      const T chance = probabilities[i * element_stride + trial * trial_stride];
      successes += stream.unit_at(static_cast<uint64_t>(i + 1) * (trial + 1)) < chance ? 1 : 0;
    }
    counts[i] = static_cast<T>(successes);
  }
};

// Turns probabilities into the highest running sum so far, which ascends even if one is negative or NaN. It is one
// serial pass a row because seeded results depend on the order of the additions.
template <class T>
struct Accumulate {
  T* bounds;
  int64_t count;

  ND4J_BODY void operator()(int64_t row) const {
    T sum = 0;
    T highest = -1;
    for (int64_t i = row * count; i < (row + 1) * count; ++i) {
      sum += bounds[i];
      bounds[i] = highest = sum > highest ? sum : highest;
    }
  }
};

// The first of the ascending bounds that is at least `draw`, or else the last.
template <class T>
ND4J_BODY int64_t first_reaching(const T* bounds, int64_t count, T draw) {
  int64_t low = 0;
  for (; count > 1; count -= count / 2) low += bounds[low + count / 2 - 1] < draw ? count / 2 : 0;
  return low;
}

template <class T>
struct Choose {
  T* chosen;
  const T* values;
  const T* bounds;
  int64_t count;
  RandomStream stream;

  ND4J_BODY void operator()(int64_t i) const {
    chosen[i] = values[first_reaching<T>(bounds, count, stream.unit_at(i))];
  }
};

struct DrawIntegers {
  uint64_t* values;
  uint64_t low;
  uint64_t span;
  uint64_t root;
  uint64_t node;

  ND4J_BODY void operator()(int64_t i) const { values[i] = low + Draws(root, node, i).below(span); }
};

struct DrawClasses {
  int64_t* classes;
  const double* bounds;
  int64_t class_count;
  int64_t samples;
  uint64_t root;
  uint64_t node;

  ND4J_BODY void operator()(int64_t i) const {
    const double* row = bounds + i / samples * class_count;
    classes[i] = first_reaching(row, class_count, Draws(root, node, i).unit() * row[class_count - 1]);
  }
};

template <class Fill>
void fill_dense(const NDArray& z, const Fill& fill) {
  require(is_float(z.dtype()) || z.size() == 0, "needs a float array with memory, but got {}", z);
  staging::fill_reals(z, fill);
}

// `array` itself, if a body that writes `output` can read it as it is.
NDArray readable_beside(const NDArray& array, const NDArray& output) {
  const bool is_ready =
      array.dtype() == output.dtype() && array.is_dense() && array.data() != nullptr && !may_overlap(array, output);
  return is_ready ? array : staging::dense_copy(array, output.dtype());
}

template <class Distribution, class T>
void sample_in_place(const Random& random, const NDArray& parameters, T* elements) {
  const auto root = static_cast<uint64_t>(random.root());
  const auto node = static_cast<uint64_t>(random.node());
  backend::for_each(parameters.size(), 50, SampleInPlace<T, Distribution>{elements, root, node});
}

}  // namespace

void sample_poisson(const Random& random, const Operand& mean, const NDArray& z) {
  fill_dense(z, [&](const NDArray& dense, auto* elements) {
    dense.assign(mean);
    sample_in_place<Poisson>(random, dense, elements);
  });
}

void sample_gamma(const Random& random, const Operand& shape, const Operand& rate, const NDArray& z) {
  fill_dense(z, [&](const NDArray& dense, auto* elements) {
    const NDArray scale = where(rate > 0, 1 / cast(rate, dense.dtype()), NAN);
    require(broadcast_shapes(scale.shape(), z.shape()) == z.shape(), "rate {} does not broadcast to {}", scale, z);
    dense.assign(shape);
    sample_in_place<Gamma>(random, dense, elements);
    dense *= scale;
  });
}

void sample_binomial(const Random& random, int64_t trials, const NDArray& probabilities, Chances chances,
                     const NDArray& z) {
  const bool per_trial = chances == Chances::PerTrial;
  require(probabilities.size() == 1 || probabilities.size() >= (per_trial ? trials : z.size()),
          "needs a probability for each of {} {}, but got {}", per_trial ? trials : z.size(),
          per_trial ? "trials" : "elements", probabilities);
  const int64_t stride = probabilities.size() == 1 ? 0 : 1;
  fill_dense(z, [&]<class T>(const NDArray& dense, T* counts) {
    const NDArray chance = readable_beside(probabilities, dense);
    backend::for_each(z.size(), 2 * static_cast<double>(trials),
                      CountSuccesses<T>{counts, chance.data<T>(), per_trial ? 0 : stride, per_trial ? stride : 0,
                                        trials, RandomStream(random)});
  });
}

void sample_choice(const Random& random, const NDArray& values, const NDArray& probabilities, const NDArray& z) {
  require(values.size() == probabilities.size() && values.size() > 0,
          "needs values, and a probability for each, but got {} and {}", values, probabilities);
  fill_dense(z, [&]<class T>(const NDArray& dense, T* chosen) {
    const NDArray options = readable_beside(values, dense);
    const NDArray bounds = staging::dense_copy(probabilities, dense.dtype());
    backend::for_each(1, 0, Accumulate<T>{bounds.data<T>(), bounds.size()});
    backend::for_each(z.size(), 20,
                      Choose<T>{chosen, options.data<T>(), bounds.data<T>(), bounds.size(), RandomStream(random)});
  });
}

void sample_integers(const Random& random, uint64_t low, uint64_t span, const NDArray& z) {
  staging::fill_as(z, is_unsigned(z.dtype()) ? DType::UInt64 : DType::Int64, [&](const NDArray& dense) {
    backend::for_each(z.size(), 4,
                      DrawIntegers{static_cast<uint64_t*>(dense.data()), low, span,
                                   static_cast<uint64_t>(random.root()), static_cast<uint64_t>(random.node())});
  });
}

void sample_classes(const Random& random, const NDArray& logits, const NDArray& z) {
  staging::fill_as(z, DType::Int64, [&](const NDArray& dense) {
    const NDArray highest = max(where(isfinite(logits), logits, -INFINITY), 1, true);
    const NDArray bounds = empty(logits.shape(), DType::Float64);
    bounds.assign(where(isfinite(logits), exp(cast(logits, compute_type(logits.dtype())) - highest), 0));
    const int64_t count = logits.shape(1);
    backend::for_each(logits.shape(0), static_cast<double>(count), Accumulate<double>{bounds.data<double>(), count});
    backend::for_each(z.size(), 20,
                      DrawClasses{dense.data<int64_t>(), bounds.data<double>(), count, z.shape(1),
                                  static_cast<uint64_t>(random.root()), static_cast<uint64_t>(random.node())});
  });
}

}  // namespace nd4j::legacy
