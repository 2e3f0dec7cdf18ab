// Ops that count values into bins.

#include <cmath>

#include "array/indexing.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/arrays/moving.h"

namespace nd4j::ops {
namespace {

// Without weights, each position counts 1.
void tally(const NDArray& z, const NDArray& positions, const NDArray* weights) {
  if (weights == nullptr) return assign_reshaped(z, count_positions(positions, z.size()));
  z.assign(0);
  scatter_rows(Combine::Add, z, positions, *weights, z.rank());
}

int64_t largest(const NDArray& values) {
  return values.size() == 0 ? -1 : std::clamp<int64_t>(values.max().item<int64_t>(), -1, kMaxElements);
}

struct Bins {
  const NDArray* weights = nullptr;
  int64_t least = 0;
  int64_t most = kMaxElements;
  DType dtype = DType::Int32;
};

Bins bins_of(const OpContext& op) {
  Bins bins{.least = op.int_arg_or(0, 0), .most = op.int_arg_or(1, kMaxElements)};
  if (op.ints.size() > 2) bins.dtype = dtype_from_code(op.ints[2]);
  const auto is_length = [&](size_t i) { return op.input(i).size() == 1 && is_integer(op.input(i).dtype()); };
  if (op.inputs.size() == 3 && !(is_length(1) && is_length(2))) {
    // TensorFlow's form: an exact length, and weights that may be empty.
    bins.least = bins.most = integer_of(op, is_length(1) ? 1 : 2);
    bins.weights = &op.input(is_length(1) ? 2 : 1);
  } else if (op.inputs.size() >= 3) {
    const size_t last = op.inputs.size() - 1;
    bins.least = integer_of(op, last - 1);
    bins.most = op.input(last).size() == 0 ? bins.least : integer_of(op, last);
    bins.dtype = op.input(1).dtype();
  }
  if (op.inputs.size() % 2 == 0) bins.weights = &op.input(1);
  if (bins.weights != nullptr) {
    bins.dtype = bins.weights->dtype();
    require(bins.weights->size() <= 1 || bins.weights->shape() == op.input(0).shape(),
            "weights {} need the shape of the values {}", *bins.weights, op.input(0));
    if (bins.weights->size() == 0) bins.weights = nullptr;
  }
  return bins;
}

Shapes bincount_shape(const OpContext& op) {
  const Bins bins = bins_of(op);
  require(bins.most >= 0, "the greatest length is {}", bins.most);
  const int64_t wanted = bins.least >= bins.most ? bins.most : std::max(largest(op.input(0)) + 1, bins.least);
  return {{{std::min(wanted, bins.most)}, bins.dtype}};
}

void bincount(const OpContext& op) {
  const NDArray& values = op.input(0);
  require(values.size() == 0 || values.min().item<double>() >= 0, "the values must not be negative");
  tally(op.output(0), as_positions(values), bins_of(op).weights);
}

Shapes confusion_shape(const OpContext& op) {
  for (const NDArray& input : op.inputs)
    require(input.size() == op.input(0).size(), "needs as many of each input as labels {}, but got {}", op.input(0),
            input);
  const int64_t classes = op.ints.empty() ? std::max(largest(op.input(0)), largest(op.input(1))) + 1 : op.ints[0];
  require(classes >= 0, "the count of classes is {}", classes);
  return {{{classes, classes}, given_dtype_or(op, op.dtype_arg_or(0, DType::Int64))}};
}

void confusion_matrix(const OpContext& op) {
  const int64_t classes = op.output(0).shape(0);
  const NDArray cells = checked_positions(op.input(0), classes) * classes + checked_positions(op.input(1), classes);
  tally(op.output(0), cells, op.has_input(2) ? &op.input(2) : nullptr);
}

Shapes histogram_shape(int64_t bins) {
  require(bins > 0, "needs at least one bin, but got {}", bins);
  return {{{bins}, DType::Int64}};
}

// Values beyond the range go to the bin at that end, and NaN to the first.
void count_into_bins(const NDArray& x, double low, double high, const NDArray& z) {
  require(std::isfinite(high - low), "the range from {} to {} is not finite", low, high);
  const auto bins = static_cast<double>(z.size());
  const NDArray positions = empty(x.shape(), DType::Int64);
  positions.assign(clip((cast(x, DType::Float64) - low) / ((high - low) / bins), 0.0, bins - 1));
  tally(z, positions.flatten(), nullptr);
}

void histogram(const OpContext& op) {
  const NDArray& x = op.input(0);
  if (x.size() == 0) return op.output(0).assign(0);
  count_into_bins(x, x.min().item<double>(), x.max().item<double>(), op.output(0));
}

void histogram_fixed_width(const OpContext& op) {
  const auto range = op.input(1).to_vector<double>();
  require(range[0] < range[1], "the range must ascend, but is from {} to {}", range[0], range[1]);
  count_into_bins(op.input(0), range[0], range[1], op.output(0));
}

}  // namespace

void add_counts(OpList& ops) {
  ops.push_back(
      {.name = "bincount",
       .summary = "How often each integer from 0 up occurs, or the sum of its weights. Three inputs are the "
                  "values and either both limits on the length, or weights and the exact length",
       .arguments = "ints: the least length = 0, the greatest length, the dtype's code = that of input 1, or int32",
       .inputs = {shaping("values"), shaping("weights", Presence::Optional), shaping("minLength", Presence::Optional),
                  shaping("maxLength", Presence::Optional)},
       .outputs = {{"z"}},
       .listing = {1, 1},
       .shape = bincount_shape,
       .run = bincount});
  ops.push_back({.name = "confusion_matrix",
                 .summary = "z[label, prediction] counts that pair, or sums its weights",
                 .arguments = "ints: the count of classes = the largest + 1; dtypes: the result's = int64",
                 .inputs = {shaping("labels"), shaping("predictions"), {"weights", kNumbers, Presence::Optional}},
                 .outputs = {{"z"}},
                 .listing = {2, 1, false, 0, -2},
                 .shape = confusion_shape,
                 .run = confusion_matrix});
  ops.push_back({.name = "histogram",
                 .summary = "The int64 counts of x in equal bins from its minimum to its maximum",
                 .arguments = "ints: the count of bins",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, false, 0, 1},
                 .shape = [](const OpContext& op) { return histogram_shape(op.int_arg(0, "bins")); },
                 .run = histogram});
  ops.push_back(
      {.name = "histogram_fixed_width",
       .summary = "The int64 counts of x in equal bins over a range; values beyond it go to the bin at that end",
       .arguments = "ints: the count of bins, unless `bins` is given = 100",
       .inputs = {{"x"}, {"range"}, shaping("bins", Presence::Optional)},
       .outputs = {{"z"}},
       .listing = {2, 1},
       .shape =
           [](const OpContext& op) {
             require(op.input(1).size() == 2, "the range must be two numbers, but is {}", op.input(1));
             return histogram_shape(op.has_input(2) ? integer_of(op, 2) : op.int_arg_or(0, 100));
           },
       .run = histogram_fixed_width});
}

}  // namespace nd4j::ops
