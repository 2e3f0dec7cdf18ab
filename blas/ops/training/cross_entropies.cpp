// Cross-entropies of probabilities, of independent logits, and of logits over classes.

#include "array/indexing.h"
#include "array/staging.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/training/topic.h"
#include "ops/training/weighted_loss.h"

namespace nd4j::ops {
namespace {

// A temporary of up to this many elements stays in the cache, and costs less than two more reductions.
constexpr int64_t kCachedElements = 1 << 16;

Exprs log_loss(const LossCall& call) {
  const double epsilon = call.op.floats[0];
  const Expr yes = call.predictions + epsilon;
  const Expr no = (1 - call.predictions) + epsilon;
  const Expr log_yes = log(yes);
  const Expr log_no = log(no);
  const Expr others = call.labels - 1;
  const Expr terms = others * log_no - call.labels * log_yes;
  if (!call.wants_slopes) return {terms};
  return {terms, -(others / no + call.labels / yes), log_no - log_yes};
}

Expr smoothed(const Expr& labels, double smoothing, int64_t classes) {
  return smoothing == 0 ? labels : labels * (1 - smoothing) + smoothing / static_cast<double>(classes);
}

// What softplus(x) and softplus(-x) both add to their relu.
Expr softplus_excess(const Expr& x) { return log1p(exp(-abs(x))); }

Exprs sigmoid_cross_entropy(const LossCall& call) {
  const double smoothing = call.op.floats[0];
  const Expr& logits = call.predictions;
  const Expr labels = smoothed(call.labels, smoothing, 2);
  const Expr terms = (relu(logits) - logits * labels) + softplus_excess(logits);
  if (!call.wants_slopes) return {terms};
  return {terms, sigmoid(logits) - labels, logits * (smoothing - 1)};
}

void weighted_cross_entropy(const OpContext& op, Exprs& out) {
  const DType result = loss_type(op.input(0));
  const Expr targets = cast(op.input(0), compute_type(result));
  const Expr logits = cast(op.input(1), targets.dtype());
  const Expr positive = targets * cast(op.input(2), targets.dtype());
  const Expr negative = 1 - targets;
  out.push_back(
      cast(where(logits < 0, -positive, negative) * logits + (positive + negative) * softplus_excess(logits), result));
}

DType working_type(const NDArray& logits) { return compute_type(loss_type(logits)); }

// log_softmax(x) is (x - largest) - log_total.
struct Normalizers {
  NDArray largest;
  NDArray log_total;

