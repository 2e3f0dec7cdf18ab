// (x - mean) / sqrt(variance + epsilon) * gain + bias along the last axis, followed from the step that takes the mean.

#include "backend/layers.h"
#include "graph/patterns/patterns.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"

namespace nd4j::graph {
namespace {

// The root is that of the variance and epsilon, and the scale its reciprocal. Vectors are numbered from the last on.
enum Symbol : uint8_t { kX, kMean, kVariance, kRoot, kScale, kFirstVector };

// A layer's steps lie close together, and looking further from every mean would take quadratic time.
constexpr size_t kMostStepsAhead = 24;

Binder binder(double epsilon, bool has_gain, bool has_bias) {
  return [=](std::vector<NDArray> inputs, const std::vector<NDArray>& outputs) -> Action {
    return [=, inputs = std::move(inputs), y = outputs[0]] {
      const NDArray& x = inputs[0];
      const View* gain = has_gain ? &inputs[1] : nullptr;
      const View* bias = has_bias ? &inputs.back() : nullptr;
      if (backend::standardize_rows(x, gain, bias, epsilon, y)) return;
      Expr value = (x - mean(x, -1, true)) * NDArray(rsqrt(var(x, -1, true) + epsilon));
      if (gain != nullptr) value = value * *gain;
      y.assign(bias != nullptr ? value + *bias : value);
    };
  };
}

class Search {
 public:
  Search(Draft& draft, size_t mean_step)
      : draft_(draft), first_(mean_step), x_(draft.steps[mean_step].inputs[0]), shape_(x_.layout.shape()) {
    known_.emplace_back(x_, Polynomial::symbol(kX));
  }

  void run() {
    for (size_t i = first_; i < std::min(first_ + kMostStepsAhead, draft_.steps.size()); ++i) {
      const Step& step = draft_.steps[i];
      if (!step.has_program()) continue;
      const std::vector<MaybePolynomial> values = values_of(step);
      MaybePolynomial result = values[step.program.results[0]];
      if (step.reduction) result = result ? reduced(*step.reduction, *result) : std::nullopt;
      const bool spans_x = (step.reduction ? step.reduction->extents : step.outputs[0].layout.shape()) == shape_;
      for (size_t value = values.size(); spans_x && value-- > 0;) {
        if (const MaybePolynomial& known = values[value]; known && note_if_whole(*known, i, value)) break;
      }
      if (result && step.outputs[0].layout.dtype() == type() && depends_on_moments(*result)) {
        known_.emplace_back(step.outputs[0], *result);
        members_.push_back(i);
      }
      if (members_.empty()) return;
    }
    if (whole_) rewrite(*whole_);
  }

 private:
  struct Whole {
    size_t step;
    size_t value;  // Within its program.
    std::optional<Place> gain;
    std::optional<Place> bias;
  };

  [[nodiscard]] DType type() const { return x_.layout.dtype(); }

  static Polynomial centred() { return Polynomial::symbol(kX) - Polynomial::symbol(kMean); }

  static bool depends_on_moments(const Polynomial& value) {
    return std::ranges::any_of(value.terms(), [](const auto& term) {
      return std::ranges::any_of(term.first, [](int symbol) { return symbol != kX && symbol < kFirstVector; });
    });
  }

  MaybePolynomial loaded(const Place& place) {
    for (const auto& [known, value] : known_) {
      if (is_same_array(place, known, shape_)) return value;
    }
    const NDArray& layout = place.layout;
    if (layout.size() != shape_.back() || layout.shape(-1) != shape_.back()) return as_number(place);
    vectors_.push_back(place);
    return known_.emplace_back(place, Polynomial::symbol(kFirstVector + static_cast<int>(vectors_.size()) - 1)).second;
  }

  std::vector<MaybePolynomial> values_of(const Step& step) {
    const auto value = [&](size_t i) {
      const Instruction& instruction = step.program.code[i];
      return instruction.opcode == Opcode::Load ? loaded(step.inputs[instruction.index]) : std::nullopt;
    };
    const auto function = [&](uint8_t formula, const Polynomial& argument) -> MaybePolynomial {
      if (formula == kFormula<formulas::Divide> && argument.matches(Polynomial::symbol(kRoot), type()))
        return Polynomial::symbol(kScale);
      const double epsilon = argument.coefficient({});
      if (formula != kFormula<formulas::Sqrt> || epsilon <= 0 || (epsilon_ > 0 && epsilon != epsilon_) ||
          !argument.matches(Polynomial::symbol(kVariance) + epsilon, type()))
        return std::nullopt;
      epsilon_ = epsilon;
      return Polynomial::symbol(kRoot);
    };
    return expand(step.program, type(), {value, function});
  }

