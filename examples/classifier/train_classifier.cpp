// Trains a two-layer classifier with Adam. Usage: train_classifier [FOLDER of MNIST-format files]

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>

#include "dataset.h"
#include "nd4j/nd4j.h"

using namespace nd4j;

namespace {

constexpr int64_t kHidden = 256;
constexpr int64_t kBatch = 128;
constexpr int kEpochs = 6;
constexpr double kLearningRate = 2e-3;

struct Parameter {
  NDArray value;
  NDArray mean = zeros_like(value);
  NDArray mean_square = zeros_like(value);

  // The three updates fuse into one pass over memory.
  void adam_step(const NDArray& gradient, double rate, int64_t step) const {
    const Expr new_mean = 0.9 * mean + 0.1 * gradient;
    const Expr new_mean_square = 0.999 * mean_square + 0.001 * square(gradient);
    const double scale = rate * std::sqrt(1 - std::pow(0.999, step)) / (1 - std::pow(0.9, step));
    assign_all(std::array{value, mean, mean_square},
               std::array{value - scale * new_mean / (sqrt(new_mean_square) + 1e-8), new_mean, new_mean_square});
  }
};

struct Layer {
  Parameter weights;
  Parameter bias;

  Layer(int64_t inputs, int64_t outputs, Random& random)
      : weights{random.normal({inputs, outputs}, 0, std::sqrt(2.0 / static_cast<double>(inputs)))},
        bias{zeros({outputs})} {}

  Expr operator()(const NDArray& x) const { return matmul(x, weights.value) + bias.value; }

  void learn(const NDArray& x, const NDArray& output_gradient, double rate, int64_t step) const {
    weights.adam_step(matmul(x.T(), output_gradient), rate, step);
    bias.adam_step(sum(output_gradient, 0), rate, step);
  }
};

struct Network {
  Layer first;
  Layer second;

  static NDArray scaled(const NDArray& pixels) { return cast(pixels, DType::Float32) * (1.0 / 255); }

  [[nodiscard]] NDArray predict(const NDArray& pixels) const { return argmax(second(relu(first(scaled(pixels)))), 1); }

  // Returns the batch's mean cross-entropy.
  [[nodiscard]] NDArray learn(const Examples& batch, double rate, int64_t step) const {
    const NDArray x = scaled(batch.pixels);
    const NDArray hidden = relu(first(x));
    const NDArray log_probabilities = log_softmax(second(hidden));
    const Expr is_label = batch.labels.expand_dims(1) == positions({log_probabilities.shape(1)});
    const NDArray logit_gradient = (exp(log_probabilities) - is_label) / x.shape(0);
    const NDArray hidden_gradient = where(hidden > 0, matmul(logit_gradient, second.weights.value.T()), 0);
    second.learn(hidden, logit_gradient, rate, step);
    first.learn(x, hidden_gradient, rate, step);
    return -sum(where(is_label, log_probabilities, 0)) / x.shape(0);
  }
};

void train(const Dataset& data) {
  const int64_t count = data.training.labels.size();
  const int64_t classes = max(data.training.labels).item<int64_t>() + 1;
  const int64_t batches = (count + kBatch - 1) / kBatch;
  Random random(42);
  const Network network{{data.training.pixels.shape(1), kHidden, random}, {kHidden, classes, random}};
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 shuffler(42);

  const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  const auto start = std::chrono::steady_clock::now();
  int64_t step = 0;
  for (int epoch = 1; epoch <= kEpochs; ++epoch) {
    std::ranges::shuffle(order, shuffler);
    const NDArray shuffled = array(order);
    const NDArray total_loss = zeros({});
    for (int64_t batch = 1; batch <= batches; ++batch) {
      const NDArray chosen = shuffled.slice(0, (batch - 1) * kBatch, batch * kBatch);
      const double rate = kLearningRate * (1 - static_cast<double>(step) / static_cast<double>(kEpochs * batches));
      total_loss +=
          network.learn({take(data.training.pixels, chosen, 0), take(data.training.labels, chosen, 0)}, rate, ++step);
      if (batch == batches || (is_terminal && batch % 32 == 0)) {
        std::printf("%sepoch %d/%d %3ld%%  loss %.3f%s", is_terminal ? "\r" : "", epoch, kEpochs, 100 * batch / batches,
                    total_loss.item<double>() / static_cast<double>(batch), batch == batches ? "\n" : "");
        std::fflush(stdout);
      }
    }
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  const auto accuracy = mean(network.predict(data.test.pixels) == data.test.labels).item<double>();
  std::printf("test accuracy %.1f%%, %.0f samples a second, %s, %d thread%s\n", 100 * accuracy,
              static_cast<double>(kEpochs * count) / seconds.count(), std::string(simd_level()).c_str(), thread_count(),
              thread_count() == 1 ? "" : "s");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) std::puts("No folder given: using a small generated data set.");
  train(argc < 2 ? generate_dataset() : read_dataset(argv[1]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
