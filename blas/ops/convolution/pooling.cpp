// Max, average and p-norm pooling with their gradients, and grey-scale dilation.

#include "backend/pooling.h"

#include "core/dtypes.h"
#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/convolution/tap_positions.h"
#include "ops/convolution/topic.h"
#include "ops/convolution/windows.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

// Small whole powers take no logarithm.
Expr power(const Expr& base, double exponent) {
  if (exponent == 1) return base;
  if (exponent == 2) return square(base);
  return exponent == 0.5 ? sqrt(base) : pow(base, exponent);
}

// One call's geometry. The bodies below see every array as [batch, channel, spatial...].
class Pooling {
 public:
  Pooling(const OpContext& op, size_t spatial_rank)
      : format_{op.int_arg_or(4 * spatial_rank + 2, 0) != 0},
        extra_(op.int_arg_or(4 * spatial_rank + 1, 0)),
        x_(channels_first(checked_images(op, spatial_rank))),
        windows_(x_.shape(), op.ints, op.int_arg(4 * spatial_rank, "same") != 0 ? Padding::Same : Padding::Given) {}

  [[nodiscard]] NDArray channels_first(const NDArray& array) const { return format_.channels_first(array); }

  // In the caller's order of axes.
  [[nodiscard]] Dims result_shape() const { return format_.restored(windows_.pooled_shape(x_.shape())); }

  void max(const NDArray& out) const {
    if (pooled_by_backend(true, out, nullptr)) return;
    windows_.combine(Reducer::Max, windows_.padded(x_, lowest_value(x_.dtype())), out);
  }

  void average(const NDArray& out) const {
    if (pooled_by_backend(false, out, nullptr)) return;
    const DType dtype = compute_type(x_.dtype());
    const NDArray sums = dtype == out.dtype() ? out : empty(out.shape(), dtype);
    windows_.combine(Reducer::Sum, windows_.padded(x_, 0), sums);
    out.assign(per_tap(sums));
  }

  void max_gradient(const NDArray& g, const NDArray& out) const {
    if (!pooled_by_backend(true, g, &out)) windows_.fold_at_maxima(x_, g, out);
  }

  void average_gradient(const NDArray& g, const NDArray& out) const {
    if (pooled_by_backend(false, g, &out)) return;
    windows_.fold(windows_.spread(per_tap(cast(g, compute_type(g.dtype())))), out);
  }

  void norm(const NDArray& out) const { out.assign(power(sums_of_powers(), 1.0 / static_cast<double>(extra_))); }

  void norm_gradient(const NDArray& g, const NDArray& out) const {
    const auto p = static_cast<double>(extra_);
    const NDArray factors = sums_of_powers();
    factors.assign(p == 1 ? cast(g, factors.dtype()) : where(factors == 0, 0, g / power(factors, 1 - 1 / p)));
    const NDArray sums = out.dtype() == factors.dtype() ? out : empty(out.shape(), factors.dtype());
    windows_.fold(windows_.spread(factors), sums);
    out.assign(sums * (p == 2 ? Expr(x_) : p == 1 ? sign(x_) : sign(x_) * power(abs(cast(x_, sums.dtype())), p - 1)));
  }

  // Each window's first maximum, as a position among one image's elements in the caller's order of axes.
  void find_maxima(const NDArray& out) const {
    const NDArray windows = windows_.columns_of(windows_.padded(x_, lowest_value(x_.dtype())));
    const NDArray taps = Reduction::argmax(windows, {2, 3}).eval();
    const Dims steps = format_.channels_first(dense_strides(format_.restored(x_.shape())));
    find_in_images(windows_, taps, steps, out);
  }

 private:
  static const NDArray& checked_images(const OpContext& op, size_t spatial_rank) {
    const NDArray& x = op.input(0);
    require(x.shape().size() == spatial_rank + 2, "x must have rank {}, but has shape {}", spatial_rank + 2, x.shape());
    return x;
  }

