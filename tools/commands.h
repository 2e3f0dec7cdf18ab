#pragma once

// What the `nd4j` command does. Each function prints to standard output, and throws on failure.

#include "nd4j/graph.h"
#include "nd4j/nd4j.h"

namespace nd4j::tool {

struct Job {
  std::string model;
  std::vector<std::string> inputs;   // NAME=FILE.npy, or FILE.npz.
  std::vector<std::string> outputs;  // NAME, NAME=FILE.npy, or FILE.npz.
  std::vector<std::string> shapes;   // NAME=2x3, for an input that is made up.
  bool unoptimized = false;

  [[nodiscard]] Graph load() const;
  [[nodiscard]] NamedArrays read_inputs(const Graph& graph) const;
  // Those, and made-up arrays for all other inputs, in which an open extent is 1.
  [[nodiscard]] NamedArrays sample_inputs(const Graph& graph) const;
  [[nodiscard]] Graph::Names output_names() const;
};

void run(const Job& job);
void inspect(const Job& job);
// Of the plan if `planned`, and otherwise of the file's nodes.
void draw(const Job& job, bool planned);
void bench(const Job& job, double seconds, const std::string& trace_file);
void describe_ops(const std::string& name);
void describe_build();

}  // namespace nd4j::tool
