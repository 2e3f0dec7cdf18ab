// softmax(scale * q * k^T + bias) * v, followed backwards from the last product.

#include "ops/recurrent/attention.h"

#include "graph/patterns/patterns.h"

namespace nd4j::graph {
namespace {

enum Symbol : uint8_t { kScores, kBias };

struct Product {
  Place left;
  Place right;
  double scale;
};

bool runs(const Step* step, std::string_view op) {
  return step != nullptr && step->node != nullptr && step->node->op->name == op;
}

// Of two stacks of matrices, in float32 or float64 throughout.
std::optional<Product> product_of(const Step* step) {
  if (!runs(step, "matmul") || step->inputs.size() != 2) return std::nullopt;
  const OpContext call = context_of(*step->node, {});
  const NDArray& result = step->outputs[0].layout;
  if (call.int_arg_or(2, 0) != 0 || call.float_arg_or(1, 0) != 0 || result.size() == 0 ||
      (result.dtype() != DType::Float32 && result.dtype() != DType::Float64))
    return std::nullopt;
  std::vector<Place> operands = step->inputs;
  for (size_t i = 0; i < 2; ++i) {
    NDArray& layout = operands[i].layout;
    if (layout.rank() < 2 || layout.dtype() != result.dtype() || layout.size() == 0) return std::nullopt;
    if (call.int_arg_or(i, 0) != 0) layout = layout.swapaxes(-1, -2);
    Dims shape = result.shape();
    std::copy(layout.shape().end() - 2, layout.shape().end(), shape.end() - 2);
    layout = layout.broadcast_to(shape);
  }
  return Product{operands[0], operands[1], call.float_arg_or(0, 1)};
}

class Search {
 public:
  explicit Search(Draft& draft) : writers_(draft.slot_bytes.size()), reads_(draft.slot_bytes.size()) {
    const auto count = [&](const std::vector<Place>& places) {
      for (const Place& place : places) {
        if (place.slot != kNone) ++reads_[place.slot];
      }
    };
    count(draft.outputs);
    for (Step& step : draft.steps) {
      count(step.inputs);
      if (step.outputs.size() == 1 && step.outputs[0].slot != kNone) writers_[step.outputs[0].slot] = &step;
    }
  }

  void rewrite_if_attention(Step& last) {
    const std::optional<Product> mixing = product_of(&last);
    if (!mixing || mixing->scale != 1) return;
    Step* softmax = writer_of(mixing->left);
    if (!runs(softmax, "softmax")) return;
    const Place& logits = softmax->inputs[0];
    const int rank = logits.layout.rank();
    if (resolve_axis(context_of(*softmax->node, {}).int_arg_or(0, -1), rank) != rank - 1 ||
        logits.layout.dtype() != mixing->left.layout.dtype())
      return;
    Step* before = writer_of(logits);
    const std::optional<Logits> terms = before != nullptr && before->is_map() ? logits_of(*before) : Logits{before};
    if (!terms) return;
    const std::optional<Product> scores = product_of(terms->scores);
    if (!scores) return;

    for (Step* step : {softmax, before, terms->scores}) step->is_bypassed = true;
    Step layer{{last.description.name, "attention"}, {scores->left, scores->right, mixing->right}, last.outputs};
    if (terms->bias) layer.inputs.push_back(*terms->bias);
    layer.bind = [scale = scores->scale * terms->scale](const std::vector<NDArray>& arrays,
                                                        const std::vector<NDArray>& outputs) -> Action {
      const ops::Attention attention{.queries = arrays[0],
                                     .keys = arrays[1].swapaxes(-1, -2),
                                     .values = arrays[2],
                                     .bias = arrays.size() > 3 ? std::optional(arrays[3]) : std::nullopt,
                                     .scale = scale,
                                     .lowest_bias = -INFINITY};
      return [attention, out = outputs[0]] { ops::attend(attention, out); };
    };
    last = std::move(layer);
  }

 private:
  struct Logits {
    Step* scores = nullptr;
    double scale = 1;
    std::optional<Place> bias;
  };

  // Null unless the step writes exactly this array, for one reader.
  [[nodiscard]] Step* writer_of(const Place& place) const {
    Step* step = place.slot != kNone && reads_[place.slot] == 1 ? writers_[place.slot] : nullptr;
    const bool is_exact = step != nullptr && step->outputs[0].layout.shape() == place.layout.shape() &&
                          is_same_array(step->outputs[0], place, place.layout.shape());
    return is_exact ? step : nullptr;
  }

  [[nodiscard]] std::optional<Logits> logits_of(const Step& step) const {
    const NDArray& result = step.outputs[0].layout;
    Logits logits;
    const auto value = [&](size_t i) -> MaybePolynomial {
      if (step.program.code[i].opcode != Opcode::Load) return std::nullopt;
      const Place& place = step.inputs[step.program.code[i].index];
      if (MaybePolynomial number = as_number(place)) return number;
      if (logits.scores == nullptr && place.layout.shape() == result.shape() && product_of(writer_of(place))) {
        logits.scores = writer_of(place);
        return Polynomial::symbol(kScores);
      }
      if (logits.bias) return std::nullopt;
      logits.bias = place;
      return Polynomial::symbol(kBias);
    };
    const auto no_function = [](uint8_t, const Polynomial&) { return MaybePolynomial(); };
    const MaybePolynomial sum = expand(step.program, result.dtype(), {value, no_function})[step.program.results[0]];
    if (!sum) return std::nullopt;
    logits.scale = sum->coefficient({kScores});
    const Polynomial expected = Polynomial(logits.scale, {kScores}) + Polynomial(logits.bias ? 1 : 0, {kBias});
    return logits.scale != 0 && sum->matches(expected, result.dtype()) ? std::optional(logits) : std::nullopt;
  }

  std::vector<Step*> writers_;
  std::vector<int> reads_;
};

}  // namespace

void recognize_attention(Draft& draft) {
  Search search(draft);
  for (Step& step : draft.steps) search.rewrite_if_attention(step);
}

}  // namespace nd4j::graph
