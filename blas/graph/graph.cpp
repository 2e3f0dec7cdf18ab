#include "nd4j/graph.h"

#include "backend/plan_cache.h"
#include "core/require.h"
#include "graph/access.h"
#include "graph/format/format.h"
#include "graph/planner.h"
#include "nd4j/device.h"

namespace nd4j {
namespace {

using graph::Model;
using graph::Value;

constexpr size_t kCachedPlans = 16;

struct Compiled {
  graph::Request request;
  graph::Schedule schedule;
  std::unique_ptr<graph::Plan> plan;
};

void check_input(const Value& value, const NDArray& array) {
  const std::string_view name = value.name;
  require(array.dtype() == value.dtype.value_or(array.dtype()), "input '{}' must have dtype {}, but has {}", name,
          value.dtype.value_or(array.dtype()), array.dtype());
  // Importers write no extents both for a scalar and for an unknown shape.
  if (!value.shape || value.shape->empty()) return;
  const auto allows = [](int64_t declared, int64_t extent) { return declared < 0 || declared == extent; };
  require(std::ranges::equal(*value.shape, array.shape(), allows), "input '{}' must have shape {}, but has {}", name,
          *value.shape, array.shape());
}

}  // namespace

struct Graph::State {
  Model model;
  GraphOptions options;
  std::vector<int> default_outputs = model.unread_results();
  graph::SharedConstants shared;
  backend::PlanCache<const Compiled> plans{kCachedPlans};

  [[nodiscard]] std::vector<int> find_outputs(const Names& names) const {
    std::vector<int> wanted;
    wanted.reserve(names.size());
    for (const std::string& name : names) wanted.push_back(model.find(name));
    return names.empty() ? default_outputs : wanted;
  }

  // Leaves the inputs in `fed`, in the request's order.
  std::shared_ptr<const Compiled> compile(const NamedArrays& inputs, const std::vector<int>& wanted,
                                          std::vector<NDArray>& fed) {
    graph::Request request{.wanted = wanted};
    backend::PlanKey key{{current_device(), std::ssize(wanted)}};
    key.words.insert(key.words.end(), wanted.begin(), wanted.end());
    for (const auto& [name, array] : inputs) {
      request.fed.push_back(model.find(name));
      check_input(model.values[request.fed.back()], array);
      fed.push_back(array);
      key.add({request.fed.back(), static_cast<int64_t>(array.dtype())});
      key.add(array.shape());
    }
    return plans.find_or_make(key, [&] {
      auto compiled = std::make_shared<Compiled>(request, graph::Schedule(model, request));
      if (options.optimize) compiled->plan = graph::make_plan(model, request, compiled->schedule, fed, shared);
      return compiled;
    });
  }

  NamedArrays run(const NamedArrays& inputs, const std::vector<int>& wanted, const Observer& observer, bool needs_all) {
    std::vector<NDArray> fed;
    const std::shared_ptr<const Compiled> compiled = compile(inputs, wanted, fed);
    const graph::StepTimer timer(observer);
    std::vector<std::optional<NDArray>> results =
        compiled->plan != nullptr ? compiled->plan->run(fed, timer)
                                  : graph::interpret(model, options, compiled->request, compiled->schedule, fed, timer);
    NamedArrays named;
    for (size_t i = 0; i < wanted.size(); ++i) {
      const std::string& name = model.values[wanted[i]].name;
      std::optional<NDArray>& result = results[i];
      require(result || !needs_all, "'{}' is a list, or lies on a branch that was not taken", std::string_view(name));
      if (result) named.emplace(name, std::move(*result));
    }
    return named;
  }
};

Graph::Graph(std::span<const std::byte> bytes, GraphOptions options)
    : state_(std::make_shared<State>(graph::read_model(bytes), std::move(options))) {}

Graph Graph::load(const std::filesystem::path& path, GraphOptions options) {
  try {
    return GraphAccess::make(graph::load_model(path), std::move(options));
  } catch (const Error& error) {
    throw Error("'" + path.string() + "'", error.what());
  }
}

std::vector<GraphValue> Graph::values() const {
  using Kind = GraphValue::Kind;
  std::vector<GraphValue> values;
  for (const Value& value : state_->model.values) {
    if (!state_->model.by_name.contains(value.name)) continue;
    const Kind kind = value.producer != graph::kNone         ? Kind::Result
                      : value.array && !value.is_placeholder ? Kind::Parameter
                                                             : Kind::Input;
    values.push_back({value.name, kind, value.array ? value.array->dtype() : value.dtype,
                      value.array && kind == Kind::Parameter ? value.array->shape() : value.shape});
  }
  return values;
}

std::vector<GraphStep> Graph::nodes() const {
  std::vector<GraphStep> nodes;
  nodes.reserve(state_->model.nodes.size());
  for (const graph::Node& node : state_->model.nodes) nodes.push_back(state_->model.describe(node));
  return nodes;
}

Graph::Names Graph::default_outputs() const {
  Names names;
  for (const int value : state_->default_outputs) names.push_back(state_->model.values[value].name);
  return names;
}

NamedArrays Graph::run(const NamedArrays& inputs, const Names& outputs, const Observer& observer) const {
  return state_->run(inputs, state_->find_outputs(outputs), observer, !outputs.empty());
}

std::vector<GraphStep> Graph::steps(const NamedArrays& inputs, const Names& outputs) const {
  std::vector<NDArray> fed;
  const std::shared_ptr<const Compiled> compiled = state_->compile(inputs, state_->find_outputs(outputs), fed);
  std::vector<GraphStep> steps;
  if (compiled->plan != nullptr) {
    for (const graph::Step& step : compiled->plan->steps()) steps.push_back(step.description);
  } else {
    for (const int node : compiled->schedule.nodes) steps.push_back(state_->model.describe(state_->model.nodes[node]));
  }
  return steps;
}

Graph Graph::with_parameters(const NamedArrays& parameters) const {
  Model model = state_->model;
  for (const auto& [name, array] : parameters) {
    Value* value = &model.values[model.find(name)];
    if (value->producer != graph::kNone) {
      // A parameter that waits for a branch is passed on from a stored value with no name.
      const graph::Node& node = model.nodes[value->producer];
      require(node.role == graph::Role::Pass && !model.by_name.contains(model.values[node.inputs[0]].name),
              "'{}' is a node's result, not a parameter", std::string_view(name));
      value = &model.values[node.inputs[0]];
    }
    check_input(*value, array);
    value->array = array;
    value->is_placeholder = false;
  }
  return GraphAccess::make(std::move(model), state_->options);
}

Graph GraphAccess::make(Model model, GraphOptions options) {
  return Graph(std::make_shared<Graph::State>(std::move(model), std::move(options)));
}

const Model& GraphAccess::model_of(const Graph& graph) { return graph.state_->model; }

NamedArrays GraphAccess::run_all_it_can(const Graph& graph, const NamedArrays& inputs, const std::vector<int>& wanted) {
  return graph.state_->run(inputs, wanted, {}, false);
}

}  // namespace nd4j
