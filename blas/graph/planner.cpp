// Plans a graph by tracing it. Each result that is not a constant gets memory that is never touched, and the ops' own
// shape functions, views and expressions run on that. What they return says which elements each step reads.

#include "graph/planner.h"

#include <bit>
#include <numeric>
#include <ranges>
#include <variant>

#include "array/evaluate.h"
#include "core/device_memory.h"
#include "graph/kernel.h"
#include "graph/layer.h"
#include "graph/patterns/patterns.h"
#include "nd4j/factories.h"
#include "ops/recurrent/lstm_layers.h"

namespace nd4j::graph {
namespace {

// The work that gives a result, while a reader may still take it in.
struct Deferred {
  std::variant<Kernel, Layer> work;
  GraphStep description;
  int value;
  bool has_fixed_constants = true;
};

struct Traced {
  NDArray array;
  bool is_constant = false;
  bool is_fixed = false;  // A constant that is the same in every plan.
  std::shared_ptr<Deferred> deferred;
};

// Thrown where only the interpreter can go on.
struct NeedsInterpreter : std::exception {};

NDArray without_memory(const NDArray& array) {
  return {nullptr, array.dtype(), array.shape(), array.strides(), array.owner()};
}

class Planner {
 public:
  Planner(const Model& model, const Request& request, const Schedule& schedule, SharedConstants& shared)
      : model_(model),
        request_(request),
        schedule_(schedule),
        shared_(shared),
        same_as_(model.values.size()),
        reads_(model.values.size()) {
    std::iota(same_as_.begin(), same_as_.end(), 0);
  }

  std::unique_ptr<Plan> plan(std::span<const NDArray> fed) {
    std::vector<Place> inputs;
    for (size_t i = 0; i < fed.size(); ++i) {
      const NDArray array = new_slot(request_.fed[i], fed[i].shape(), dense_strides(fed[i].shape()), fed[i].dtype());
      traced_[request_.fed[i]] = {array, array.size() == 0};
      inputs.push_back(place_of(array));
    }
    for (const Node* node : distinct_nodes()) {
      in_node(node->name, node->op_name, [&] { trace(*node); });
      for (const int input : node->inputs) {
        if (--reads_[same_as_[input]] == 0) traced_.erase(same_as_[input]);
      }
    }
    for (const int value : request_.wanted) draft_.outputs.push_back(place_of(settled(at(value))));
    recognize_layers(draft_);
    for (Step& step : draft_.steps) {
      step.description.inputs = names_of(step.inputs);
      step.description.outputs = names_of(step.outputs);
    }
    return std::make_unique<Plan>(std::move(draft_.steps), std::move(inputs), std::move(draft_.outputs),
                                  draft_.slot_bytes);
  }

 private:
  // Leaves out identities and nodes that repeat an earlier one, and counts each value's readers.
  std::vector<const Node*> distinct_nodes() {
    using Signature = std::tuple<const OpDef*, std::vector<int64_t>>;
    std::map<Signature, const Node*> seen;
    std::vector<const Node*> nodes;
    for (const int position : schedule_.nodes) {
      const Node& node = model_.nodes[position];
      const auto is_fed = [&](int value) { return traced_.contains(value); };
      if (std::ranges::any_of(node.outputs, is_fed) || (node.role != Role::Op && node.role != Role::Pass))
        throw NeedsInterpreter();
      if (node.role == Role::Pass) {
        same_as_[node.outputs[0]] = same_as_[node.inputs[0]];
        continue;
      }
      const auto [twin, is_new] = seen.emplace(Signature(node.op.get(), signature_of(node)), &node);
      if (!is_new && node.op->effect != OpEffect::Random) {
        for (size_t i = 0; i < node.outputs.size(); ++i) same_as_[node.outputs[i]] = twin->second->outputs[i];
        continue;
      }
      for (const int input : node.inputs) ++reads_[same_as_[input]];
      nodes.push_back(&node);
    }
    for (const int value : request_.wanted) reads_[same_as_[value]] += kReadByCaller;
    return nodes;
  }

