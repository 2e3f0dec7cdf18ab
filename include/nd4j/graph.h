#pragma once

// SameDiff models: load one, and run it by the names of its inputs and outputs.

#include <cstddef>
#include <functional>
#include <span>

#include "nd4j/io.h"

namespace nd4j {

class Graph;

struct GraphOptions {
  // If false, every node runs as the file has it, one op at a time.
  bool optimize = true;
  // The sub-graphs that `invoke` nodes call, by name. A file does not hold them.
  std::map<std::string, std::shared_ptr<const Graph>> functions;
  // The passes that all the loops of one run may make together. Set it to make an endless loop an error.
  int64_t max_loop_passes = INT64_MAX;
};

struct GraphValue {
  enum class Kind : uint8_t { Input, Parameter, Result };

  std::string name;
  Kind kind;
  std::optional<DType> dtype;
  std::optional<Dims> shape;  // -1 is an open extent.
};

// A node of the model, or a step of a plan, which may do the work of many.
struct GraphStep {
  std::string name;
  std::string op;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

// A loaded model. It never changes, and any number of threads may run it. Copies share it.
class ND4J_EXPORT Graph {
 public:
  using Names = std::vector<std::string>;
  // Called after each step, with the seconds at which it began and ended, counted from the start of the run.
  using Observer = std::function<void(const GraphStep& step, double begin, double end)>;

  // From what SameDiff.save or asFlatBuffers writes. The bytes are verified, and are not needed afterwards.
  explicit Graph(std::span<const std::byte> bytes, GraphOptions options = {});
  static Graph load(const std::filesystem::path& path, GraphOptions options = {});

  [[nodiscard]] std::vector<GraphValue> values() const;
  [[nodiscard]] std::vector<GraphStep> nodes() const;
  // The results that no node reads.
  [[nodiscard]] Names default_outputs() const;

  // Computes `outputs`, or with none the default ones. Only the inputs that they depend on are needed. An input may
  // also stand in for a parameter or a result. The first run for each set of names and input shapes compiles a plan.
  [[nodiscard]] NamedArrays run(const NamedArrays& inputs, const Names& outputs = {},
                                const Observer& observer = {}) const;
  // What such a run would do.
  [[nodiscard]] std::vector<GraphStep> steps(const NamedArrays& inputs, const Names& outputs = {}) const;

  // The same model with these arrays as its parameters. They are shared and not copied, and must not change while the
  // new graph is in use.
  [[nodiscard]] Graph with_parameters(const NamedArrays& parameters) const;

 private:
  struct State;
  explicit Graph(std::shared_ptr<State> state) : state_(std::move(state)) {}
  friend struct GraphAccess;

  std::shared_ptr<State> state_;
};

}  // namespace nd4j
