#pragma once

// The tables' expected values are from PyTorch in float64, and their gradients from its autograd.

#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {

// Expected values have seven decimals, so they test float32 and the halves. Finite differences test float64.
inline const DTypes kNarrowFloats{DType::Float16, DType::BFloat16, DType::Float32};
inline constexpr Tolerance kLayerTolerance{.ulps = 8, .scale = 1};

// Multiples of 1/16 within 0.6, which every float dtype holds exactly.
inline Values wave(const Dims& shape, int64_t seed) {
  return generated(shape, [seed](int64_t i) { return Number((i * i + 7 * i + 5 * seed) % 19 - 9) / 16; });
}

// Input i is wave(shapes[i], i).
inline std::vector<Values> waves(const std::vector<Dims>& shapes) {
  std::vector<Values> all;
  all.reserve(shapes.size());
  for (const Dims& shape : shapes) all.push_back(wave(shape, static_cast<int64_t>(all.size())));
  return all;
}

inline std::vector<Values> with(std::vector<Values> inputs, size_t position, const Values& inserted) {
  inputs.insert(inputs.begin() + static_cast<int64_t>(position), inserted);
  return inputs;
}

inline Case gives(std::string name, std::vector<Values> inputs, OpArguments arguments, std::vector<Values> expect) {
  return {.name = std::move(name),
          .inputs = std::move(inputs),
          .arguments = std::move(arguments),
          .expect = std::move(expect),
          .dtypes = kNarrowFloats,
          .tolerance = kLayerTolerance};
}

inline Case refuses(std::string name, const std::vector<Dims>& shapes, OpArguments arguments, std::string error) {
  return {
      .name = std::move(name), .inputs = waves(shapes), .arguments = std::move(arguments), .error = std::move(error)};
}

// Irregular float64 values, which land on no kink of an activation.
inline NDArray noise(const Dims& shape, int seed, double size = 0.7) {
  return make(
      generated(shape, [=](int64_t i) { return size * std::sin(Number(i * i % 1009 + i + 1) * (seed + 1.37)); }),
      DType::Float64);
}

inline std::vector<NDArray> noises(const std::vector<Dims>& shapes, double size = 0.7) {
  std::vector<NDArray> all;
  all.reserve(shapes.size());
  for (const Dims& shape : shapes) all.push_back(noise(shape, static_cast<int>(all.size()), size));
  return all;
}

inline std::vector<NDArray> operator+(std::vector<NDArray> a, const std::vector<NDArray>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// A gradient for each output.
inline std::vector<NDArray> seeds_for(const std::vector<NDArray>& outputs) {
  std::vector<NDArray> seeds;
  seeds.reserve(outputs.size());
  for (const NDArray& output : outputs) seeds.push_back(noise(output.shape(), 20 + static_cast<int>(seeds.size())));
  return seeds;
}

// Checks the gradients of the first inputs, given `seeds` for the first outputs, against central differences.
inline void check_slopes(const std::string& op, const std::vector<NDArray>& inputs, const OpArguments& arguments,
                         const std::vector<NDArray>& seeds, const std::vector<NDArray>& gradients) {
  constexpr double kStep = 1e-6;
  for (size_t input = 0; input < gradients.size(); ++input) {
    if (!is_float(inputs[input].dtype())) continue;
    const auto loss = [&](int64_t element, double step) {
      std::vector<NDArray> moved = inputs;
      moved[input] = inputs[input] + cast(positions(inputs[input].shape()) == element, DType::Float64) * step;
      const std::vector<NDArray> outputs = call(op, moved, arguments);
      double total = 0;
      for (size_t i = 0; i < seeds.size(); ++i) total += sum(outputs[i] * seeds[i]).item<double>();
      return total;
    };
    const Values slopes =
        generated(inputs[input].shape(), [&](int64_t i) { return (loss(i, kStep) - loss(i, -kStep)) / (2 * kStep); });
    EXPECT_TRUE(matches(gradients[input], slopes, {.ulps = 1e-6 / 0x1p-52, .scale = 1})) << "for input " << input;
  }
}

// The same for a gradient op that takes the inputs and then a seed for each output.
inline void check_all_outputs(const std::string& op, const std::vector<NDArray>& inputs,
                              const OpArguments& arguments = {}) {
  const std::vector<NDArray> seeds = seeds_for(call(op, inputs, arguments));
  check_slopes(op, inputs, arguments, seeds, call(op + "_bp", inputs + seeds, arguments));
}

inline bool close(const NDArray& a, const NDArray& b) { return a.shape() == b.shape() && allclose(a, b, 1e-9, 1e-9); }

}  // namespace nd4j::test
