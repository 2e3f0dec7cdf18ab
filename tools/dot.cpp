#include <fmt/format.h>

#include "commands.h"
#include "text.h"

namespace nd4j::tool {

void draw(const Job& job, bool planned) {
  const Graph graph = job.load();
  const std::vector<GraphStep> steps =
      planned ? graph.steps(job.sample_inputs(graph), job.output_names()) : graph.nodes();
  fmt::print("digraph model {{\n");
  // Vertices go by number, since any text may be a name.
  std::map<std::string, size_t> sources;
  for (size_t i = 0; i < steps.size(); ++i) {
    fmt::print("  {} [shape=box, label={}];\n", i, dot_string(steps[i].name + ": " + steps[i].op));
    for (const std::string& output : steps[i].outputs) sources[output] = i;
  }
  size_t next = steps.size();
  for (size_t i = 0; i < steps.size(); ++i) {
    for (const std::string& input : steps[i].inputs) {
      const auto [source, is_new] = sources.emplace(input, next);
      if (is_new) fmt::print("  {} [label={}];\n", next++, dot_string(input));
      fmt::print("  {} -> {};\n", source->second, i);
    }
  }
  fmt::print("}}\n");
}

}  // namespace nd4j::tool
