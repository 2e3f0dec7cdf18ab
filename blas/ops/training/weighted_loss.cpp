#include "ops/training/weighted_loss.h"

#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/gradients.h"
#include "ops/scalar_output.h"

namespace nd4j::ops {
namespace {

enum class Mode : uint8_t { None, Sum, MeanByWeight, MeanByCount };

Mode mode_of(const OpContext& op) {
  const int64_t mode = op.int_arg(0, "reduction");
  require(mode >= 0 && mode <= 3, "the reduction must be 0, 1, 2 or 3, but is {}", mode);
  return static_cast<Mode>(mode);
}

Dims terms_shape(const WeightedLoss& loss, const OpContext& op) {
  const Dims& shape = op.input(0).shape();
  return loss.span == nullptr ? shape : reduced_shape(shape, loss.span(op), true);
}

// A view of the weights, or of their gradient, that broadcasts to the terms.
NDArray aligned(const NDArray& weights, const Dims& terms, const Dims& elements) {
  if (weights.size() == 1) return weights.rank() == 0 ? weights : weights.squeeze();
  NDArray view = weights;
  if (view.shape() == elements && view.size() > 0) {
    // Given a weight for each element, ND4J takes the first of each term.
    for (int axis = 0; axis < view.rank(); ++axis) view = view.slice(axis, 0, terms[axis]);
    return view.size() == 1 ? view.squeeze() : view;
  }
  if (!terms.empty() && terms.back() == 1) {
    // Terms of whole rows take weights without that axis, and a column of them takes a row vector too.
    if (view.shape().size() + 1 == terms.size()) view = view.expand_dims(-1);
    if (terms.size() == 2 && view.rank() == 2 && view.shape(0) == 1) view = view.T();
  }
  const auto fits = [](int64_t extent, int64_t wanted) { return extent == wanted || extent == 1; };
  require(std::ranges::equal(view.shape(), terms, fits),
          "weights {} must be one number, or have the rank of the terms {} and broadcast to them", weights, terms);
  return view;
}

// Returns the shape of the terms.
Dims check_call(const WeightedLoss& loss, const OpContext& op) {
  mode_of(op);
  if (!loss.float_argument.empty()) static_cast<void>(op.float_arg(0, loss.float_argument));
  check_labels(op.input(0), op.input(2));
  Dims terms = terms_shape(loss, op);
  aligned(op.input(1), terms, op.input(0).shape());
  return terms;
}

Shapes forward_shapes(const WeightedLoss& loss, const OpContext& op) {
  Dims terms = check_call(loss, op);
  const NDArray& predictions = op.input(0);
  if (mode_of(op) != Mode::None) return scalar_output(loss_type(predictions));
  if (loss.drops_last_axis && terms.size() > 2) terms.pop_back();
  return {{terms, loss_type(predictions), loss.span == nullptr ? predictions.order() : Order::C}};
}

class Weighting {
 public:
  Weighting(const WeightedLoss& loss, const OpContext& op, bool wants_slopes)
      : op_(op),
        mode_(mode_of(op)),
        type_(compute_type(loss_type(op.input(0)))),
        values_(loss.terms({op, cast(op.input(0), type_), cast(op.input(2), type_), wants_slopes})),
        weights_(aligned(op.input(1), terms().shape(), op.input(0).shape())) {}

  void forward() const {
    const NDArray& out = op_.output(0);
    if (mode_ == Mode::None) return out.reshape(terms().shape()).assign(weighted());
    const Expr total = weights_.size() == 1 ? sum(terms()) * cast(weights_, type_) : Expr(sum(weighted()));
    out.assign(mode_ == Mode::Sum ? total : per_weight(total));
  }