  [[nodiscard]] MaybePolynomial reduced(const StepReduction& reduction, const Polynomial& input) const {
    const ReduceSpec& spec = reduction.spec;
    if (reduction.extents != shape_ || spec.axes != AxisSet{1} << (shape_.size() - 1) || spec.root) return std::nullopt;
    const double factor = static_cast<double>(shape_.back()) / spec.divisor;
    const bool is_x = input.matches(Polynomial::symbol(kX), type());
    if (spec.reducer == Reducer::Sum && is_x) return Polynomial(factor, {kMean});
    if ((spec.reducer == Reducer::Sum && input.matches(centred() * centred(), type())) ||
        (spec.reducer == Reducer::SquaredDeviations && is_x))
      return Polynomial(factor, {kVariance});
    return std::nullopt;
  }

  // Keeps the form that does the most: the one with a gain and a bias.
  bool note_if_whole(const Polynomial& value, size_t step, size_t position) {
    Whole whole{step, position};
    Polynomial gain = 1;
    Polynomial bias = 0;
    for (const auto& [symbols, coefficient] : value.terms()) {
      if (symbols.empty() || symbols.back() < kFirstVector) continue;
      (symbols.size() == 1 ? bias : gain) = Polynomial::symbol(symbols.back());
      (symbols.size() == 1 ? whole.bias : whole.gain) = vectors_[symbols.back() - kFirstVector];
    }
    if (!value.matches(centred() * Polynomial::symbol(kScale) * gain + bias, type())) return false;
    whole_ = whole;
    return true;
  }

  void rewrite(const Whole& whole) {
    for (const size_t member : members_) draft_.steps[member].is_bypassed |= member < whole.step;
    Step& last = draft_.steps[whole.step];
    Step layer{{last.description.name, "layer_norm"}, {x_}, last.outputs};
    layer.bind = binder(epsilon_, whole.gain.has_value(), whole.bias.has_value());
    for (const std::optional<Place>& vector : {whole.gain, whole.bias}) {
      if (vector) layer.inputs.push_back(*vector);
    }
    if (last.is_map() && whole.value == last.program.results[0] && last.outputs[0].layout.dtype() == type()) {
      last = std::move(layer);
      return;
    }
    // The step goes on to do more, and now loads the layer's result.
    const Place result{static_cast<int>(draft_.slot_bytes.size()), 0,
                       NDArray(nullptr, type(), shape_, dense_strides(shape_))};
    draft_.slot_bytes.push_back(result.layout.bytes());
    draft_.slot_names.push_back(layer.description.name += ":normalized");
    layer.outputs = {result};
    last.program.code[whole.value] = {Opcode::Load, type(), static_cast<uint8_t>(last.inputs.size())};
    last.inputs.push_back(result);
    rebind_program(last);
    draft_.steps.insert(draft_.steps.begin() + static_cast<ptrdiff_t>(whole.step), std::move(layer));
  }

  Draft& draft_;
  size_t first_;
  Place x_;
  Dims shape_;
  std::vector<std::pair<Place, Polynomial>> known_;
  std::vector<Place> vectors_;
  std::vector<size_t> members_;
  double epsilon_ = 0;
  std::optional<Whole> whole_;
};

bool may_start_layer(const Step& step) {
  if (!step.reduction || step.is_bypassed || step.inputs.size() != 1) return false;
  const NDArray& x = step.inputs[0].layout;
  return (x.dtype() == DType::Float32 || x.dtype() == DType::Float64) && x.rank() > 0 && x.shape(-1) > 1;
}

}  // namespace

void recognize_layer_norms(Draft& draft) {
  for (size_t i = 0; i < draft.steps.size(); ++i) {
    if (may_start_layer(draft.steps[i])) Search(draft, i).run();
  }
}

}  // namespace nd4j::graph
