// ND4J's attention ops. Their arrays have the features before the time axis.

#include <array>
#include <cmath>

#include "core/overlap.h"
#include "nd4j/factories.h"
#include "ops/gradients.h"
#include "ops/recurrent/attention.h"
#include "ops/recurrent/sequences.h"
#include "ops/recurrent/topic.h"

namespace nd4j::ops {
namespace {

// What a mask of 0 takes from a score. It is finite, so a row with no key left still has weights.
constexpr double kMaskPenalty = 1e9;

NDArray features_last(const NDArray& array) { return array.swapaxes(-1, -2); }

// The shape of `array`, with these as its last two extents.
Dims ending_in(const NDArray& array, int64_t rows, int64_t columns) {
  Dims shape = array.shape();
  shape[shape.size() - 2] = rows;
  shape.back() = columns;
  return shape;
}

// Checks all but the numbers of features.
void check_sequences(const OpContext& op, size_t mask_input) {
  const NDArray& q = op.input(0);
  const NDArray& k = op.input(1);
  const NDArray& v = op.input(2);
  require(k.rank() == q.rank() && v.rank() == q.rank(), "q, k and v need one rank, but have shapes {}, {} and {}",
          q.shape(), k.shape(), v.shape());
  require_shape("k", k, ending_in(q, k.shape(-2), k.shape(-1)));
  require_shape("v", v, ending_in(q, v.shape(-2), k.shape(-1)));
  if (!op.has_input(mask_input)) return;
  const NDArray& mask = op.input(mask_input);
  const Dims shape{k.shape(0), k.shape(-1)};
  require(mask.rank() >= 2 && mask.shape(0) == shape[0] && mask.size() == element_count(shape),
          "mask must have shape {}, but has {}", shape, mask.shape());
}

// For q, k and v with the features last.
Attention attention_for(const OpContext& op, const NDArray& q, const NDArray& k, const NDArray& v, size_t mask_input) {
  Attention attention{q, k, v};
  if (op.int_arg_or(0, 1) != 0) attention.scale = 1 / std::sqrt(static_cast<double>(std::max<int64_t>(k.shape(-1), 1)));
  if (op.has_input(mask_input) && op.input(mask_input).size() > 0) {
    Dims shape(k.rank(), 1);
    shape[0] = k.shape(0);
    shape.back() = k.shape(-2);
    attention.bias = (cast(op.input(mask_input).reshape(shape), compute_type(q.dtype())) - 1) * kMaskPenalty;
  }
  return attention;
}

bool wants_weights(const OpContext& op) { return op.int_arg_or(1, 0) != 0; }

OptionalArray weights_output(const OpContext& op) {
  return wants_weights(op) ? OptionalArray(features_last(op.output(1))) : std::nullopt;
}

Shapes forward_shapes(const OpContext& op, const Dims& result, const Dims& weights) {
  Shapes shapes{Shape{result, op.input(0).dtype()}};
  if (wants_weights(op)) shapes.push_back({weights, op.input(0).dtype()});
  return shapes;
}

// Returns the shape of the result.
Dims check_plain(const OpContext& op, size_t mask_input) {
  const NDArray& q = op.input(0);
  require(q.rank() == 3 || q.rank() == 4,
          "q must be [batch, features, queries] or [batch, heads, features, queries], but has shape {}", q.shape());
  check_sequences(op, mask_input);
  require_shape("k", op.input(1), ending_in(q, q.shape(-2), op.input(1).shape(-1)));
  return ending_in(q, op.input(2).shape(-2), q.shape(-1));
}

Attention plain_attention(const OpContext& op, size_t mask_input) {
  return attention_for(op, features_last(op.input(0)), features_last(op.input(1)), features_last(op.input(2)),
                       mask_input);
}

// Returns the shape of the result.
Dims check_multi_head(const OpContext& op, size_t mask_input) {
  const NDArray& q = op.input(0);
  require_rank("q", q, 3, "[batch, features, queries]");
  check_sequences(op, mask_input);
  require_rank("Wq", op.input(3), 3, "[heads, projected, features]");
  require_rank("Wv", op.input(5), 3, "[heads, projected, features]");
  require_rank("Wo", op.input(6), 2, "[heads * projected, outputs]");
  const int64_t heads = op.input(3).shape(0);
  require_shape("Wq", op.input(3), {heads, op.input(3).shape(1), q.shape(1)});
  require_shape("Wk", op.input(4), {heads, op.input(3).shape(1), op.input(1).shape(1)});
  require_shape("Wv", op.input(5), {heads, op.input(5).shape(1), op.input(2).shape(1)});
  require_shape("Wo", op.input(6), {heads * op.input(5).shape(1), op.input(6).shape(1)});
  return ending_in(q, op.input(6).shape(1), q.shape(2));
}

// Its arrays are [batch, time, features], with the heads side by side, so that each projection is one product.
class MultiHead {
 public:
  explicit MultiHead(const OpContext& op) : op_(&op), heads_(op.input(3).shape(0)) {
    const DType type = compute_type(op.input(0).dtype());
    for (size_t i = 0; i < 3; ++i) {
      const bool repeats =
          i > 0 && op.input(i).shape() == op.input(i - 1).shape() && same_elements(op.input(i), op.input(i - 1));
      inputs_[i] = repeats ? inputs_[i - 1] : as_rows(features_last(op.input(i)), type);
      weights_[i] = joined(op.input(3 + i));
      projected_[i] = project(inputs_[i], weights_[i].T());
    }
    attended_ = padded_rows(ending_in(inputs_[0], inputs_[0].shape(1), projected_[2].shape(2)), type);
  }