  [[nodiscard]] std::vector<int64_t> signature_of(const Node& node) const {
    std::vector<int64_t> words;
    const auto add = [&](const auto& list, const auto& word_of) {
      words.push_back(std::ssize(list));
      for (const auto& item : list) words.push_back(static_cast<int64_t>(word_of(item)));
    };
    add(node.inputs, [&](int value) { return same_as_[value]; });
    add(node.outputs, [&](int value) { return model_.values[value].dtype.value_or(DType::Utf8); });
    add(node.arguments.ints, std::identity());
    add(node.arguments.floats, [](double number) { return std::bit_cast<int64_t>(number); });
    add(node.arguments.bools, std::identity());
    add(node.arguments.dtypes, std::identity());
    return words;
  }

  Traced& at(int given) {
    const int value = same_as_[given];
    if (const auto known = traced_.find(value); known != traced_.end()) return known->second;
    const std::optional<NDArray>& stored = model_.values[value].array;
    if (!stored) throw NeedsInterpreter();
    return traced_[value] = {*stored, true, true};
  }

  NDArray new_slot(int value, const Dims& shape, const Dims& strides, DType dtype) {
    if (dtype == DType::Utf8) throw NeedsInterpreter();
    NDArray array = View::allocate(shape, strides, dtype);
    if (array.size() == 0) return array;
    slots_.emplace(array.owner(), draft_.slot_bytes.size());
    draft_.slot_bytes.push_back(array.bytes());
    draft_.slot_names.push_back(model_.values[value].name);
    return array;
  }

  [[nodiscard]] Place place_of(const NDArray& array) const {
    const auto slot = slots_.find(array.owner());
    if (slot == slots_.end() || array.size() == 0) return {.layout = array};
    const size_t offset = static_cast<char*>(array.data()) - static_cast<char*>(array.owner()->data());
    return {slot->second, offset, NDArray(nullptr, array.dtype(), array.shape(), array.strides())};
  }

  [[nodiscard]] Graph::Names names_of(const std::vector<Place>& places) const {
    Graph::Names names;
    for (const Place& place : places) {
      if (place.slot != kNone) names.push_back(draft_.slot_names[place.slot]);
    }
    return names;
  }

  Step& add_step(GraphStep description, std::span<const NDArray> inputs, std::span<const NDArray> outputs,
                 Binder bind) {
    Step& step = draft_.steps.emplace_back(Step{std::move(description), {}, {}, std::move(bind)});
    for (const NDArray& array : inputs) step.inputs.push_back(place_of(array));
    for (const NDArray& array : outputs) step.outputs.push_back(place_of(array));
    return step;
  }

  void add_kernel_step(const GraphStep& description, Program program, const NDArray& output,
                       const std::optional<StepReduction>& reduction = std::nullopt) {
    const std::vector<NDArray> inputs(program.inputs.begin(), program.inputs.end());
    program.inputs.clear();
    Step& step = add_step(description, inputs, {&output, 1}, program_binder(program, reduction));
    step.program = std::move(program);
    step.reduction = reduction;
  }

  // Other plans share weights that no input's shape affects.
  backend::PackedWeights packer(int value, bool is_fixed) {
    return [=, this](int64_t form, const std::function<View()>& pack) {
      return is_fixed ? shared_.find_or_make(value, form, pack) : pack();
    };
  }

  // Makes sure that a step writes the array.
  const NDArray& settled(Traced& traced) {
    const std::shared_ptr<Deferred> deferred = std::exchange(traced.deferred, nullptr);
    if (deferred == nullptr) return traced.array;
    if (const auto* kernel = std::get_if<Kernel>(&deferred->work)) {
      add_kernel_step(deferred->description, kernel->program, traced.array);
      return traced.array;
    }
    const Layer& layer = std::get<Layer>(deferred->work);
    const backend::PackedWeights packed = packer(deferred->value, deferred->has_fixed_constants);
    add_step(deferred->description, layer.operands(), {&traced.array, 1}, layer.prepare(traced.array, packed));
    return traced.array;
  }

