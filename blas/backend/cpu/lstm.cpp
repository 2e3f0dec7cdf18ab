// An LSTM on packed weights. With many examples, a thread takes some of them through all the steps. With few, threads
// share each step by blocks of units, and each finds its part of the weights in its own cache.

#include <atomic>
#include <thread>

#include "backend/cpu/layer_kernels.h"
#include "backend/cpu/packed.h"
#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/layers.h"

namespace nd4j::cpu {
namespace {

using backend::divide_up;

constexpr int64_t kGates = 4;
// The inputs of several steps are multiplied at once, to make about this many rows.
constexpr int64_t kProjectedRows = 48;
// With fewer, a thread would wait for the weights.
constexpr int64_t kLeastExamplesPerTask = 4;

// Fetching the weights takes as long as two more rows would.
double product_nanoseconds(int64_t rows, int64_t weights) {
  return static_cast<double>((rows + 2) * weights) * kNanosecondsPerProduct;
}

// Counts the blocks that are done. A fork and join for each step would add half to a short step's time.
class alignas(64) Progress {
 public:
  void add(int64_t blocks) { done_.fetch_add(blocks, std::memory_order_release); }

  void wait_for(int64_t blocks) const {
    // After some microseconds, the thread that is late may be waiting for this core.
    constexpr int64_t kPatience = 20'000;
    for (int64_t tries = 0; done_.load(std::memory_order_acquire) < blocks; ++tries) {
      if (tries > kPatience) std::this_thread::yield();
    }
  }

 private:
  std::atomic<int64_t> done_ = 0;
};

class PackedLstm {
 public:
  PackedLstm(const backend::LstmWeights& weights, int64_t batch, const backend::PackedWeights& packed)
      : features_(weights.input.shape(0)), units_(weights.recurrent.shape(0)), order_(weights.order) {
    const bool shares_steps = batch < kTileRows * thread_count() &&
                              product_nanoseconds(batch, weights.recurrent.size()) > 3 * kLeastNanosecondsPerThread;
    block_ = shares_steps ? std::min(kPanel, units_) : units_;
    blocks_ = divide_up(units_, block_);
    width_ = panels_for(kGates * block_) * kPanel;
    weights_ = packed(shares_steps ? 1 : 0, [&] { return pack(weights); });
  }

  void operator()(const View& x, const View& h0, const View& c, const View& h) const {
    const int64_t batch = x.shape(1);
    const int64_t tasks = blocks_ > 1 ? 1 : std::max<int64_t>(batch / kLeastExamplesPerTask, 1);
    parallel_for(tasks, product_nanoseconds(batch, weights_.size()) * static_cast<double>(x.shape(0)),
                 [&](int64_t begin, int64_t end) {
                   const Slice rows{batch * begin / tasks, batch * end / tasks};
                   if (begin < end) run({x.sliced(1, rows), h0.sliced(0, rows), c.sliced(0, rows), h.sliced(1, rows)});
                 });
  }

 private:
  [[nodiscard]] int64_t columns() const { return blocks_ * width_; }
  [[nodiscard]] int64_t panel_stride() const { return (features_ + units_) * kPanel; }
  [[nodiscard]] int64_t units_in(int64_t block) const { return std::min(block_, units_ - block * block_); }
  [[nodiscard]] float* panels_of(const View& packed, int64_t block) const {
    return floats(packed) + block * width_ / kPanel * panel_stride();
  }

  // Panels with a row for each feature and then each unit, and after them the bias. A block has its gates side by side.
  [[nodiscard]] View pack(const backend::LstmWeights& weights) const {
    View packed = View::allocate({features_ + units_ + 1, columns()}, DType::Float32);
    float* bias = panels_of(packed, blocks_);
    std::fill_n(bias, columns(), 0.0F);
    const int64_t parts = blocks_ > 1 ? kGates : 1;
    parallel_for(blocks_, static_cast<double>(packed.size()) * 0.3, [&](int64_t begin, int64_t end) {
      for (int64_t part = begin * parts; part < end * parts; ++part) {
        const int64_t block = part / parts;
        const int64_t first = part % parts * units_ + block * block_;
        const int64_t count = units_in(block) * kGates / parts;
        const auto from = [&](const View& w) {
          return Matrix{floats(w) + first * w.strides().back(), w.strides()[0], w.strides().back()};
        };
        float* to = panels_of(packed, block) + part % parts * panel_stride();
        pack_matrix(from(weights.input), features_, count, to, panel_stride());
        pack_matrix(from(weights.recurrent), units_, count, to + features_ * kPanel, panel_stride());
        if (weights.bias) kernels().copy(DType::Float32)({bias + part * kPanel, 0, 1}, from(*weights.bias), 1, count);
      }
    });
    return packed;
  }

