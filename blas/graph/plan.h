#pragma once

// A graph compiled for one set of input shapes: a list of steps over one arena.

#include <mutex>

#include "graph/interpreter.h"

namespace nd4j::graph {

// An array within one of the arena's slots, or with no slot, a constant.
struct Place {
  int slot = kNone;
  size_t offset = 0;  // In bytes.
  NDArray layout;     // It has memory only if it is a constant.
};

using Action = std::function<void()>;
// Makes a step's action for the arrays of one arena.
using Binder = std::function<Action(std::vector<NDArray> inputs, std::vector<NDArray> outputs)>;

struct StepReduction {
  Dims extents;
  ReduceSpec spec;
};

struct Step {
  GraphStep description;
  std::vector<Place> inputs;
  std::vector<Place> outputs;
  Binder bind;
  // What it computes, for the passes that look for patterns: an op, or a program on its inputs, perhaps reduced.
  const Node* node = nullptr;
  Program program;
  std::optional<StepReduction> reduction;
  bool is_bypassed = false;  // It may go, if nothing reads its result.

  [[nodiscard]] bool has_program() const { return !program.code.empty(); }
  [[nodiscard]] bool is_map() const { return has_program() && !reduction; }
};

class Plan {
 public:
  Plan(std::vector<Step> steps, std::vector<Place> inputs, std::vector<Place> outputs,
       const std::vector<size_t>& slot_bytes);

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] size_t arena_bytes() const { return arena_bytes_; }
  // Any number of threads may run it. Each takes an arena of its own, and leaves it for a later run.
  [[nodiscard]] std::vector<std::optional<NDArray>> run(std::span<const NDArray> fed, const StepTimer& timer) const;

 private:
  struct Arena {
    std::vector<NDArray> inputs;
    std::vector<NDArray> outputs;
    std::vector<Action> actions;
    Workspace temporaries;
    int runs = 0;
    std::vector<Action> replay;  // If not empty, it does the same as `actions` in fewer launches.
  };

  void lay_out(const std::vector<size_t>& slot_bytes);
  [[nodiscard]] std::unique_ptr<Arena> take_arena() const;
  void run_step(size_t position, const Arena& arena, Workspace* temporaries) const;
  void record(Arena& arena) const;

  std::vector<Step> steps_;
  std::vector<Place> inputs_;
  std::vector<Place> outputs_;
  std::vector<size_t> offsets_;
  size_t arena_bytes_ = 0;
  mutable std::mutex mutex_;
  mutable std::map<int, std::vector<std::unique_ptr<Arena>>> idle_;  // By device.
};

}  // namespace nd4j::graph
