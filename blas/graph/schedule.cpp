#include "graph/schedule.h"

#include <queue>
#include <ranges>

#include "core/require.h"

namespace nd4j::graph {
namespace {

constexpr int kDeepestNesting = 64;

// The needed nodes, and for each those that must run before it in the same pass.
struct Dependencies {
  std::vector<int> nodes;
  std::vector<std::vector<int>> sources;

  Dependencies(const Model& model, const Request& request) : sources(model.nodes.size()) {
    std::vector<bool> is_fed(model.values.size());
    for (const int value : request.fed) is_fed[value] = true;
    std::vector<bool> is_needed(model.nodes.size());
    const auto need = [&](int position) {
      const Value& value = model.values[position];
      if (is_fed[position] || value.array) return kNone;
      require(value.producer != kNone, "input '{}' is missing", std::string_view(value.name));
      if (!is_needed[value.producer]) nodes.push_back(value.producer);
      is_needed[value.producer] = true;
      return value.producer;
    };
    for (const int value : request.wanted) need(value);
    // The list grows as it is read.
    for (size_t next = 0; next < nodes.size();) {
      const int position = nodes[next++];
      const Node& node = model.nodes[position];
      in_node(node.name, node.op_name, [&] {
        for (const auto* list : {&node.inputs, &node.after}) {
          for (const int value : *list) {
            const int source = need(value);
            if (source != kNone && !is_back_edge(model, position, value)) sources[position].push_back(source);
          }
        }
      });
    }
  }
};

// Kahn's method, in which the lowest ready vertex goes first. Those on a cycle, and after it, are left out.
std::vector<int> in_order(const std::vector<int>& vertices, const std::vector<std::vector<int>>& sources) {
  std::vector<std::vector<int>> targets(sources.size());
  std::vector<size_t> waiting(sources.size());
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (const int vertex : vertices) {
    for (const int source : sources[vertex]) targets[source].push_back(vertex);
    waiting[vertex] = sources[vertex].size();
    if (waiting[vertex] == 0) ready.push(vertex);
  }
  std::vector<int> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const int target : targets[order.back()]) {
      if (--waiting[target] == 0) ready.push(target);
    }
  }
  return order;
}

[[noreturn]] void report_cycle(const Model& model, const Dependencies& needed, const std::vector<int>& ordered) {
  std::vector<bool> is_ordered(model.nodes.size());
  for (const int node : ordered) is_ordered[node] = true;
  const auto is_stuck = [&](int node) { return !is_ordered[node]; };
  // Walking back from a stuck node must end on the cycle.
  std::vector<bool> is_seen(model.nodes.size());
  int node = *std::ranges::find_if(needed.nodes, is_stuck);
  for (; !is_seen[node]; node = *std::ranges::find_if(needed.sources[node], is_stuck)) is_seen[node] = true;
  fail("node '{}' depends on its own result", std::string_view(model.nodes[node].name));
}

// The tree of frames, and the frame in which each node runs.
struct Nesting {
  std::vector<int> parents{kNone};
  std::vector<int> frames;

  Nesting(const Model& model, const Dependencies& needed, const std::vector<int>& order) : frames(model.nodes.size()) {
    std::map<std::string_view, int> by_name;
    for (const int node : order) {
      if (model.nodes[node].role != Role::Enter) continue;
      frames[node] = by_name.emplace(model.nodes[node].target, parents.size()).first->second;
      if (frames[node] == std::ssize(parents)) parents.push_back(0);
    }
    // A loop lies in the deepest frame that feeds any of its Enters, which may itself move down later.
    for (int round = 0; assign(model, needed, order); ++round)
      require(round < kDeepestNesting, "its loops do not nest");
  }

  [[nodiscard]] int depth(int frame) const {
    int levels = 0;
    for (; frame != 0; frame = parents[frame])
      require(++levels <= kDeepestNesting, "its loops do not nest, or lie over {} deep", kDeepestNesting);
    return levels;
  }