  bool pooled_by_backend(bool is_max, const NDArray& pooled, const NDArray* dx) const {
    using Kind = backend::PoolingKind;
    if (x_.size() == 0 || pooled.size() == 0 || pooled.dtype() != x_.dtype()) return false;
    Dims taps;
    for (const WindowAxis& axis : windows_.axes()) taps.push_back(axis.taps);
    const Kind kind = is_max ? Kind::Max : extra_ != 0 ? Kind::AverageWithPadding : Kind::Average;
    return backend::pool({kind, taps, windows_.geometry()}, x_, pooled, dx);
  }

  [[nodiscard]] NDArray sums_of_powers() const {
    NDArray sums = empty(windows_.pooled_shape(x_.shape()), compute_type(x_.dtype()));
    windows_.combine(Reducer::Sum, windows_.padded(x_, 0), sums, [&](const NDArray& values, int64_t) {
      return power(abs(cast(values, sums.dtype())), static_cast<double>(extra_));
    });
    return sums;
  }

  // Divides by the number of taps that count in each window. A window that is all padding averages to 0.
  [[nodiscard]] Expr per_tap(const Expr& totals) const {
    if (extra_ != 0 || !windows_.has_padding()) return totals / windows_.tap_count();
    Dims plane = x_.shape();
    plane[0] = plane[1] = 1;
    const NDArray counts = empty(windows_.pooled_shape(plane), totals.dtype());
    windows_.combine(Reducer::Sum, windows_.padded(ones(plane, totals.dtype()), 0), counts);
    counts.assign(maximum(counts, 1));
    return totals / counts;
  }

  ImageFormat format_;
  int64_t extra_;  // Whether an average counts the padding, or the p of a norm.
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
  bool takes_power = false;
  void (Pooling::*forward)(const NDArray& out) const;
  void (Pooling::*backward)(const NDArray& g, const NDArray& out) const;
};