  void forward() const {
    attend(attention(7), by_head(attended_, 2), weights_output(*op_));
    project_into(attended_, op_->input(6), features_last(op_->output(0)));
  }

  void backward(const NDArray& d_out) const {
    const NDArray seed = as_rows(features_last(d_out), attended_.dtype());
    std::array<NDArray, 3> d_projected;
    for (size_t i = 0; i < 3; ++i) d_projected[i] = padded_rows(projected_[i].shape(), seed.dtype());
    attend_backward(attention(8), by_head(project(seed, op_->input(6).T()), 2),
                    {by_head(d_projected[0], 0), by_head(d_projected[1], 1), by_head(d_projected[2], 2)},
                    by_head(attended_, 2));
    assign_weight_gradient(op_->output(6), attended_, seed);
    for (size_t i = 0; i < 3; ++i) {
      project_into(d_projected[i], weights_[i], features_last(op_->output(i)));
      const NDArray& target = op_->output(3 + i);
      const NDArray dense = target.is_dense() ? target : empty(target.shape(), seed.dtype());
      assign_weight_gradient(joined(dense), d_projected[i], inputs_[i]);
      if (!target.is_dense()) target.assign(dense);
    }
  }

 private:
  // [heads, projected, features] as one matrix.
  static NDArray joined(const NDArray& weights) {
    const Dims shape{weights.shape(0) * weights.shape(1), weights.shape(2)};
    return weights.size() == 0 ? empty(shape, weights.dtype()) : weights.reshape(shape);
  }

  // A projection of input i as [batch, heads, time, projected].
  [[nodiscard]] NDArray by_head(const NDArray& array, size_t i) const {
    const int64_t width = op_->input(3 + i).shape(1);
    const Dims& strides = array.strides();
    return array.restrided({array.shape(0), heads_, array.shape(1), width}, {strides[0], width, strides[1], 1});
  }

  [[nodiscard]] Attention attention(size_t mask_input) const {
    return attention_for(*op_, by_head(projected_[0], 0), by_head(projected_[1], 1), by_head(projected_[2], 2),
                         mask_input);
  }

