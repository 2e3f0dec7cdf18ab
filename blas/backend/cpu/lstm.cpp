// An LSTM on packed weights. With many examples, a thread takes some of them through all the steps. With few, threads
// share each step by blocks of units, and each finds its part of the weights in its own cache.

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

class PackedLstm {
 public:
  PackedLstm(const backend::LstmWeights& weights, int64_t batch, const backend::PackedWeights& packed)
      : features_(weights.input.shape(0)), units_(weights.recurrent.shape(0)) {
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
                   if (begin < end) run(x.sliced(1, rows), h0.sliced(0, rows), c.sliced(0, rows), h.sliced(1, rows));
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

  void run(const View& x, const View& h0, const View& c, const View& h) const {
    const int64_t rows = x.shape(1);
    const int64_t most_steps = std::min(divide_up(kProjectedRows, rows), x.shape(0));
    const Scratch gates(most_steps * rows * columns() * sizeof(float));
    const Scratch offsets(most_steps * rows * sizeof(int64_t));
    for (int64_t i = 0; i < most_steps * rows; ++i)
      offsets.data<int64_t>()[i] = i / rows * x.strides()[0] + i % rows * x.strides()[1];

    for (int64_t t = 0; t < x.shape(0); ++t) {
      const int64_t projected = t % most_steps == 0 ? std::min(most_steps, x.shape(0) - t) * rows : 0;
      const View& source = t == 0 ? h0 : h;
      const Matrix before{floats(source) + (t == 0 ? 0 : (t - 1) * h.strides()[0]), source.strides()[source.rank() - 2],
                          1};
      const Matrix after{floats(h) + t * h.strides()[0], h.strides()[1], 1};
      parallel_for(blocks_, product_nanoseconds(rows, units_ * columns()), [&](int64_t begin, int64_t end) {
        if (projected > 0) {
          multiply_packed({.a = floats(x) + t * x.strides()[0],
                           .row_offsets = offsets.data<int64_t>(),
                           .run_length = features_,
                           .step = x.strides()[2],
                           .b = panels_of(weights_, begin),
                           .panel_stride = panel_stride(),
                           .c = gates.data<float>() + begin * width_,
                           .c_stride = columns(),
                           .rows = projected,
                           .columns = (end - begin) * width_,
                           .finish = {.bias = panels_of(weights_, blocks_) + begin * width_}});
        }
        // Going back and forth finds the last step's weights still in the cache.
        for (int64_t i = begin; i < end; ++i)
          step(t % 2 == 0 ? i : begin + end - 1 - i, gates.data<float>() + t % most_steps * rows * columns(), before, c,
               after);
      });
    }
  }

  void step(int64_t block, float* gates, const Matrix& before, const View& c, const Matrix& after) const {
    float* sums = gates + block * width_;
    multiply_packed({.a = static_cast<const float*>(before.data),
                     .row_stride = before.row_stride,
                     .run_length = units_,
                     .b = panels_of(weights_, block) + features_ * kPanel,
                     .panel_stride = panel_stride(),
                     .c = sums,
                     .c_stride = columns(),
                     .rows = c.shape()[0],
                     .columns = width_,
                     .finish = {.addend = sums}});
    const auto cells = layer_kernels().lstm_cells;
    for (int64_t row = 0; row < c.shape()[0]; ++row) {
      cells(sums + row * columns(), block_, units_in(block), floats(c) + row * c.strides()[0] + block * block_,
            static_cast<float*>(after.data) + row * after.row_stride + block * block_);
    }
  }

  int64_t features_;
  int64_t units_;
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
