#pragma once

// The form in which an Expr reaches the backend. Programs that use the library need nothing from this file.

#include <array>
#include <cstdint>

#include "nd4j/view.h"

namespace nd4j {

enum class Opcode : uint8_t {
  Load,      // The element of inputs[index].
  Position,  // The element's offset in inputs[index], which has strides but no memory. Int64, or UInt32 to wrap.
  Constant,  // constants[index]
  Cast,      // args[0], converted.
  Formula,   // Formula number `index`. Its arguments have the instruction's own type, which is a compute type.
};

// Instruction i defines value i, from earlier values.
struct alignas(8) Instruction {
  Opcode opcode;
  DType type;
  uint8_t index = 0;
  uint8_t arity = 0;
  std::array<uint8_t, 4> args{};

  friend bool operator==(const Instruction&, const Instruction&) = default;
};

// An element-wise computation. `code` and `results` alone decide the kernel: constants and inputs are its arguments.
struct Program {
  static constexpr size_t kMaxInstructions = 255;

  SmallVector<Instruction, 24> code;
  SmallVector<uint8_t, 8> results;
  SmallVector<uint64_t, 8> constants;  // Each holds an element of its instruction's type in its first bytes.
  SmallVector<View, 4> inputs;
};

}  // namespace nd4j
