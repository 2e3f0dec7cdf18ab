#pragma once

// The LSTM behind all the LSTM ops, forward and backward through time.

#include <array>

#include "ops/recurrent/sequences.h"

namespace nd4j::ops {

struct LstmActivation {
  // In ND4J's numbering.
  enum class Kind : uint8_t {
    Tanh,
    Relu,
    Sigmoid,
    Affine,
    LeakyRelu,
    ThresholdedRelu,
    ScaledTanh,
    HardSigmoid,
    Elu,
    Softsign,
    Softplus,
  };

  Kind kind = Kind::Tanh;
  double alpha = 1;
  double beta = 0;

  [[nodiscard]] Expr operator()(const Expr& x) const;
  // `gradient` times the slope at x, where the value is y.
  [[nodiscard]] Expr backward(const Expr& gradient, const Expr& x, const Expr& y) const;
};

// Where each gate's columns lie in the weights and the bias.
struct GateOrder {
  int input = 0;
  int forget = 1;
  int candidate = 2;
  int output = 3;
};

struct LstmSettings {
  LstmActivation gate{LstmActivation::Kind::Sigmoid};
  LstmActivation candidate;
  LstmActivation output;
  GateOrder order;
  double forget_bias = 0;
  // Only a positive limit clips.
  double cell_clip = 0;
  double projection_clip = 0;
};

// One direction's parameters and initial state, or the targets of their gradients.
struct LstmArrays {
  NDArray input_weights;      // [features, 4 * units]
  NDArray recurrent_weights;  // [outputs, 4 * units]
  OptionalArray bias;
  OptionalArray h0;
  OptionalArray c0;
  std::optional<std::array<NDArray, 3>> peepholes;  // Of the input, forget and output gates.
  OptionalArray projection;                         // [units, outputs]
};

inline std::array<NDArray, 3> split_peepholes(const NDArray& joined) {
  const int64_t units = joined.shape(-1) / 3;
  return {piece(joined, 0, units), piece(joined, 1, units), piece(joined, 2, units)};
}

// The gradients that reach the outputs.
struct LstmSeeds {
  OptionalArray sequence;
  OptionalArray last_h;
  OptionalArray last_c;
};

class Lstm {
 public:
  // What to keep of each step besides h. Each choice past Nothing includes the cells.
  enum class Keep : uint8_t { Nothing, Cells, Activations, ForBackward };

  // Runs the layer over x, which comes from `as_rows` in the type to compute in.
  Lstm(const NDArray& x, const LstmArrays& arrays, const LstmSettings& settings, const Traversal& traversal, Keep keep);

  [[nodiscard]] const History& h() const { return h_; }
  [[nodiscard]] const History& c() const { return c_; }
  // With Keep::Activations: the gate at this position of the order, and the cell after the output activation.
  [[nodiscard]] NDArray gate(int position) const { return piece(gates_, position, units_); }
  [[nodiscard]] const NDArray& activated_cell() const { return activated_cell_; }

  // Needs Keep::ForBackward, no projection, and no earlier call. dx becomes x's gradient plus dx_beta times itself.
  void backward(const LstmSeeds& seeds, const LstmArrays& gradients, const NDArray& dx, double dx_beta) const;

 private:
  void forward(Keep keep) const;
  [[nodiscard]] Expr with_peephole(const Expr& sum, const Expr& factor, size_t which) const;

  NDArray x_;
  LstmArrays arrays_;
  LstmSettings settings_;
  Traversal traversal_;
  int64_t units_;
  NDArray gates_;  // The products; then what `Keep` asks for; then the gradients of the gates' sums.
  NDArray activated_cell_;
  History h_;
  History c_;
};

}  // namespace nd4j::ops