  Normalizers(const Expr& logits, int axis)
      : largest(max(logits, axis, true)), log_total(sum(exp(logits - largest), axis, true)) {
    log_total.assign(log(log_total));
  }
};

// `room` is null, or an array of the logits' shape that may hold the result for now.
Expr log_probabilities(const NDArray& logits, int axis, const NDArray* room) {
  const DType type = working_type(logits);
  const bool has_room = room != nullptr && room->dtype() == type;
  if (has_room || logits.size() <= kCachedElements) {
    const NDArray result = has_room ? *room : empty(logits.shape(), type);
    log_softmax(logits, axis, result);
    return result;
  }
  const Expr values = cast(logits, type);
  const Normalizers normalizers(values, axis);
  return (values - normalizers.largest) - normalizers.log_total;
}

// A class with no label adds nothing, even if it is impossible.
Expr surprise(const Expr& labels, const Expr& logs) { return where(labels == 0, 0, -labels * logs); }

Expr logit_slopes(const Expr& labels, const Expr& logs, int axis) {
  return exp(logs) * sum(labels, axis, true) - labels;
}

AxisSet last_axis(const OpContext& op) { return AxisSet{1} << resolve_axis(-1, op.input(0).rank()); }

Exprs softmax_cross_entropy(const LossCall& call) {
  const double smoothing = call.op.floats[0];
  const NDArray& logits = call.op.input(0);
  const Expr labels = smoothed(call.labels, smoothing, logits.shape(-1));
  const Expr logs = log_probabilities(logits, -1, call.wants_slopes ? &call.op.output(0) : nullptr);
  const NDArray terms = sum(surprise(labels, logs), -1, true);
  if (!call.wants_slopes) return {terms};
  return {terms, logit_slopes(labels, logs, -1), logs * (smoothing - 1)};
}

int class_axis(const OpContext& op) { return resolve_axis(op.int_arg_or(0, -1), op.input(0).rank()); }

Shapes dense_shapes(const OpContext& op) {
  const NDArray& logits = op.input(0);
  check_labels(logits, op.input(1));
  return {{reduced_shape(logits.shape(), AxisSet{1} << class_axis(op), false), loss_type(logits)}};
}

void dense_forward(const OpContext& op) {
  const int axis = class_axis(op);
  const Expr logs = log_probabilities(op.input(0), axis, nullptr);
  op.output(0).assign(Reduction::sum(surprise(cast(op.input(1), logs.dtype()), logs), axis));
}

Shapes dense_gradient_shapes(const OpContext& op) {
  dense_shapes(op);
  return {gradient_shape(op.input(0), op.input(0)), gradient_shape(op.input(1), op.input(0))};
}

void dense_backward(const OpContext& op) {
  const int axis = class_axis(op);
  const Expr logs = log_probabilities(op.input(0), axis, &op.output(0));
  const Expr gradients[] = {logit_slopes(cast(op.input(1), logs.dtype()), logs, axis), -logs};
  assign_all(op.outputs, gradients);
}

Shapes sparse_shapes(const OpContext& op) {
  const NDArray& labels = op.input(0);
  const NDArray& logits = op.input(1);
  require(labels.rank() + 1 == logits.rank() &&
              std::equal(labels.shape().begin(), labels.shape().end(), logits.shape().begin()),
          "labels {} must have the shape of the logits {} without their last axis", labels, logits);
  return {{labels.shape(), loss_type(logits)}};
}

// Where each row's labelled logit is, in row-major order.
NDArray labelled_positions(const OpContext& op) {
  const int64_t classes = op.input(1).shape(-1);
  const NDArray labels = checked_positions(op.input(0), classes);
  return positions(labels.shape()) * classes + labels;
}

void sparse_forward(const OpContext& op) {
  const NDArray& logits = op.input(1);
  const NDArray& out = op.output(0);
  if (out.size() == 0) return;
  const NDArray at = labelled_positions(op);
  const auto labelled = [&](const NDArray& from) {
    NDArray picked = empty(out.shape(), from.dtype());
    gather_slices(from.flatten(), 0, at, picked);
    return picked;
  };
  const DType type = working_type(logits);
  if (logits.size() <= kCachedElements) {
    const NDArray logs = empty(logits.shape(), type);
    log_softmax(logits, -1, logs);
    return out.assign(-labelled(logs));
  }
  const Normalizers normalizers(cast(logits, type), -1);
  out.expand_dims(-1).assign(normalizers.log_total -
                             (cast(labelled(logits).expand_dims(-1), type) - normalizers.largest));
}

Shapes sparse_gradient_shapes(const OpContext& op) {
  sparse_shapes(op);
  return {{op.input(1).shape(), loss_type(op.input(1))}};
}

void sparse_backward(const OpContext& op) {
  if (op.input(0).size() == 0) return;
  const NDArray at = labelled_positions(op);
  staging::fill_reals(op.output(0), [&](const NDArray& out, auto* /*elements*/) {
    softmax(op.input(1), -1, out);
    scatter_rows(Combine::Add, out.flatten(), at, full({}, -1, out.dtype()));
  });
}

}  // namespace

void add_cross_entropies(OpList& ops) {
  const WeightedLoss losses[] = {
      {.name = "log_loss",
       .summary = "The binary cross-entropy of probabilities, with epsilon inside each logarithm",
       .terms = log_loss,
       .float_argument = "epsilon"},
      {.name = "sigm_cross_entropy_loss",
       .summary = "The binary cross-entropy of sigmoid(logits)",
       .terms = sigmoid_cross_entropy,
       .first_input = "logits",
       .float_argument = "labelSmoothing"},
      {.name = "softmax_cross_entropy_loss",
       .summary = "The cross-entropy of softmax(logits) along the last axis",
       .terms = softmax_cross_entropy,
       .span = last_axis,
       .drops_last_axis = true,
       .first_input = "logits",
       .float_argument = "labelSmoothing"},
  };
  for (const WeightedLoss& loss : losses) add_weighted_loss(ops, loss);
  ops.push_back({.name = "weighted_cross_entropy_with_logits",
                 .summary = "The binary cross-entropy of sigmoid(logits), with weights on the positive part",
                 .inputs = {{"targets"}, {"logits"}, {"weights"}},
                 .outputs = {{"loss", kFloats}},
                 .listing = {3, 1, true},
                 .expressions = weighted_cross_entropy});
  ops.push_back({.name = "softmax_cross_entropy_loss_with_logits",
                 .summary = "The cross-entropy of softmax(logits) along an axis",
                 .arguments = "ints: axis = -1",
                 .inputs = {{"logits"}, {"labels"}},
                 .outputs = {{"loss", kFloats}},
                 .listing = {2, 1},
                 .shape = dense_shapes,
                 .run = dense_forward});
  ops.push_back({.name = "softmax_cross_entropy_loss_with_logits_grad",
                 .summary = "The gradients of the sum of softmax_cross_entropy_loss_with_logits",
                 .arguments = "ints: axis = -1",
                 .inputs = {{"logits"}, {"labels"}},
                 .outputs = {{"dLogits", kFloats}, {"dLabels", kFloats}},
                 .listing = {2, 2},
                 .shape = dense_gradient_shapes,
                 .run = dense_backward});
  ops.push_back({.name = "sparse_softmax_cross_entropy_loss_with_logits",
                 .summary = "-log_softmax(logits) along the last axis, at the class that each label names",
                 .inputs = {{"labels"}, {"logits"}},
                 .outputs = {{"loss", kFloats}},
                 .listing = {2, 1},
                 .shape = sparse_shapes,
                 .run = sparse_forward});
  ops.push_back({.name = "sparse_softmax_cross_entropy_loss_with_logits_grad",
                 .summary = "The gradient of the sum of sparse_softmax_cross_entropy_loss_with_logits",
                 .inputs = {{"labels"}, {"logits"}},
                 .outputs = {{"dLogits", kFloats}},
                 .listing = {2, 1},
                 .shape = sparse_gradient_shapes,
                 .run = sparse_backward});
}

}  // namespace nd4j::ops
