// The reductions of one operand or two. Any temporary has the size of the result.

#include <numbers>

#include "legacy/condition.h"
#include "legacy/tables.h"

namespace nd4j::legacy {
namespace {

using In = const ReduceOperands&;

// Elements in each result.
double count(In in) {
  double elements = 1;
  for (int axis = 0; axis < in.x.rank(); ++axis) {
    if (contains(in.axes, axis)) elements *= static_cast<double>(in.x.shape()[axis]);
  }
  return elements;
}

void write(In in, Reducer reducer, const Operand& values, double divisor = 1, bool root = false) {
  in.z.assign(Reduction(values, {reducer, in.axes, divisor, root}, in.z.dtype(), true));
}

// A step on the way, which is not rounded to z's dtype.
NDArray partial(In in, Reducer reducer, const Operand& values) {
  return Reduction(values, {reducer, in.axes}, in.real_dtype, true).eval();
}

void write_sum(In in, const Operand& values) { write(in, Reducer::Sum, values); }
void write_mean(In in, const Operand& values) { write(in, Reducer::Sum, values, count(in)); }
void write_any(In in, const Expr& truths) { write(in, Reducer::Max, truths); }
void write_all(In in, const Expr& truths) { write(in, Reducer::Min, truths); }

void euclidean_norm(In in) { write(in, Reducer::Norm, in.x); }

// Dividing by the element whose power is largest keeps every power finite.
void p_norm(In in) {
  const double order = in.params.real(0);
  const Expr size = abs(in.real_x());
  const NDArray extreme = partial(in, order < 0 ? Reducer::Min : Reducer::Max, size);
  const NDArray scale = where(isfinite(extreme) & (extreme > 0), extreme, 1);
  in.z.assign(scale * pow(partial(in, Reducer::Sum, pow(size / scale, order)), 1 / order));
}

Expr entropy_terms(In in, Expr (*logarithm)(const Operand&)) {
  const Expr x = in.real_x();
  return where(x == 0, 0, -x * logarithm(x));
}

Expr benchmark_load(In in) {
  using std::numbers::e, std::numbers::pi;
  const Expr x = in.real_x();
  return x * x * x + log(x) * sin(x) / tanh(e * pi * x) * sqrt(pi / x) - atan(e / x);
}

Expr matches(In in) { return meets_condition(in.x, in.params[0], in.params[1], in.params[2]); }

// The position within its TAD of each element that meets the condition, and -1 for the others.
Expr matching_positions(In in) {
  return where(matches(in), positions(reduced_shape(in.x.shape(), ~in.axes, true)), -1);
}

// Normalising first keeps the products finite.
Expr cosine_terms(In in) {
  return (in.real_x() / partial(in, Reducer::Norm, in.x)) * (in.real_y() / partial(in, Reducer::Norm, in.y));
}

void jaccard_distance(In in) {
  in.z.assign(1 - partial(in, Reducer::Sum, minimum(in.x, in.y)) / partial(in, Reducer::Sum, maximum(in.x, in.y)));
}

void count_unequal(In in) {
  const Expr size = maximum(maximum(abs(in.real_x()), abs(in.real_y())), 1);
  const Expr is_close = isfinite(size) & (cast(distance(in.x, in.y), in.real_dtype) <= in.params[2] * size);
  write_sum(in, (in.x != in.y) & !is_close);
}

template <bool kRoot>
void spread(In in) {
  if (count(in) == 1) return in.z.assign(0);
  write(in, Reducer::SquaredDeviations, in.x, count(in) - (in.bias_corrected ? 1 : 0), kRoot);
}

}  // namespace

constinit const Table<ReduceOp> kReduceFloat{
    {0, "Mean", [](In in) { write_mean(in, in.x); }, NAN},
    {1, "AMean", [](In in) { write_mean(in, abs(in.real_x())); }},
    {2, "Norm1", [](In in) { write_sum(in, abs(in.real_x())); }},
    {3, "Norm2", euclidean_norm},
    {4, "NormMax", [](In in) { write(in, Reducer::Max, magnitude(in.x)); }},
    {5, "NormFrobenius", euclidean_norm},
    {6, "NormP", p_norm},
    {7, "SquaredNorm", [](In in) { write_sum(in, square(in.real_x())); }},
    {8, "Entropy", [](In in) { write_sum(in, entropy_terms(in, log)); }},
    {9, "LogEntropy", [](In in) { in.z.assign(log(partial(in, Reducer::Sum, entropy_terms(in, log)))); }},
    {10, "ShannonEntropy", [](In in) { write_sum(in, entropy_terms(in, log2)); }},
    {12, "ReduceFloatBenchmarkOp", [](In in) { write_mean(in, benchmark_load(in)); }},
};

constinit const Table<ReduceOp> kReduceSame{
    {0, "Sum", [](In in) { write_sum(in, in.x); }},
    {1, "Max", [](In in) { write(in, Reducer::Max, in.x); }, -INFINITY},
    {2, "Min", [](In in) { write(in, Reducer::Min, in.x); }, INFINITY},
    {3, "Prod", [](In in) { write(in, Reducer::Product, in.x); }, 1},
    {4, "ASum", [](In in) { write_sum(in, abs(in.x)); }},
    {5, "AMax", [](In in) { write(in, Reducer::Max, magnitude(in.x)); }},
    {6, "AMin", [](In in) { write(in, Reducer::Min, magnitude(in.x)); }},
    {7, "ReduceSameBenchmarkOp", [](In in) { write_sum(in, benchmark_load(in)); }},
};

constinit const Table<ReduceOp> kReduceBool{
    {0, "Any", [](In in) { write_any(in, in.x != false); }},
    {1, "All", [](In in) { write_all(in, in.x != false); }, 1},
    {2, "IsFinite", [](In in) { write_all(in, isfinite(in.x)); }, 1},
    {3, "IsInfOrNan", [](In in) { write_any(in, !isfinite(in.x)); }},
    {4, "IsNan", [](In in) { write_any(in, isnan(in.x)); }},
    {5, "IsInf", [](In in) { write_any(in, isinf(in.x)); }},
    {6, "IsPositive", [](In in) { write_any(in, in.x > 0); }},
    {7, "IsNegative", [](In in) { write_any(in, in.x < 0); }},
};

constinit const Table<ReduceOp> kReduceLong{
    {0, "CountNonZero", [](In in) { write_sum(in, in.x != false); }},
    {1, "CountZero", [](In in) { write_sum(in, !in.x); }},
    {2, "MatchCondition", [](In in) { write_sum(in, matches(in)); }},
};

constinit const Table<ReduceOp> kReduce3{
    {0, "ManhattanDistance", [](In in) { write_sum(in, distance(in.x, in.y)); }},
    {1, "EuclideanDistance", [](In in) { write(in, Reducer::Norm, distance(in.x, in.y)); }},
    {2, "CosineSimilarity", [](In in) { write_sum(in, cosine_terms(in)); }},
    {3, "Dot", [](In in) { write_sum(in, in.real_x() * in.real_y()); }},
    {4, "EqualsWithEps", count_unequal},
    {5, "CosineDistance", [](In in) { in.z.assign(1 - partial(in, Reducer::Sum, cosine_terms(in))); }},
    {6, "JaccardDistance", jaccard_distance},
    {7, "SimpleHammingDistance", [](In in) { write_mean(in, in.x != in.y); }},
};

constinit const Table<ReduceOp> kIndexReduce{
    {0, "IndexMax", [](In in) { write(in, Reducer::ArgMax, in.x); }},
    {1, "IndexMin", [](In in) { write(in, Reducer::ArgMin, in.x); }},
    {2, "IndexAbsoluteMax", [](In in) { write(in, Reducer::ArgMax, magnitude(in.x)); }},
    {3, "IndexAbsoluteMin", [](In in) { write(in, Reducer::ArgMin, magnitude(in.x)); }},
    // Unsigned, -1 is larger than any position.
    {4, "FirstIndex", [](In in) { write(in, Reducer::Min, cast(matching_positions(in), DType::UInt64)); }, -1},
    {5, "LastIndex", [](In in) { write(in, Reducer::Max, matching_positions(in)); }, -1},
};

constinit const Table<ReduceOp> kSummaryStats{
    {0, "SummaryStatsVariance", spread<false>},
    {1, "SummaryStatsStandardDeviation", spread<true>},
};

}  // namespace nd4j::legacy
