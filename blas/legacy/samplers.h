#pragma once

// Distributions that take a varying number of draws for each element. They fill z, which has a float dtype unless
// they draw integers, and leave the generator's state alone. Element i, in row-major order, depends only on that state
// and i.

#include "nd4j/random.h"

namespace nd4j::legacy {

// A parameter is a number, or broadcasts to z. One outside its distribution's domain gives NaN.
void sample_poisson(const Random& random, const Operand& mean, const NDArray& z);
void sample_gamma(const Random& random, const Operand& shape, const Operand& rate, const NDArray& z);

enum class Chances : uint8_t { PerElement, PerTrial };

// ND4J's stream, in which trial t of element i uses draw (i + 1) * (t + 1). `probabilities` holds one value, or one
// for each element of z or each trial.
void sample_binomial(const Random& random, int64_t trials, const NDArray& probabilities, Chances chances,
                     const NDArray& z);

// values[f], for the first f at which the running sum of `probabilities` reaches draw i, or else the last value.
// Both have one length, which is not 0.
void sample_choice(const Random& random, const NDArray& values, const NDArray& probabilities, const NDArray& z);

// Integers low + k, with k uniform below `span`, which is not 0. The sum wraps, so `low` may be a negative number's
// bits.
void sample_integers(const Random& random, uint64_t low, uint64_t span, const NDArray& z);

// Each row of z takes column numbers of the same row of float `logits`, with chances proportional to their
// exponentials. A logit that is not finite has no chance, and a row of only those gives 0.
void sample_classes(const Random& random, const NDArray& logits, const NDArray& z);

}  // namespace nd4j::legacy