  void trace(const Node& node) {
    std::vector<NDArray> inputs;
    std::vector<NDArray> layouts;
    bool is_constant = true;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Traced& input = at(node.inputs[i]);
      if (!input.is_constant && node.op->needs_values(i)) throw NeedsInterpreter();
      is_constant &= input.is_constant;
      inputs.push_back(input.array);
      layouts.push_back(input.is_constant ? input.array : without_memory(input.array));
    }
    const Shapes shapes = result_shapes(model_, node, layouts);
    if (node.op->effect == OpEffect::ShapeOnly || (is_constant && node.op->effect != OpEffect::Random))
      return fold(node, inputs, shapes);

    if (shapes.size() == 1 && element_count(shapes[0].dims) > 0 && !is_constant) {
      if (const std::optional<NDArray> view = result_as_view(node, inputs, shapes)) {
        settled(at(node.inputs[0]));
        traced_[node.outputs[0]] = {*view, at(node.inputs[0]).is_constant};
        return;
      }
    }
    if (!shapes.empty() && element_count(shapes[0].dims) > 0 &&
        (extend_layer(node, inputs, shapes[0]) || start_layer(node, inputs, shapes[0]) ||
         (shapes.size() == 1 && node.op->effect != OpEffect::Random && fuse(node, inputs, shapes[0]))))
      return;
    add_op_step(node, inputs, shapes);
  }

  [[nodiscard]] bool reads_fixed_constants(const Node& node) {
    return std::ranges::all_of(node.inputs, [&](int value) { return !at(value).is_constant || at(value).is_fixed; });
  }

  void fold(const Node& node, std::span<const NDArray> inputs, const Shapes& shapes) {
    constexpr int64_t kFolded = -2;
    const bool is_fixed = std::ranges::all_of(node.inputs, [&](int value) { return at(value).is_fixed; });
    std::vector<NDArray> results;
    // An op with no results runs for its checks.
    if (shapes.empty()) evaluate(model_, node, inputs);
    for (size_t i = 0; i < std::min(shapes.size(), node.outputs.size()); ++i) {
      const auto compute = [&] {
        if (results.empty()) results = evaluate(model_, node, inputs);
        return results[i];
      };
      traced_[node.outputs[i]] = {
          is_fixed ? NDArray(shared_.find_or_make(node.outputs[i], kFolded, compute)) : compute(), true, is_fixed};
    }
  }

  void defer(const Node& node, Deferred deferred, const Shape& shape, const Dims& strides) {
    deferred.value = node.outputs[0];
    deferred.description.name = node.name;
    deferred.description.op += (deferred.description.op.empty() ? "" : " + ") + node.op_name;
    deferred.has_fixed_constants &= reads_fixed_constants(node);
    Traced& traced = traced_[node.outputs[0]] = {.array = new_slot(node.outputs[0], shape.dims, strides, shape.dtype),
                                                 .deferred = std::make_shared<Deferred>(std::move(deferred))};
    const auto* kernel = std::get_if<Kernel>(&traced.deferred->work);
    // One with no reader is there for a dependency.
    const int readers = reads_[node.outputs[0]];
    if (readers != 1 && (kernel == nullptr || !kernel->is_cheap() || readers > kMostReadersOfCheapWork))
      settled(traced);
  }