  // Returns whether a loop moved.
  bool assign(const Model& model, const Dependencies& needed, const std::vector<int>& order) {
    bool moved = false;
    for (const int position : order) {
      const Node& node = model.nodes[position];
      int frame = 0;
      for (const int source : needed.sources[position]) {
        const int from = model.nodes[source].role == Role::Exit ? parents[frames[source]] : frames[source];
        if (depth(from) > depth(frame)) frame = from;
      }
      if (node.role != Role::Enter) {
        require(frame != 0 || node.role != Role::Exit, "node '{}' leaves a loop, but lies in none",
                std::string_view(node.name));
        frames[position] = frame;
      } else if (int& parent = parents[frames[position]]; frame != frames[position] && depth(frame) > depth(parent)) {
        parent = frame;
        moved = true;
      }
    }
    return moved;
  }
};

void mark_last_reads(const Model& model, const Request& request, std::vector<Frame>& frames) {
  std::vector<bool> is_read_later(model.values.size());
  for (const int value : request.wanted) is_read_later[value] = true;
  for (Frame::Item& last : std::views::reverse(frames[0].items)) {
    const auto visit = [&](const auto& self, const Frame::Item& item) -> void {
      if (item.node == kNone) {
        for (const Frame::Item& inner : frames[item.frame].items) self(self, inner);
        return;
      }
      const Node& node = model.nodes[item.node];
      for (const auto* list : {&node.inputs, &node.after, &node.outputs}) {
        for (const int value : *list) {
          if (!is_read_later[value]) last.last_reads.push_back(value);
          is_read_later[value] = true;
        }
      }
    };
    visit(visit, last);
  }
}

}  // namespace

bool is_back_edge(const Model& model, int node, int input) {
  const int source = model.values[input].producer;
  return model.nodes[node].role == Role::Merge && source != kNone &&
         (source == node || model.nodes[source].role == Role::NextIteration);
}

Schedule::Schedule(const Model& model, const Request& request) {
  const Dependencies needed(model, request);
  nodes = in_order(needed.nodes, needed.sources);
  if (nodes.size() < needed.nodes.size()) report_cycle(model, needed, nodes);
  const Nesting nesting(model, needed, nodes);

  // Within its parent, a loop is one vertex, which is numbered after the nodes.
  const auto first_loop = static_cast<int>(model.nodes.size());
  const auto frame_of = [&](int vertex) {
    return vertex < first_loop ? nesting.frames[vertex] : nesting.parents[vertex - first_loop];
  };
  std::vector<int> vertices = nodes;
  for (int frame = 1; frame < std::ssize(nesting.parents); ++frame) vertices.push_back(first_loop + frame);
  std::vector<std::vector<int>> sources(model.nodes.size() + nesting.parents.size());
  for (const int node : nodes) {
    for (int source : needed.sources[node]) {
      int target = node;
      while (frame_of(source) != frame_of(target)) {
        int& deeper = nesting.depth(frame_of(source)) > nesting.depth(frame_of(target)) ? source : target;
        deeper = first_loop + frame_of(deeper);
      }
      if (source != target) sources[target].push_back(source);
    }
  }
  const std::vector<int> order = in_order(vertices, sources);
  require(order.size() == vertices.size(), "a loop depends on its own result");

  frames.resize(nesting.parents.size());
  for (const int vertex : order) {
    Frame& frame = frames[frame_of(vertex)];
    frame.items.push_back(vertex < first_loop ? Frame::Item{.node = vertex}
                                              : Frame::Item{.frame = vertex - first_loop});
    if (vertex >= first_loop) continue;
    const Node& node = model.nodes[vertex];
    if (node.role == Role::Exit) frame.exits.push_back(vertex);
    if (std::ranges::any_of(node.inputs, [&](int input) { return is_back_edge(model, vertex, input); }))
      frame.carrying_merges.push_back(vertex);
  }
  mark_last_reads(model, request, frames);
}

}  // namespace nd4j::graph
