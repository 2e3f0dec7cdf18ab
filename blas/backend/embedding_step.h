#pragma once

// One example of train_embeddings, for both backends. `Rows` does the arithmetic on whole rows:
//   clear(x)   add(x, scale, y): x += scale * y   dot(x, y)
//   learn(error, row, hidden, step): error += step * row, then row += step * hidden

#include "backend/embeddings.h"
#include "backend/for_each.h"

namespace nd4j::backend {

template <class T>
class EmbeddingStep {
 public:
  explicit EmbeddingStep(const EmbeddingModel& model)
      : inputs_(elements(model.inputs)),
        nodes_(elements(model.nodes)),
        outputs_(elements(model.outputs)),
        sigmoids_(elements(model.sigmoids)),
        draws_(elements(model.draws)),
        inferred_(elements(model.inferred)),
        width_(model.inputs.shape(1)),
        output_count_(model.outputs.size() / width_),
        sigmoid_count_(model.sigmoids.size()),
        draw_count_(model.draws.size()),
        negatives_(model.negatives),
        signed_draws_(model.signed_draws) {}

  [[nodiscard]] ND4J_BODY int64_t width() const { return width_; }

  // `hidden` and `error` are scratch rows.
  template <class Rows>
  ND4J_BODY void run(const Rows& math, const EmbeddingExample& example, const FlaggedRow* rows, T* hidden,
                     T* error) const {
    const int64_t count = example.nodes_begin - example.inputs_begin + (inferred_ != nullptr ? 1 : 0);
    if (count == 0) return;
    const T share = T(1) / static_cast<T>(count);
    math.clear(hidden);
    math.clear(error);
    for (int64_t i = example.inputs_begin; i < example.nodes_begin; ++i)
      math.add(hidden, share, inputs_ + rows[i].row * width_);
    if (inferred_ != nullptr) math.add(hidden, share, inferred_);

    const auto predict = [&](T* row, bool truth, bool learns_when_saturated) {
      const T logit = math.dot(hidden, row);
      const bool is_inside = logit >= -kReach && logit < kReach;
      if (!is_inside && !(learns_when_saturated && (logit > kReach || logit < -kReach))) return;
      const T belief = is_inside ? sigmoid(logit) : T(logit > 0);
      const T step = (T(truth) - belief) * static_cast<T>(example.rate);
      if (inferred_ != nullptr) return math.add(error, step, row);
      math.learn(error, row, hidden, step);
    };
    for (int64_t i = example.nodes_begin; i < example.nodes_end; ++i)
      predict(nodes_ + rows[i].row * width_, rows[i].flag, false);
    if (example.positive >= 0) {
      predict(outputs_ + example.positive * width_, true, true);
      uint64_t state = example.seed;
      for (int64_t i = 0; i < negatives_; ++i) {
        const int64_t row = draw(state);
        if (row != example.positive) predict(outputs_ + row * width_, false, true);
      }
    }

    if (inferred_ != nullptr) return math.add(inferred_, T(1), error);
    for (int64_t i = example.inputs_begin; i < example.nodes_begin; ++i) {
      if (rows[i].flag) math.add(inputs_ + rows[i].row * width_, T(1), error);
    }
  }

 private:
  static constexpr T kReach = 6;

  static T* elements(const View& view) { return view.size() == 0 ? nullptr : static_cast<T*>(view.data()); }

  [[nodiscard]] ND4J_BODY T sigmoid(T logit) const {
    const auto at = static_cast<int64_t>((logit + kReach) * (static_cast<T>(sigmoid_count_) / (2 * kReach)));
    return sigmoids_[at < sigmoid_count_ ? at : sigmoid_count_ - 1];
  }

  // The generator of word2vec.
  ND4J_BODY int64_t draw(uint64_t& state) const {
    state = state * 25214903917 + 11;
    const int64_t bits = signed_draws_ ? static_cast<int64_t>(state) >> 16 : static_cast<int64_t>(state >> 16);
    const auto row = static_cast<double>(draws_[(bits < 0 ? -bits : bits) % draw_count_]);
    if (row >= 0 && row < static_cast<double>(output_count_)) return static_cast<int64_t>(row);
    return output_count_ == 1 ? 0 : 1 + static_cast<int64_t>(state % static_cast<uint64_t>(output_count_ - 1));
  }

  T* inputs_;
  T* nodes_;
  T* outputs_;
  const T* sigmoids_;
  const T* draws_;
  T* inferred_;
  int64_t width_;
  int64_t output_count_;
  int64_t sigmoid_count_;
  int64_t draw_count_;
  int64_t negatives_;
  bool signed_draws_;
};

}  // namespace nd4j::backend