  // Some of the examples, and what the threads that share their steps have in common.
  struct Task {
    View x;
    View h0;
    View c;
    View h;
    int64_t rows = x.shape(1);
    int64_t steps_at_once = std::min(divide_up(kProjectedRows, rows), x.shape(0));
    float* gates = nullptr;
    int64_t* row_offsets = nullptr;
    const PackedKernels& products = packed_kernels();
    const LayerKernels& layers = layer_kernels();
  };

  void run(Task task) const {
    const int64_t steps = task.x.shape(0);
    const int64_t rows = task.steps_at_once * task.rows;
    const Scratch gates(rows * columns() * sizeof(float));
    const Scratch offsets(rows * sizeof(int64_t));
    task.gates = gates.data<float>();
    task.row_offsets = offsets.data<int64_t>();
    for (int64_t i = 0; i < rows; ++i)
      task.row_offsets[i] = i / task.rows * task.x.strides()[0] + i % task.rows * task.x.strides()[1];

    Progress progress;
    const double nanoseconds = product_nanoseconds(task.rows, units_ * columns());
    // Each thread needs enough of a step to repay waiting for the others.
    const auto most_threads = static_cast<int64_t>(nanoseconds / kLeastNanosecondsPerThread);
    Team(nanoseconds * static_cast<double>(steps), std::min(blocks_, most_threads))
        .run(blocks_, [&](int64_t begin, int64_t end) {
          for (int64_t t = 0; t < steps; ++t) {
            if (t % task.steps_at_once == 0) project(task, t, begin, end);
            progress.wait_for(t * blocks_);
            // Going back and forth finds the last step's weights still in the cache.
            for (int64_t i = begin; i < end; ++i) recur(task, t, t % 2 == 0 ? i : begin + end - 1 - i);
            for (int64_t block = begin; block < end; ++block) activate(task, t, block);
            progress.add(end - begin);
          }
        });
  }

  // The inputs' part of the sums, for the steps from t on.
  void project(const Task& task, int64_t t, int64_t begin, int64_t end) const {
    multiply_packed({.a = floats(task.x) + t * task.x.strides()[0],
                     .row_offsets = task.row_offsets,
                     .run_length = features_,
                     .step = task.x.strides()[2],
                     .b = panels_of(weights_, begin),
                     .panel_stride = panel_stride(),
                     .c = task.gates + begin * width_,
                     .c_stride = columns(),
                     .rows = std::min(task.steps_at_once, task.x.shape(0) - t) * task.rows,
                     .columns = (end - begin) * width_,
                     .finish = {.bias = panels_of(weights_, blocks_) + begin * width_}});
  }

  [[nodiscard]] float* sums_of(const Task& task, int64_t t, int64_t block) const {
    return task.gates + t % task.steps_at_once * task.rows * columns() + block * width_;
  }

  void recur(const Task& task, int64_t t, int64_t block) const {
    float* sums = sums_of(task, t, block);
    const PackedProduct product{.a = t == 0 ? floats(task.h0) : floats(task.h) + (t - 1) * task.h.strides()[0],
                                .row_stride = t == 0 ? task.h0.strides()[0] : task.h.strides()[1],
                                .run_length = units_,
                                .b = panels_of(weights_, block) + features_ * kPanel,
                                .panel_stride = panel_stride(),
                                .c = sums,
                                .c_stride = columns(),
                                .rows = task.rows,
                                .columns = width_,
                                .finish = {.addend = sums}};
    // One tile of rows reads each weight once, and gains nothing from blocks.
    task.rows <= kTileRows ? task.products.multiply(product) : multiply_packed(product);
  }

  void activate(const Task& task, int64_t t, int64_t block) const {
    for (int64_t row = 0; row < task.rows; ++row) {
      task.layers.lstm_cells(sums_of(task, t, block) + row * columns(), block_, order_.data(), units_in(block),
                             floats(task.c) + row * task.c.strides()[0] + block * block_,
                             floats(task.h) + t * task.h.strides()[0] + row * task.h.strides()[1] + block * block_);
    }
  }

  int64_t features_;
  int64_t units_;
  std::array<int, kGates> order_;
  int64_t block_;  // Units in a block.
  int64_t blocks_;
  int64_t width_;  // Columns in a block.
  View weights_;
};

}  // namespace
}  // namespace nd4j::cpu

nd4j::backend::PreparedLstm nd4j::backend::prepare_lstm(const LstmWeights& weights, int64_t batch,
                                                        const PackedWeights& packed) {
  for (const View& array : {weights.input, weights.recurrent, weights.bias.value_or(View())}) {
    if (array.dtype() != DType::Float32) return nullptr;
  }
  return cpu::PackedLstm(weights, batch, packed);
}
