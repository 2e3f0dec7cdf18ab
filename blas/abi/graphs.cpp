// The graph functions: our own, and the contract's.

#include <deque>
#include <mutex>

#include "abi/guard.h"
#include "abi/storage.h"
#include "graph/access.h"
#include "graph/format/format.h"
#include "legacy/NativeOps.h"
#include "nd4j/c_graph.h"
#include "nd4j/factories.h"

using namespace nd4j;
using namespace nd4j::abi;

// An array in ND4J's layout, where strings are their offsets and then their text.
struct OpaqueVariable {
  std::string name;
  NDArray array;
  ShapeInfo shape_info;
  std::pair<int, int> id;

  OpaqueVariable(std::string given_name, const NDArray& result, std::pair<int, int> given_id = {})
      : name(std::move(given_name)),
        array(result),
        shape_info(make_shape_info({result.shape(), result.dtype()})),
        id(given_id) {}
};

struct Nd4jGraph {
  Graph graph;
};

struct Nd4jResults {
  std::deque<OpaqueVariable> variables;
  std::vector<Nd4jNamedArray> arrays;
};

struct OpaqueVariablesSet {
  std::deque<OpaqueVariable> variables;
};

struct OpaqueResultWrapper {
  std::vector<std::byte> bytes;
};

namespace {

NamedArrays arrays_by_name(const Nd4jNamedArray* arrays, int64_t count, std::string_view role) {
  NamedArrays named;
  for (const Nd4jNamedArray& entry : list(arrays, count, role)) {
    const std::string_view name = &handle<const char>(entry.name, "a name");
    require(named.emplace(name, array_of(entry.array, name)).second, "'{}' is given twice", name);
  }
  return named;
}

// The values that the model's output mode asks for.
NamedArrays run_as_stated(const Graph& graph, const NamedArrays& inputs) {
  const graph::Model& model = GraphAccess::model_of(graph);
  std::vector<int> wanted = model.stated_outputs;
  if (model.returns_everything) {
    for (const auto& [name, value] : model.by_name) wanted.push_back(value);
  } else if (model.returns_unread) {
    std::ranges::copy(model.unread_results(), std::back_inserter(wanted));
  }
  std::erase_if(wanted, [&](int value) { return !model.by_name.contains(model.values[value].name); });
  return GraphAccess::run_all_it_can(graph, inputs, wanted);
}

Graph trusted_graph(const void* bytes) {
  return GraphAccess::make(graph::read_trusted_model(&handle<const char>(bytes, "the graph")));
}

class StoredGraphs {
 public:
  void add(int64_t id, Graph graph) {
    const std::scoped_lock lock(mutex_);
    require(graphs_.emplace(id, std::move(graph)).second, "graph {} is already registered", id);
  }

  Graph find(int64_t id) {
    const std::scoped_lock lock(mutex_);
    require(graphs_.contains(id), "graph {} is not registered", id);
    return graphs_.at(id);
  }

  void remove(int64_t id) {
    const std::scoped_lock lock(mutex_);
    require(graphs_.erase(id) == 1, "graph {} is not registered", id);
  }

 private:
  std::mutex mutex_;
  std::map<int64_t, Graph> graphs_;
};

StoredGraphs& stored_graphs() {
  static auto* const kGraphs = new StoredGraphs;
  return *kGraphs;
}

const OpaqueVariable& variable_at(OpaqueVariable* variable) { return handle<OpaqueVariable>(variable, "the variable"); }

[[noreturn]] void refuse_scopes() { fail("scope-based control flow is not supported: use Switch, Merge and frames"); }

}  // namespace

Nd4jGraph* nd4j_graph_load(const void* bytes, int64_t length, bool optimize) noexcept {
  Nd4jGraph* graph = nullptr;
  attempt([&] {
    graph = new Nd4jGraph{Graph(list(static_cast<const std::byte*>(bytes), length, "the graph"), {optimize})};
  });
  return graph;
}

Nd4jGraph* nd4j_graph_with_parameters(const Nd4jGraph* graph, const Nd4jNamedArray* parameters,
                                      int64_t count) noexcept {
  Nd4jGraph* changed = nullptr;
  attempt([&] {
    changed = new Nd4jGraph{handle<const Nd4jGraph>(graph, "the graph")
                                .graph.with_parameters(arrays_by_name(parameters, count, "parameters"))};
  });
  return changed;
}

void nd4j_graph_free(Nd4jGraph* graph) noexcept { delete graph; }

Nd4jResults* nd4j_graph_run(const Nd4jGraph* graph, const Nd4jNamedArray* inputs, int64_t input_count,
                            const char* const* outputs, int64_t output_count) noexcept {
  std::unique_ptr<Nd4jResults> results;
  const int status = attempt([&] {
    Graph::Names names;
    for (const char* name : list(outputs, output_count, "outputs"))
      names.emplace_back(&handle<const char>(name, "an output's name"));
    const NamedArrays arrays =
        handle<const Nd4jGraph>(graph, "the graph").graph.run(arrays_by_name(inputs, input_count, "inputs"), names);
    if (output_count == 0) {
      for (const auto& [name, array] : arrays) names.push_back(name);
    }
    results = std::make_unique<Nd4jResults>();
    for (const std::string& name : names) {
      const OpaqueVariable& result = results->variables.emplace_back(name, arrays.at(name));
      results->arrays.push_back({result.name.c_str(), {result.array.data(), result.shape_info.data()}});
    }
  });
  return status == kSuccess ? results.release() : nullptr;
}

