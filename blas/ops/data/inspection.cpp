// Ops that write to standard output. They count as random, so that a planner neither folds nor merges them.

#include <cstdio>

#include "core/device_memory.h"
#include "core/require.h"
#include "nd4j/device.h"
#include "ops/data/topic.h"
#include "ops/scalar_output.h"

namespace nd4j::ops {
namespace {

void print_line(const OpContext& op, std::string line) {
  line += '\n';
  require(std::fwrite(line.data(), 1, line.size(), stdout) == line.size() && std::fflush(stdout) == 0,
          "cannot write to standard output");
  op.output(0).assign(0);
}

Shapes status_shape(const OpContext& op) {
  if (op.has_input(1)) {
    require(op.input(1).dtype() == DType::Utf8 && op.input(1).size() == 1, "message must be one string, but is {}",
            op.input(1));
  }
  return scalar_output(DType::Int32);
}

void print_variable(const OpContext& op) {
  print_line(op, (op.has_input(1) ? op.input(1).to_strings()[0] + ": " : "") + to_string(op.input(0)));
}

void print_affinity(const OpContext& op) {
  const bool is_on_host = device::is_host() || op.input(0).dtype() == DType::Utf8;
  print_line(
      op, describe(op.input(0)) + " is on " + (is_on_host ? "the host" : "device " + std::to_string(current_device())));
}

}  // namespace

void add_inspection(OpList& ops) {
  ops.push_back({.name = "print_variable",
                 .summary = "Prints x to standard output from the host, after the message if there is one, and gives 0",
                 .arguments = "bools: printDeviceBuffer (ignored, as an array has one copy)",
                 .inputs = {{"x", kAnyType}, {"message", kAnyType, Presence::Optional}},
                 .outputs = {{"status"}},
                 .listing = {1, 1, true, 0, 0},
                 .effect = OpEffect::Random,
                 .shape = status_shape,
                 .run = print_variable});
  ops.push_back({.name = "print_affinity",
                 .summary = "Prints the dtype and shape of x, and the device that holds it, and gives 0",
                 .inputs = {{"x", kAnyType}},
                 .outputs = {{"status"}},
                 .listing = {1, 1, true, 0, 0},
                 .effect = OpEffect::Random,
                 .shape = status_shape,
                 .run = print_affinity});
}

}  // namespace nd4j::ops
