// Max and average pooling, and their gradients.

#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/convolution/topic.h"
#include "ops/convolution/windows.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

// Up to this many taps, combining whole taps element-wise beats reducing each small window.
constexpr int64_t kMostFusedTaps = 16;

// One call's geometry. The bodies below see every array as [batch, channel, spatial...].
class Pooling {
 public:
  Pooling(const OpContext& op, size_t spatial_rank)
      : channels_last_(op.int_arg_or(4 * spatial_rank + 2, 0) != 0),
        counts_padding_(op.int_arg_or(4 * spatial_rank + 1, 0) != 0),
        x_(channels_first(checked_images(op, spatial_rank))),
        windows_(x_.shape(), op.ints, op.int_arg(4 * spatial_rank, "same") != 0 ? Padding::Same : Padding::Given) {}

  [[nodiscard]] NDArray channels_first(const NDArray& array) const {
    if (!channels_last_) return array;
    Dims axes{0, array.rank() - 1};
    for (int axis = 1; axis < array.rank() - 1; ++axis) axes.push_back(axis);
    return array.permute(axes);
  }

  // In the caller's order of axes.
  [[nodiscard]] Dims result_shape() const {
    Dims shape = windows_.pooled_shape(x_.shape());
    if (channels_last_) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
    return shape;
  }

  void max(const NDArray& out) const { combine(Reducer::Max, windows_.padded(x_, lowest_value(x_.dtype())), out); }

  void average(const NDArray& out) const {
    const DType dtype = compute_type(x_.dtype());
    const NDArray sums = dtype == out.dtype() ? out : empty(out.shape(), dtype);
    combine(Reducer::Sum, windows_.padded(x_, 0), sums);
    out.assign(per_tap(sums));
  }

  void max_gradient(const NDArray& g, const NDArray& out) const { windows_.fold_at_maxima(x_, g, out); }

  void average_gradient(const NDArray& g, const NDArray& out) const {
    windows_.fold(windows_.spread(per_tap(cast(g, compute_type(g.dtype())))), out);
  }

 private:
  static const NDArray& checked_images(const OpContext& op, size_t spatial_rank) {
    const NDArray& x = op.input(0);
    require(x.shape().size() == spatial_rank + 2, "x must have rank {}, but has shape {}", spatial_rank + 2, x.shape());
    return x;
  }

  // The maximum or the sum of each window.
  void combine(Reducer reducer, const NDArray& padded, const NDArray& out) const {
    if (windows_.tap_count() > kMostFusedTaps) {
      return out.assign(Reduction(windows_.columns_of(padded), {reducer, all_axes(windows_.rank()) << 2}, out.dtype()));
    }
    Expr result = windows_.tap_of(padded, 0);
    for (int64_t tap = 1; tap < windows_.tap_count(); ++tap) {
      const NDArray values = windows_.tap_of(padded, tap);
      result = reducer == Reducer::Max ? maximum(result, values) : result + values;
    }
    out.assign(result);
  }

  // Divides by the number of taps that count in each window. A window that is all padding averages to 0.
  [[nodiscard]] Expr per_tap(const Expr& totals) const {
    if (counts_padding_ || !windows_.has_padding()) return totals / windows_.tap_count();
    Dims plane = x_.shape();
    plane[0] = plane[1] = 1;
    const NDArray counts = empty(windows_.pooled_shape(plane), totals.dtype());
    combine(Reducer::Sum, windows_.padded(ones(plane, totals.dtype()), 0), counts);
    counts.assign(maximum(counts, 1));
    return totals / counts;
  }

  bool channels_last_;
  bool counts_padding_;
  NDArray x_;
  Windows windows_;
};

struct PoolingOp {
  std::string name;
  std::vector<std::string> synonyms;
  std::vector<std::string> gradient_synonyms;
  std::string summary;
  std::string arguments;
  size_t spatial_rank;
  DTypeSet dtypes;
  int listed_ints;
  void (Pooling::*forward)(const NDArray& out) const;
  void (Pooling::*backward)(const NDArray& g, const NDArray& out) const;
};

void add_pair(OpList& ops, const PoolingOp& kind) {
  const size_t rank = kind.spatial_rank;
  ops.push_back({.name = kind.name,
                 .synonyms = kind.synonyms,
                 .summary = kind.summary,
                 .arguments = kind.arguments,
                 .inputs = {{"x", kind.dtypes}},
                 .outputs = {{"z", kind.dtypes}},
                 .listing = {1, 1, false, 0, kind.listed_ints},
                 .shape = [rank](const OpContext& op) -> Shapes {
                   return {{Pooling(op, rank).result_shape(), op.input(0).dtype(), op.input(0).order()}};
                 },
                 .run =
                     [rank, forward = kind.forward](const OpContext& op) {
                       const Pooling pooling(op, rank);
                       (pooling.*forward)(pooling.channels_first(op.output(0)));
                     }});
  ops.push_back({.name = kind.name + "_bp",
                 .synonyms = kind.gradient_synonyms,
                 .summary = "Gradient of `" + kind.name + "`",
                 .arguments = kind.arguments,
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1, false, 0, static_cast<int>(4 * rank + 2)},
                 .shape = [rank](const OpContext& op) -> Shapes {
                   incoming_gradient(op.input(1), Pooling(op, rank).result_shape());
                   return {shape_like(op.input(0))};
                 },
                 .run =
                     [rank, backward = kind.backward](const OpContext& op) {
                       const Pooling pooling(op, rank);
                       const NDArray g = incoming_gradient(op.input(1), pooling.result_shape());
                       (pooling.*backward)(pooling.channels_first(g), pooling.channels_first(op.output(0)));
                     }});
}

}  // namespace

void add_pooling(OpList& ops) {
  const std::string geometry = "ints: kH, kW, strideH, strideW, padH, padW, dilationH, dilationW, same, ";
  add_pair(ops, {.name = "maxpool2d",
                 .synonyms = {"MaxPool2D", "MaxPool", "maxpool"},
                 .gradient_synonyms = {"MaxPool2D_bp", "MaxPool_bp"},
                 .summary = "The largest element of each window, or NaN if it has one",
                 .arguments = geometry + "unused = 0, nhwc = 0",
                 .spatial_rank = 2,
                 .dtypes = kNumbers,
                 .listed_ints = 9,
                 .forward = &Pooling::max,
                 .backward = &Pooling::max_gradient});
  add_pair(ops, {.name = "avgpool2d",
                 .synonyms = {"AvgPool2D", "AvgPool", "avgpool"},
                 .summary = "The mean of each window",
                 .arguments = geometry + "countPadding = 0, nhwc = 0",
                 .spatial_rank = 2,
                 .dtypes = kFloats,
                 .listed_ints = 10,
                 .forward = &Pooling::average,
                 .backward = &Pooling::average_gradient});
}

}  // namespace nd4j::ops
