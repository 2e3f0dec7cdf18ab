#include "ops/recurrent/step_loop.h"

#include <list>

#include "backend/primitives.h"
#include "backend/repeated_map.h"
#include "backend/tasks.h"
#include "nd4j/settings.h"
#include "ops/recurrent/sequences.h"

namespace nd4j::ops {
namespace {

// Rearranging the weights costs about as much as it saves in this many steps.
constexpr int64_t kStepsToRepayPanels = 3;
// The height of the product's register tile. With fewer examples a thread would wait for the weights.
constexpr int64_t kExamplesPerTask = 8;
// A longer step keeps all threads busy by itself, through the primitives.
constexpr double kLongStepNanoseconds = 50e3;

// Finds each step of a sequence, for a range of examples. Its views are borrowed, and so cheap to make.
class Cursor {
 public:
  Cursor(const View& sequence, int64_t begin, int64_t end)
      : start_(static_cast<char*>(sequence.data())),
        type_(sequence.dtype()),
        shape_{end - begin, sequence.shape(2)},
        strides_{sequence.shape(1) == 1 ? 0 : sequence.strides()[1], sequence.strides()[2]},
        step_bytes_(sequence.shape(0) == 1 ? 0 : sequence.strides()[0] * static_cast<int64_t>(size_of(type_))) {
    start_ += begin * strides_[0] * static_cast<int64_t>(size_of(type_));
  }

  // Makes each step a stack of `count` matrices with this many columns, `stride` apart.
  void stack(int64_t count, int64_t columns, int64_t stride) {
    shape_ = {count, shape_[0], columns};
    strides_ = {stride * strides_[1], strides_[0], strides_[1]};
  }

  [[nodiscard]] View at(int64_t step) const {
    return {start_ + step * step_bytes_, type_, shape_.size(), shape_.data(), strides_.data()};
  }

 private:
  char* start_;
  DType type_;
  Dims shape_;
  Dims strides_;
  int64_t step_bytes_;
};

}  // namespace

class StepLoop::ProductRunner {
 public:
  ProductRunner(const Product& product, int64_t begin, int64_t end)
      : product_(&product), x_(product.x, begin, end), out_(product.out, begin, end) {
    const View& weights = product.weights;
    if (weights.rank() == 2) return;
    x_.stack(weights.shape(0), weights.shape(1), 0);
    out_.stack(weights.shape(0), weights.shape(2), weights.shape(2));
  }

  void run(int64_t step) const {
    const View x = x_.at(step);
    const View out = out_.at(step);
    backend::Matmul(x, product_->weights, out).run(x, product_->weights, out, 1, product_->beta);
  }

 private:
  const Product* product_;
  Cursor x_;
  Cursor out_;
};

class StepLoop::PassRunner {
 public:
  PassRunner(const Pass& pass, int64_t begin, int64_t end) : program_(pass.program), targets_(pass.targets) {
    for (View& input : program_.inputs) {
      if (input.rank() == 3) moving_.push_back({&input, Cursor(input, begin, end)});
    }
    for (View& target : targets_) {
      moving_.push_back({&target, Cursor(target, begin, end)});
      outputs_.push_back(&target);
    }
  }

  void run(int64_t step) {
    for (const Moving& operand : moving_) *operand.view = operand.cursor.at(step);
    if (!map_) map_.emplace(program_, outputs_);
    map_->run(outputs_);
  }

 private:
  struct Moving {
    View* view;
    Cursor cursor;
  };

  Program program_;
  SmallVector<View, 8> targets_;
  SmallVector<const View*, 8> outputs_;
  SmallVector<Moving, 16> moving_;
  std::optional<backend::RepeatedMap> map_;
};

void StepLoop::multiply(const NDArray& x, const NDArray& weights, const NDArray& out, double beta) {
  if (out.size() == 0) return;
  const DType type = out.dtype();
  if (weights.size() == 0) {
    if (beta == 0) assign(out, cast(0, type));
    return;
  }
  const auto width = static_cast<int64_t>(size_of(type));
  nanoseconds_per_example_ += static_cast<double>(weights.size() * width) * 0.003;

  const int64_t columns = weights.shape(1);
  const int64_t panel = backend::blocking().panel_bytes / width;
  const bool repays = panel > 0 && steps_ >= kStepsToRepayPanels && batch_ > 1 && columns >= panel;
  const int64_t covered = repays ? columns / panel * panel : 0;
  if (covered > 0) {
    const NDArray panels = weights.slice(1, 0, covered).reshape({weights.shape(0), covered / panel, panel});
    const NDArray packed = View::allocate({covered / panel, weights.shape(0), panel}, type);
    packed.assign(panels.swapaxes(0, 1));
    stages_.emplace_back(Product{x, packed, out.slice(2, 0, covered), beta});
  }
  if (covered == columns) return;
  const NDArray rest = in_type(weights.slice(1, covered, columns), type);
  const bool suits = rest.strides()[1] == 1 || steps_ < kStepsToRepayPanels || (batch_ == 1 && rest.strides()[0] == 1);
  stages_.emplace_back(Product{x, suits ? rest : rest.copy(), out.slice(2, covered, columns), beta});
}

void StepLoop::assign(const NDArray& target, const Expr& value) {
  if (target.size() == 0) return;
  if (stages_.empty() || !std::holds_alternative<Pass>(stages_.back()) ||
      std::get<Pass>(stages_.back()).targets[0].shape() != target.shape()) {
    stages_.emplace_back(std::in_place_type<Pass>);
  }
  Pass& pass = std::get<Pass>(stages_.back());
  const size_t length = pass.program.code.size();
  pass.program.results.push_back(ExprBuilder::merge(pass.program, value.program()));
  pass.targets.push_back(target);
  nanoseconds_per_example_ +=
      0.06 * static_cast<double>(pass.program.code.size() - length) * static_cast<double>(target.shape(2));
}

void StepLoop::run_examples(int64_t begin, int64_t end) const {
  std::list<std::variant<ProductRunner, PassRunner>> runners;  // A PassRunner points into itself.
  for (const auto& stage : stages_) {
    if (const auto* product = std::get_if<Product>(&stage)) {
      runners.emplace_back(std::in_place_type<ProductRunner>, *product, begin, end);
    } else {
      runners.emplace_back(std::in_place_type<PassRunner>, std::get<Pass>(stage), begin, end);
    }
  }
  for (int64_t i = 0; i < steps_; ++i) {
    const int64_t step = reversed_ ? steps_ - 1 - i : i;
    for (auto& runner : runners) std::visit([step](auto& stage) { stage.run(step); }, runner);
  }
}

void StepLoop::run() const {
  if (stages_.empty()) return;
  const int64_t tasks = (batch_ + kExamplesPerTask - 1) / kExamplesPerTask;
  const double step = nanoseconds_per_example_ * static_cast<double>(batch_);
  if (tasks < thread_count() && step > kLongStepNanoseconds) return run_examples(0, batch_);
  backend::run_tasks(tasks, step * static_cast<double>(steps_) / static_cast<double>(tasks),
                     [&](int64_t begin, int64_t end) {
                       if (begin < end)
                         run_examples(begin * kExamplesPerTask, std::min(end * kExamplesPerTask, batch_));
                     });
}

}  // namespace nd4j::ops