void add_pair(OpList& ops, const PoolingOp& kind) {
  const size_t rank = kind.spatial_rank;
  const auto result_shape = [rank, takes_power = kind.takes_power](const OpContext& op) {
    if (takes_power)
      require(op.int_arg(4 * rank + 1, "p") >= 1, "p must be at least 1, but is {}", op.ints[4 * rank + 1]);
    return Pooling(op, rank).result_shape();
  };
  ops.push_back({.name = kind.name,
                 .synonyms = kind.synonyms,
                 .summary = kind.summary,
                 .arguments = kind.arguments,
                 .inputs = {{"x", kind.dtypes}},
                 .outputs = {{"z", kind.dtypes}},
                 .listing = {1, 1, false, 0, kind.listed_ints},
                 .shape = [result_shape](const OpContext& op) -> Shapes {
                   return {{result_shape(op), op.input(0).dtype(), op.input(0).order()}};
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
                 .listing = {2, 1, false, kind.takes_power ? 1 : 0, static_cast<int>(4 * rank + 2)},
                 .shape = [result_shape](const OpContext& op) -> Shapes {
                   incoming_gradient(op.input(1), result_shape(op));
                   return {shape_like(op.input(0))};
                 },
                 .run =
                     [rank, backward = kind.backward](const OpContext& op) {
                       const Pooling pooling(op, rank);
                       const NDArray g = incoming_gradient(op.input(1), pooling.result_shape());
                       (pooling.*backward)(pooling.channels_first(g), pooling.channels_first(op.output(0)));
                     }});
}

OpDef max_with_positions(const std::string& geometry) {
  return {.name = "max_pool_with_argmax",
          .summary = "`maxpool2d`, and the row-major position of each result within its image",
          .arguments = geometry + "unused = 0, nhwc = 0; dtypes: of the positions = int64",
          .inputs = {{"x"}},
          .outputs = {{"z"}, {"positions", kIntegers}},
          .listing = {1, 2, false, 0, 9},
          .shape = [](const OpContext& op) -> Shapes {
            const Dims shape = Pooling(op, 2).result_shape();
            return {{shape, op.input(0).dtype()}, {shape, op.dtype_arg_or(0, DType::Int64)}};
          },
          .run =
              [](const OpContext& op) {
                if (op.output(0).size() == 0) return;
                const Pooling pooling(op, 2);
                pooling.max(pooling.channels_first(op.output(0)));
                pooling.find_maxima(pooling.channels_first(op.output(1)));
              }};
}

Windows dilation_windows(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& w = op.input(1);
  require(x.rank() == 4 && w.rank() == 3 && w.shape(2) == x.shape(3),
          "x must be [batch, height, width, channels] and w [kH, kW, channels], but they are {} and {}", x.shape(),
          w.shape());
  const bool same = op.int_arg(0, "same") != 0;
  Dims steps(op.ints.subspan(1));
  if (op.has_input(3)) {
    steps = op.input_ints(2);
    for (const int64_t stride : op.input_ints(3)) steps.push_back(stride);
  }
  require(steps.size() == 8, "needs four rates and four strides, but got {}", steps);
  return {ImageFormat{true}.channels_first(x.shape()),
          Dims{w.shape(0), w.shape(1), steps[5], steps[6], 0, 0, steps[1], steps[2]},
          same ? Padding::Same : Padding::Given};
}

void dilate(const OpContext& op) {
  const ImageFormat format{true};
  const Windows windows = dilation_windows(op);
  // Adding to an integer's lowest value would wrap.
  const NDArray x = is_float(op.input(0).dtype()) ? op.input(0) : op.input(0).astype(DType::Float64);
  const NDArray w = op.input(1).permute({2, 0, 1}).expand_dims(3).expand_dims(4);
  windows.combine(Reducer::Max, windows.padded(format.channels_first(x), lowest_value(x.dtype())),
                  format.channels_first(op.output(0)), [&](const NDArray& values, int64_t tap) {
                    return values + (tap < 0 ? w : w(Slice{}, tap / w.shape(2), tap % w.shape(2)));
                  });
}

OpDef dilation() {
  return {.name = "dilation2d",
          .summary = "The largest sum of an element and its tap of w, in each window of NHWC images",
          .arguments = "ints: same, then four rates and four strides unless they are inputs",
          .inputs = {{"x"},
                     {"w"},
                     {"rates", kIntegers, Presence::Optional, true},
                     {"strides", kIntegers, Presence::Optional, true}},
          .outputs = {{"z"}},
          .listing = {2, 1, false, 0, 1},
          .shape = [](const OpContext& op) -> Shapes {
            const ImageFormat format{true};
            const Windows windows = dilation_windows(op);
            return {{format.restored(windows.pooled_shape(format.channels_first(op.input(0).shape()))),
                     op.input(1).dtype()}};
          },
          .run = dilate};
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
  add_pair(ops, {.name = "pnormpool2d",
                 .synonyms = {"PnormPool2D", "PnormPool", "pnormpool"},
                 .summary = "The p-norm of each window",
                 .arguments = geometry + "p, nhwc = 0",
                 .spatial_rank = 2,
                 .dtypes = kFloats,
                 .listed_ints = 10,
                 .takes_power = true,
                 .forward = &Pooling::norm,
                 .backward = &Pooling::norm_gradient});
  const std::string solid = "ints: the kernel, strides, paddings and dilations, each for D, H and W; same, ";
  add_pair(ops, {.name = "maxpool3dnew",
                 .summary = "`maxpool2d` with three spatial axes",
                 .arguments = solid + "unused = 0, ndhwc = 0",
                 .spatial_rank = 3,
                 .dtypes = kNumbers,
                 .listed_ints = 14,
                 .forward = &Pooling::max,
                 .backward = &Pooling::max_gradient});
  add_pair(ops, {.name = "avgpool3dnew",
                 .summary = "`avgpool2d` with three spatial axes",
                 .arguments = solid + "countPadding = 0, ndhwc = 0",
                 .spatial_rank = 3,
                 .dtypes = kFloats,
                 .listed_ints = 14,
                 .forward = &Pooling::average,
                 .backward = &Pooling::average_gradient});
  ops.push_back(max_with_positions(geometry));
  ops.push_back(dilation());
}

}  // namespace nd4j::ops