  [[nodiscard]] bool has_constants_but(const Node& node, size_t operand) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (at(node.inputs[i]).is_constant == (i == operand)) return false;
    }
    return !node.inputs.empty();
  }

  bool start_layer(const Node& node, std::span<const NDArray> inputs, const Shape& shape) {
    std::optional<Layer> layer = has_constants_but(node, 0) ? Layer::of(node, inputs, shape) : std::nullopt;
    if (!layer) return false;
    settled(at(node.inputs[0]));
    const Dims strides = layer->strides();
    defer(node, {std::move(*layer)}, shape, strides);
    return true;
  }

  static bool is_rectifier(const Node& node, std::span<const NDArray> inputs, size_t operand) {
    if (node.op->name != "relu" || node.op->expressions == nullptr || operand != 0 ||
        (inputs.size() > 1 && inputs[1].size() != 1))
      return false;
    // Its cutoff may be anywhere among its arguments, or in Java's form a second input, so ask it.
    std::vector<NDArray> lowest(inputs.begin(), inputs.end());
    lowest[0] = full({}, -1e30, inputs[0].dtype());
    Exprs probe;
    node.op->expressions(context_of(node, lowest), probe);
    return probe[0].eval().item<double>() == 0;
  }

  bool extend_layer(const Node& node, std::span<const NDArray> inputs, const Shape& shape) {
    if (std::ranges::any_of(node.outputs | std::views::drop(1), [&](int value) { return reads_[value] > 0; }))
      return false;
    for (size_t i = 0; i < inputs.size(); ++i) {
      Traced& input = at(node.inputs[i]);
      Layer* layer = input.deferred != nullptr ? std::get_if<Layer>(&input.deferred->work) : nullptr;
      if (layer == nullptr || shape.dims != inputs[i].shape() || shape.dtype != inputs[i].dtype()) continue;
      if (node.op->name == "add" && !at(node.inputs[1 - i]).is_constant) {
        if (!layer->absorb_residual(inputs[1 - i])) continue;
        settled(at(node.inputs[1 - i]));
      } else if (!has_constants_but(node, i) ||
                 !(is_rectifier(node, inputs, i) ? layer->absorb_rectifier() : layer->absorb_affine(node, inputs, i))) {
        continue;
      }
      const Dims strides = layer->strides();
      defer(node, std::move(*std::exchange(input.deferred, nullptr)), shape, strides);
      return true;
    }
    return false;
  }

  // Whether the op's expression loads only its inputs, and no temporary that it made from the untouched memory.
  static bool loads_only(const Program& program, std::span<const NDArray> inputs) {
    bool is_known = true;
    for_each_load(program, [&](const View& view) {
      is_known &= std::ranges::any_of(inputs, [&](const NDArray& input) { return input.owner() == view.owner(); });
    });
    return is_known;
  }

  // Returns the ops of the inputs that the kernel took in.
  std::string absorb_inputs(const Node& node, Kernel& kernel) {
    std::string ops;
    for (const int value : node.inputs) {
      Traced& input = at(value);
      const auto* inner = input.deferred != nullptr ? std::get_if<Kernel>(&input.deferred->work) : nullptr;
      if (inner == nullptr || !kernel.absorb(input.array, *inner)) {
        settled(input);
      } else if (ops.size() < kLongestLabel) {
        ops += (ops.empty() ? "" : " + ") + input.deferred->description.op;
      }
    }
    return ops;
  }

  bool fuse(const Node& node, std::span<const NDArray> inputs, const Shape& shape) {
    if (node.op->expressions != nullptr) {
      Exprs values;
      node.op->expressions(context_of(node, inputs), values);
      if (!loads_only(values[0].program(), inputs)) return false;
      Kernel kernel(values[0]);
      kernel.dtype = shape.dtype;
      std::string ops = absorb_inputs(node, kernel);
      defer(node, {std::move(kernel), {.op = std::move(ops)}}, shape, preferred_strides(values[0]));
      return true;
    }
    const std::optional<Reduction> whole = node.op->reduction      ? node.op->reduction(context_of(node, inputs))
                                           : node.legacy_reduction ? node.legacy_reduction(context_of(node, inputs))
                                                                   : std::nullopt;
    if (!whole) return false;
    const Reduction& reduction = *whole;
    if (reduction.count() == 0 || reduction.dtype() != shape.dtype || !loads_only(reduction.input().program(), inputs))
      return false;
    // What is read again after it is reduced, as in a layer norm, is stored.
    if (reads_[same_as_[node.inputs[0]]] > 1) settled(at(node.inputs[0]));
    Kernel kernel(reduction.input());
    const std::string ops = absorb_inputs(node, kernel);
    const NDArray result = new_slot(node.outputs[0], shape.dims, dense_strides(shape.dims), shape.dtype);
    traced_[node.outputs[0]] = {result};
    add_kernel_step({node.name, ops + (ops.empty() ? "" : " + ") + node.op_name}, kernel.program,
                    result.reshape(reduced_shape(kernel.shape, reduction.spec().axes, true)),
                    StepReduction{kernel.shape, reduction.spec()});
    return true;
  }

  // An op on images whose channels lie last keeps them so. A product with heads that were split off the features keeps
  // that layout too, so that joining them again moves nothing.
  static Dims strides_for(const Node& node, const Shape& shape, std::span<const NDArray> inputs) {
    if (node.op->name == "matmul" && shape.dims.size() == 4 && inputs[1].rank() == 4 &&
        context_of(node, inputs).int_arg_or(1, 0) == 0 && inputs[1].strides()[3] == 1 &&
        inputs[1].strides()[1] < inputs[1].strides()[2]) {
      const Dims& extents = shape.dims;
      return {extents[1] * extents[2] * extents[3], extents[3], extents[1] * extents[3], 1};
    }
    const bool follows = !inputs.empty() && shape.dims.size() > 3 && inputs[0].shape().size() == shape.dims.size() &&
                         !inputs[0].is_dense() && backend::is_dense_with_channels_last(inputs[0]);
    const ops::ImageFormat stored{follows};
    return stored.channels_first(dense_strides(stored.restored(shape.dims)));
  }

  void add_op_step(const Node& node, std::span<const NDArray> inputs, const Shapes& shapes) {
    for (const int value : node.inputs) settled(at(value));
    std::vector<NDArray> outputs;
    for (size_t i = 0; i < std::min(shapes.size(), node.outputs.size()); ++i) {
      outputs.push_back(
          new_slot(node.outputs[i], shapes[i].dims, strides_for(node, shapes[i], inputs), shapes[i].dtype));
      traced_[node.outputs[i]] = {outputs.back(), outputs.back().size() == 0};
    }
    const auto is_constant = [&](size_t i) { return at(node.inputs[i]).is_constant; };
    std::shared_ptr<const OpDef> op = node.op;
    if (auto body = op->name == "lstmLayer"
                        ? ops::prepare_lstm_layer(context_of(node, inputs), is_constant,
                                                  packer(node.outputs[0], reads_fixed_constants(node)))
                        : nullptr) {
      OpDef prepared = *op;
      prepared.run = std::move(body);
      op = std::make_shared<OpDef>(std::move(prepared));
    }
    const bool starts_from_zero = node.op->reads_outputs && node.op->reads_outputs(context_of(node, inputs));
    const auto bind = [=, &node](std::vector<NDArray> operands, std::vector<NDArray> results) -> Action {
      return [=, &node, operands = std::move(operands), results = std::move(results)]() mutable {
        for (size_t i = 0; starts_from_zero && i < results.size(); ++i) results[i].assign(0);
        execute(*op, context_of(node, operands, results));
      };
    };
    add_step({node.name, node.op_name}, inputs, outputs, bind).node = &node;
  }

  static constexpr int kMostReadersOfCheapWork = 4;
  static constexpr int kReadByCaller = kMostReadersOfCheapWork + 1;
  static constexpr size_t kLongestLabel = 60;

  const Model& model_;
  const Request& request_;
  const Schedule& schedule_;
  SharedConstants& shared_;
  std::vector<int> same_as_;
  std::vector<int> reads_;  // Those still to come.
  std::unordered_map<int, Traced> traced_;
  std::map<std::weak_ptr<Buffer>, int, std::owner_less<>> slots_;
  Draft draft_;
};

}  // namespace

View SharedConstants::find_or_make(int value, int64_t form, const std::function<View()>& make) {
  const std::scoped_lock lock(mutex_);
  const auto known = arrays_.find({value, form});
  return known != arrays_.end() ? known->second : arrays_.emplace(std::pair(value, form), make()).first->second;
}

std::unique_ptr<Plan> make_plan(const Model& model, const Request& request, const Schedule& schedule,
                                std::span<const NDArray> fed, SharedConstants& shared) {
  const Workspace::Scope no_workspace(nullptr);
  try {
    std::unique_ptr<Plan> plan = Planner(model, request, schedule, shared).plan(fed);
    // The blocks that stood in for results would lie in the allocator's cache, with no later use.
    constexpr size_t kLargeArena = 2 << 20;
    if (plan->arena_bytes() > kLargeArena) device::trim();
    return plan;
  } catch (const NeedsInterpreter&) {
    return nullptr;
  }
}

}  // namespace nd4j::graph
