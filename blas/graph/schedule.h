#pragma once

// The nodes that some outputs need, in an order in which they can run.

#include "graph/model.h"

namespace nd4j::graph {

// Which values a run is given, and which it must compute.
struct Request {
  std::vector<int> fed;
  std::vector<int> wanted;
};

// The top of the graph, or the nodes of one loop, from its Enters to its Exits.
struct Frame {
  struct Item {
    int node = kNone;
    int frame = kNone;            // A loop within, in place of a node.
    std::vector<int> last_reads;  // In the top frame: the values that nothing needs afterwards.
  };

  std::vector<Item> items;
  std::vector<int> carrying_merges;  // Those that take a value from the previous pass.
  std::vector<int> exits;
};

struct Schedule {
  std::vector<Frame> frames;  // The top one first.
  std::vector<int> nodes;

  // Throws if a value is missing, or the nodes form a cycle that is no loop.
  Schedule(const Model& model, const Request& request);
};

// Whether this input of the node comes from the previous pass of a loop.
bool is_back_edge(const Model& model, int node, int input);

}  // namespace nd4j::graph
