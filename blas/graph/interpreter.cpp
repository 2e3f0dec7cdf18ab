#include "graph/interpreter.h"

#include "core/require.h"
#include "graph/lists.h"
#include "nd4j/factories.h"

namespace nd4j::graph {
namespace {

class Interpreter {
 public:
  Interpreter(const Model& model, const GraphOptions& options, const Schedule& schedule, const StepTimer& timer)
      : model_(model),
        options_(options),
        schedule_(schedule),
        timer_(timer),
        data_(model.values.size()),
        is_fed_(model.values.size()) {}

  void feed(int value, const NDArray& array) {
    data_[value] = array;
    is_fed_[value] = true;
  }

  void run() {
    for (const Frame::Item& item : schedule_.frames[0].items) {
      run(item, true);
      for (const int value : item.last_reads) data_[value] = {};
    }
  }

  const Datum& at(int value) {
    const std::optional<NDArray>& stored = model_.values[value].array;
    if (!is_live(data_[value]) && stored) data_[value] = *stored;
    return data_[value];
  }

 private:
  static bool is_live(const Datum& datum) { return datum.index() != 0; }

  void set(int value, Datum datum) {
    if (!is_fed_[value]) data_[value] = std::move(datum);
  }

  void run(const Frame::Item& item, bool is_first_pass) {
    if (item.node == kNone) return run_loop(schedule_.frames[item.frame]);
    const Node& node = model_.nodes[item.node];
    if (node.role == Role::Merge) return merge(item.node, is_first_pass);
    const auto is_ready = [&](int value) { return is_live(at(value)); };
    if (!std::ranges::all_of(node.inputs, is_ready) || !std::ranges::all_of(node.after, is_ready)) {
      for (const int value : node.outputs) set(value, {});
      return;
    }
    timer_.time([&] { in_node(node.name, node.op_name, [&] { compute(node); }); },
                [&] { return model_.describe(node); });
  }

  void run_loop(const Frame& frame) {
    for (bool is_first_pass = true;; is_first_pass = false) {
      require(++passes_ <= options_.max_loop_passes,
              "its loops pass the limit of {} passes; max_loop_passes raises that", options_.max_loop_passes);
      for (const Frame::Item& item : frame.items) run(item, is_first_pass);
      const auto has_left = [&](int exit) { return is_live(data_[model_.nodes[exit].outputs[0]]); };
      if (std::ranges::any_of(frame.exits, has_left) || !carry(frame)) return;
    }
  }

  // Starts the next pass. Returns whether any value goes on to it.
  bool carry(const Frame& frame) {
    bool goes_on = false;
    for (const int position : frame.carrying_merges) {
      const Node& node = model_.nodes[position];
      for (const int input : node.inputs) {
        if (!is_back_edge(model_, position, input) || input == node.outputs[0]) continue;
        goes_on |= is_live(data_[input]);
        set(node.outputs[0], data_[input]);
      }
    }
    return goes_on;
  }

  // Of several live inputs the last wins, as in SameDiff.
  void merge(int position, bool is_first_pass) {
    const Node& node = model_.nodes[position];
    Datum chosen;
    int32_t choice = 0;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (is_back_edge(model_, position, node.inputs[i])) {
        if (!is_first_pass) return;
      } else if (is_live(at(node.inputs[i]))) {
        chosen = at(node.inputs[i]);
        choice = static_cast<int32_t>(i);
      }
    }
    if (node.outputs.size() > 1) set(node.outputs[1], is_live(chosen) ? Datum(scalar(choice)) : Datum());
    set(node.outputs[0], std::move(chosen));
  }

  void compute(const Node& node) {
    if (node.role == Role::Op || node.role == Role::Invoke) {
      SmallVector<NDArray, 4> inputs;
      for (const int value : node.inputs) inputs.push_back(array_in(at(value)));
      std::vector<NDArray> results = node.role == Role::Op ? evaluate(model_, node, inputs) : invoke(node, inputs);
      // An op with no results still leaves a sign that it ran, for the nodes that wait for it.
      if (results.empty()) results.emplace_back();
      for (size_t i = 0; i < node.outputs.size(); ++i)
        set(node.outputs[i], i < results.size() ? Datum(std::move(results[i])) : Datum());
    } else if (node.role == Role::Switch) {
      const NDArray& predicate = array_in(at(node.inputs[1]));
      require(predicate.size() <= 1, "the predicate must be one value, but is {}", predicate);
      const size_t taken = predicate.size() == 1 && predicate.item<bool>() ? 1 : 0;
      set(node.outputs[taken], at(node.inputs[0]));
      set(node.outputs[1 - taken], {});
    } else if (is_list_op(node.role)) {
      SmallVector<const Datum*, 4> inputs;
      for (const int value : node.inputs) inputs.push_back(&at(value));
      const Datum result = run_list_op(node, inputs);
      for (const int value : node.outputs) set(value, result);
    } else {
      set(node.outputs[0], at(node.inputs[0]));
    }
  }

  [[nodiscard]] std::vector<NDArray> invoke(const Node& node, std::span<const NDArray> inputs) const {
    const auto function = options_.functions.find(node.target);
    require(function != options_.functions.end() && function->second != nullptr,
            "it calls the sub-graph '{}', which the options do not supply", std::string_view(node.target));
    require(node.function_inputs.size() == inputs.size(), "it has {} inputs, but names {}", inputs.size(),
            node.function_inputs.size());
    NamedArrays named;
    for (size_t i = 0; i < inputs.size(); ++i) named.emplace(node.function_inputs[i], inputs[i]);
    const NamedArrays results = function->second->run(named, node.function_outputs);
    std::vector<NDArray> ordered;
    ordered.reserve(node.function_outputs.size());
    for (const std::string& name : node.function_outputs) ordered.push_back(results.at(name));
    return ordered;
  }

  const Model& model_;
  const GraphOptions& options_;
  const Schedule& schedule_;
  const StepTimer& timer_;
  std::vector<Datum> data_;
  std::vector<bool> is_fed_;
  int64_t passes_ = 0;
};

}  // namespace

std::vector<std::optional<NDArray>> interpret(const Model& model, const GraphOptions& options, const Request& request,
                                              const Schedule& schedule, std::span<const NDArray> fed,
                                              const StepTimer& timer) {
  std::vector<std::optional<NDArray>> results;
  {
    Interpreter interpreter(model, options, schedule, timer);
    for (size_t i = 0; i < fed.size(); ++i) interpreter.feed(request.fed[i], fed[i]);
    interpreter.run();
    for (const int value : request.wanted) {
      const auto* array = std::get_if<NDArray>(&interpreter.at(value));
      results.push_back(array != nullptr ? std::optional(*array) : std::nullopt);
    }
  }
  // The caller may write a result, so it shares memory with nothing.
  for (std::optional<NDArray>& result : results) {
    if (result && (result->owner().use_count() != 1 || !result->is_dense())) result = result->copy();
  }
  return results;
}

}  // namespace nd4j::graph