  // The gradients of the reduced loss; with no reduction, those of the sum.
  void backward() const {
    const bool is_mean = mode_ == Mode::MeanByWeight || mode_ == Mode::MeanByCount;
    const Expr scale = is_mean ? Expr(per_weight(1).eval()) : cast(1, type_);
    const NDArray d_weights = aligned(op_.output(1), terms().shape(), op_.input(0).shape());
    if (d_weights.size() < op_.output(1).size()) op_.output(1).assign(0);
    const Expr by_weight = weight_slope(scale);
    Expr factor = is_mean ? cast(weights_, type_) * scale : cast(weights_, type_);
    const bool is_one_pass = weights_.shape() == op_.input(0).shape();
    if (!is_one_pass) {
      assign_unbroadcast(d_weights, by_weight);
      if (is_mean) factor = factor.eval();
    }
    const NDArray targets[] = {op_.output(0), op_.output(2), d_weights};
    const Expr gradients[] = {values_[1] * factor, values_[2] * factor, by_weight};
    const size_t count = is_one_pass ? 3 : 2;
    assign_all({targets, count}, {gradients, count});
  }

 private:
  [[nodiscard]] const Expr& terms() const { return values_[0]; }
  [[nodiscard]] Expr weighted() const { return terms() * cast(weights_, type_); }

  // Divides by the sum or count of the broadcast weights, and gives 0 if that is 0.
  [[nodiscard]] Expr per_weight(const Operand& total) const {
    const Expr counted = mode_ == Mode::MeanByWeight ? cast(weights_, type_) : cast(weights_ != 0, type_);
    const int64_t repeats = element_count(terms().shape()) / std::max<int64_t>(weights_.size(), 1);
    const Expr divisor = (weights_.size() == 1 ? counted : Expr(sum(counted))) * static_cast<double>(repeats);
    return where(divisor == 0, 0, total / divisor);
  }

  [[nodiscard]] Expr weight_slope(const Expr& scale) const {
    if (mode_ == Mode::None || mode_ == Mode::Sum) return terms();
    if (mode_ == Mode::MeanByCount) return terms() * scale;
    // One weight cancels out of its own mean.
    if (weights_.size() == 1) return cast(0, type_);
    return (terms() - NDArray(sum(weighted()) * scale)) * scale;
  }

  const OpContext& op_;
  Mode mode_;
  DType type_;
  Exprs values_;
  NDArray weights_;
};

}  // namespace

void check_labels(const NDArray& predictions, const NDArray& labels) {
  require(labels.shape() == predictions.shape(), "labels {} must have the shape of the predictions {}", labels,
          predictions);
}

void add_weighted_loss(OpList& ops, const WeightedLoss& loss) {
  std::string arguments =
      "ints: reduction (0 none, 1 sum, 2 sum over the weights' sum, 3 sum over their non-zero count)";
  if (!loss.int_argument.empty()) arguments += ", " + loss.int_argument;
  if (!loss.float_argument.empty()) arguments += "; floats: " + loss.float_argument;
  const std::vector<Port> inputs{{loss.first_input}, {"weights"}, {"labels"}};
  const int floats = loss.float_argument.empty() ? 0 : 1;
  ops.push_back({.name = loss.name,
                 .summary = loss.summary + ", times the weights",
                 .arguments = arguments,
                 .inputs = inputs,
                 .outputs = {{"loss", kFloats}},
                 .listing = {3, 1, loss.listed_in_place, floats, loss.listed_ints},
                 .shape = [loss](const OpContext& op) { return forward_shapes(loss, op); },
                 .run = [loss](const OpContext& op) { Weighting(loss, op, false).forward(); }});
  ops.push_back({.name = loss.name + "_grad",
                 .summary = "The gradients of " + loss.name + ", or with no reduction of its sum",
                 .arguments = "as " + loss.name,
                 .inputs = inputs,
                 .outputs = {{"dPredictions", kFloats}, {"dWeights", kFloats}, {"dLabels", kFloats}},
                 .listing = {3, 3, false, floats, loss.listed_ints},
                 .shape =
                     [loss](const OpContext& op) {
                       check_call(loss, op);
                       Shapes shapes;
                       for (const NDArray& input : op.inputs) shapes.push_back(gradient_shape(input, op.input(0)));
                       return shapes;
                     },
                 .run = [loss](const OpContext& op) { Weighting(loss, op, true).backward(); }});
}

}  // namespace nd4j::ops