  const OpContext* op_;
  int64_t heads_;
  std::array<NDArray, 3> inputs_;
  std::array<NDArray, 3> weights_;
  std::array<NDArray, 3> projected_;
  NDArray attended_;
};

void add_plain(OpList& ops) {
  ops.push_back({.name = "dot_product_attention",
                 .summary = "v * softmax(k^T * q) for arrays [batch, features, time] or [batch, heads, features, "
                            "time]. The weights are [..., keys, queries]. A key's score falls by 1e9 where the mask "
                            "[batch, keys] is 0",
                 .arguments = "ints: scaled = 1 (divides the scores by the root of k's features), withWeights = 0",
                 .inputs = float_ports({"q", "k", "v"}, {"mask"}),
                 .outputs = float_ports({"y"}, {"weights"}),
                 .listing = {3, -1, false, 0, 2},
                 .shape =
                     [](const OpContext& op) {
                       const Dims result = check_plain(op, 3);
                       return forward_shapes(op, result, ending_in(op.input(0), op.input(1).shape(-1), result.back()));
                     },
                 .run =
                     [](const OpContext& op) {
                       attend(plain_attention(op, 3), features_last(op.output(0)), weights_output(op));
                     }});
  ops.push_back({.name = "dot_product_attention_bp",
                 .summary = "Gradient of `dot_product_attention`",
                 .arguments = "ints: scaled = 1",
                 .inputs = float_ports({"q", "k", "v", "dOut"}, {"mask"}),
                 .outputs = float_ports({"dQ", "dK", "dV"}),
                 .listing = {4, 3, false, 0, 1},
                 .shape =
                     [](const OpContext& op) {
                       incoming_gradient(op.input(3), check_plain(op, 4));
                       return gradient_shapes(op, 3);
                     },
                 .run =
                     [](const OpContext& op) {
                       attend_backward(
                           plain_attention(op, 4), features_last(incoming_gradient(op.input(3), check_plain(op, 4))),
                           {features_last(op.output(0)), features_last(op.output(1)), features_last(op.output(2))});
                     }});
}

void add_multi_head(OpList& ops) {
  ops.push_back(
      {.name = "multi_head_dot_product_attention",
       .summary = "`dot_product_attention` for each head, of q, k and v [batch, features, time] projected by "
                  "Wq, Wk and Wv [heads, projected, features]. Wo [heads * projected, outputs] joins the heads",
       .arguments = "ints: scaled = 1, withWeights = 0",
       .inputs = float_ports({"q", "k", "v", "Wq", "Wk", "Wv", "Wo"}, {"mask"}),
       .outputs = float_ports({"y"}, {"weights"}),
       .listing = {7, -1, false, 0, 2},
       .shape =
           [](const OpContext& op) {
             const Dims result = check_multi_head(op, 7);
             return forward_shapes(op, result, {result[0], op.input(3).shape(0), op.input(1).shape(2), result[2]});
           },
       .run = [](const OpContext& op) { MultiHead(op).forward(); }});
  ops.push_back({.name = "multi_head_dot_product_attention_bp",
                 .summary = "Gradient of `multi_head_dot_product_attention`",
                 .arguments = "ints: scaled = 1",
                 .inputs = float_ports({"q", "k", "v", "Wq", "Wk", "Wv", "Wo", "dOut"}, {"mask"}),
                 .outputs = float_ports({"dQ", "dK", "dV", "dWq", "dWk", "dWv", "dWo"}),
                 .listing = {8, 7, false, 0, 1},
                 .shape =
                     [](const OpContext& op) {
                       incoming_gradient(op.input(7), check_multi_head(op, 8));
                       return gradient_shapes(op, 7);
                     },
                 .run =
                     [](const OpContext& op) {
                       MultiHead(op).backward(incoming_gradient(op.input(7), check_multi_head(op, 8)));
                     }});
}

}  // namespace

void add_attention_ops(OpList& ops) {
  add_plain(ops);
  add_multi_head(ops);
}

}  // namespace nd4j::ops