int64_t nd4j_results_count(const Nd4jResults* results) noexcept {
  return results != nullptr ? std::ssize(results->arrays) : 0;
}
const Nd4jNamedArray* nd4j_results_arrays(const Nd4jResults* results) noexcept {
  return results != nullptr ? results->arrays.data() : nullptr;
}
void nd4j_results_free(Nd4jResults* results) noexcept { delete results; }

OpaqueResultWrapper* executeFlatGraph(void** /*extra*/, void* flatBufferPointer) noexcept {
  return guarded([&] {
    const Graph graph = trusted_graph(flatBufferPointer);
    return new OpaqueResultWrapper{graph::write_result(GraphAccess::model_of(graph), run_as_stated(graph, {}))};
  });
}

int64_t getResultWrapperSize(OpaqueResultWrapper* result) noexcept {
  return guarded([&] { return std::ssize(handle<OpaqueResultWrapper>(result, "the result").bytes); });
}

void* getResultWrapperPointer(OpaqueResultWrapper* result) noexcept {
  return guarded([&] { return static_cast<void*>(handle<OpaqueResultWrapper>(result, "the result").bytes.data()); });
}

void deleteResultWrapper(void* result) noexcept { delete static_cast<OpaqueResultWrapper*>(result); }

int registerGraph(void** /*extra*/, int64_t graphId, void* flatBufferPointer) noexcept {
  return guarded([&] { return stored_graphs().add(graphId, trusted_graph(flatBufferPointer)), kSuccess; },
                 kValidationFailure);
}

int unregisterGraph(void** /*extra*/, int64_t graphId) noexcept {
  return guarded([&] { return stored_graphs().remove(graphId), kSuccess; }, kValidationFailure);
}

OpaqueVariablesSet* executeStoredGraph(void** /*extra*/, int64_t graphId, void** inputBuffers, void** inputShapes,
                                       int* inputIndices, int numInputs) noexcept {
  return guarded([&] {
    const Graph graph = stored_graphs().find(graphId);
    const graph::Model& model = GraphAccess::model_of(graph);
    const auto buffers = list(inputBuffers, numInputs, "inputBuffers");
    const auto shapes = list(inputShapes, numInputs, "inputShapes");
    NamedArrays inputs;
    for (size_t i = 0; const int id : list(inputIndices, numInputs, "inputIndices")) {
      const auto value = std::ranges::find(model.values, std::pair(id, 0), &graph::Value::id);
      require(value != model.values.end(), "the graph has no variable with id {}", id);
      const NDArray on_host = borrowed_array(buffers[i], static_cast<const int64_t*>(shapes[i]), value->name);
      inputs.emplace(value->name, device::is_host() || on_host.dtype() == DType::Utf8 ? on_host : uploaded(on_host));
      ++i;
    }
    auto set = std::make_unique<OpaqueVariablesSet>();
    for (const auto& [name, result] : run_as_stated(graph, inputs)) {
      NDArray& array = set->variables.emplace_back(name, result, model.values[model.find(name)].id).array;
      if (device::is_host() || result.dtype() == DType::Utf8) continue;
      const auto bytes = std::make_shared<std::vector<std::byte>>(result.bytes());
      result.copy_to_host(bytes->data(), result.dtype());
      array = wrap(bytes->data(), result.dtype(), result.shape(), {}, [bytes](void*) {});
    }
    return set.release();
  });
}

int64_t getVariablesSetSize(OpaqueVariablesSet* set) noexcept {
  return guarded([&] { return std::ssize(handle<OpaqueVariablesSet>(set, "the set").variables); });
}

int getVariablesSetStatus(OpaqueVariablesSet* set) noexcept { return set != nullptr ? kSuccess : kValidationFailure; }

OpaqueVariable* getVariable(OpaqueVariablesSet* set, int64_t i) noexcept {
  return guarded([&] {
    std::deque<OpaqueVariable>& variables = handle<OpaqueVariablesSet>(set, "the set").variables;
    require(i >= 0 && i < std::ssize(variables), "index {} is out of range for {} variables", i, variables.size());
    return &variables[i];
  });
}

int getVariableId(OpaqueVariable* variable) noexcept {
  return guarded([&] { return variable_at(variable).id.first; });
}
int getVariableIndex(OpaqueVariable* variable) noexcept {
  return guarded([&] { return variable_at(variable).id.second; });
}
const char* getVariableName(OpaqueVariable* variable) noexcept {
  return guarded([&] { return variable_at(variable).name.c_str(); });
}
const int64_t* getVariableShape(OpaqueVariable* variable) noexcept {
  return guarded([&] { return variable_at(variable).shape_info.data(); });
}
void* getVariableBuffer(OpaqueVariable* variable) noexcept {
  return guarded([&] { return variable_at(variable).array.data(); });
}
void deleteVariablesSet(OpaqueVariablesSet* set) noexcept { delete set; }

void* getGraphState(int64_t /*id*/) noexcept {
  return guarded([]() -> void* { refuse_scopes(); });
}
void deleteGraphState(void* /*state*/) noexcept {
  guarded([] { refuse_scopes(); });
}

int execCustomOpWithScope(void** /*extra*/, void* /*state*/, int64_t /*opHash*/, int64_t* /*scopes*/, int /*numScopes*/,
                          void** /*inputBuffers*/, void** /*inputShapes*/, int /*numInputs*/, void** /*outputBuffers*/,
                          void** /*outputShapes*/, int /*numOutputs*/) noexcept {
  return guarded([]() -> int { refuse_scopes(); }, kValidationFailure);
}
