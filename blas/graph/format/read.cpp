// Turns a FlatGraph into a Model.

#include <cstring>

#include "core/dtypes.h"
#include "graph/format/arrays.h"
#include "graph/format/format.h"
#include "graph/legacy_ops.h"

namespace nd4j::graph {
namespace {

// Each takes about a kilobyte once loaded, from as little as one byte of a file.
constexpr size_t kMostValues = 1 << 21;

constexpr int8_t kPlaceholder = 3;
constexpr int8_t kCustom = 21;
constexpr int8_t kLogic = 119;
enum OutputMode : uint8_t { kImplicit, kExplicit, kExplicitAndImplicit, kVariableSpace };

template <class T>
using Tables = flatbuffers::Vector<flatbuffers::Offset<T>>;

Role logic_role(int64_t number) {
  switch (number) {
    case 30: return Role::Switch;
    case 60: return Role::Merge;
    case 70: return Role::Pass;
    case 80: return Role::NextIteration;
    case 90: return Role::Exit;
    case 100: return Role::Enter;
    default: fail("logic op {} is not supported: only Switch, Merge and frames are", number);
  }
}

class Reader {
 public:
  // Tables may share their contents, so a small file could spell out a vast model. `budget` bounds the bytes read.
  Reader(const flat::Graph& graph, uint64_t budget) : graph_(graph), budget_(budget) {}

  Model read(const Progress& progress = {}) && {
    model_.id = graph_.id();
    for (const flat::Variable* variable : tables(graph_.variables())) add_variable(*variable);
    const std::vector<const flat::Node*> nodes = tables(graph_.nodes());
    for (const flat::Node* node : nodes) add_outputs(*node);
    for (size_t i = 0; i < nodes.size(); ++i) {
      Node& node = model_.nodes[i];
      in_node(node.name, node.op_name, [&] {
        connect(node, *nodes[i]);
        choose_op(node, *nodes[i]);
      });
    }
    for (const flat::Variable* variable : tables(graph_.variables())) add_conditions(*variable);
    for (const std::string& name : texts(graph_.placeholders())) model_.values[model_.find(name)].is_placeholder = true;
    read_output_mode();
    fill_arrays(std::move(pending_), progress);
    return std::move(model_);
  }

 private:
  void spend(uint64_t bytes) {
    require(bytes <= budget_, "its tables repeat their contents to over 8 times the file's size");
    budget_ -= bytes;
  }

  static void check_count(size_t count) {
    require(count <= kMostValues, "it has more than the limit of {} nodes or values", kMostValues);
  }

  std::string text(const flatbuffers::String* string) {
    if (string == nullptr) return {};
    spend(string->size() + 4);
    return string->str();
  }

  template <class T>
  std::vector<const T*> tables(const Tables<T>* list) {
    if (list == nullptr) return {};
    check_count(list->size());
    spend(uint64_t{4} * list->size());
    return {list->begin(), list->end()};
  }

  Graph::Names texts(const Tables<flatbuffers::String>* list) {
    Graph::Names all;
    for (const flatbuffers::String* string : tables(list)) all.push_back(text(string));
    return all;
  }

  // The verifier does not check that a vector of 64-bit numbers is aligned.
  template <class List, class T>
  List numbers(const flatbuffers::Vector<T>* stored) {
    List list;
    for (size_t i = 0; stored != nullptr && i < stored->size(); ++i) {
      T number;
      spend(sizeof number);
      std::memcpy(&number, stored->Data() + i * sizeof number, sizeof number);
      list.push_back(static_cast<List::value_type>(number));
    }
    return list;
  }

  NDArray array(const flat::Array& stored) {
    spend(stored.bytes() != nullptr ? stored.bytes()->size() : 0);
    spend(stored.shape_info() != nullptr ? stored.shape_info()->size() : 0);
    return read_array(stored, pending_);
  }

  static std::optional<DType> declared_dtype(int8_t code) {
    return code == 0 ? std::nullopt : std::optional(dtype_from_code(code));
  }

  int add_value(Value value) {
    const auto position = static_cast<int>(model_.values.size());
    check_count(model_.values.size() + 1);
    require(by_id_.emplace(value.id, position).second, "two values have the id {}:{}", value.id.first, value.id.second);
    model_.values.push_back(std::move(value));
    return position;
  }

  void add_variable(const flat::Variable& stored) {
    const std::string name = text(stored.name());
    named("variable '" + name + "'", [&] {
      require(stored.id() != nullptr, "it has no id");
      Value value{.name = name,
                  .dtype = declared_dtype(stored.dtype()),
                  .is_placeholder = stored.kind() == kPlaceholder,
                  .id = {stored.id()->first(), stored.id()->second()}};
      if (stored.array() != nullptr) value.array = array(*stored.array());
      if (value.is_placeholder && stored.shape() != nullptr) value.shape = numbers<Dims>(stored.shape());
      require(!value.shape || value.shape->size() <= kMaxRank, "its rank is over {}", kMaxRank);
      require(model_.by_name.emplace(name, add_value(std::move(value))).second, "another has the same name");
    });
  }

  void add_outputs(const flat::Node& stored) {
    Node node{.name = text(stored.name()), .op_name = text(stored.op_name())};
    in_node(node.name, node.op_name, [&] {
      const Graph::Names names = texts(stored.output_names());
      const auto dtypes = numbers<std::vector<int8_t>>(stored.output_dtypes());
      for (size_t i = 0; i == 0 || i < names.size() || by_id_.contains({stored.id(), i}); ++i) {
        const std::pair<int, int> id(stored.id(), i);
        const auto known = by_id_.find(id);
        const std::string name = i < names.size() ? names[i] : node.name + ":" + std::to_string(i);
        const int position = known != by_id_.end() ? known->second : add_value({.name = name, .id = id});
        Value& value = model_.values[position];
        require(value.producer == kNone, "another node has its id, {}", stored.id());
        if (i < names.size()) model_.by_name.emplace(value.name, position);
        if (!value.dtype && i < dtypes.size()) value.dtype = declared_dtype(dtypes[i]);
        value.producer = static_cast<int>(model_.nodes.size());
        value.array.reset();
        node.outputs.push_back(position);
      }
    });
    first_outputs_.emplace(node.name, node.outputs[0]);
    model_.nodes.push_back(std::move(node));
  }

  // A dependency names a value or a node. Importers also leave names of nodes that they dropped.
  void add_dependencies(Node& node, const Tables<flatbuffers::String>* names) {
    for (const std::string& name : texts(names)) {
      if (const auto value = model_.by_name.find(name); value != model_.by_name.end()) {
        node.after.push_back(value->second);
      } else if (const auto output = first_outputs_.find(name); output != first_outputs_.end()) {
        node.after.push_back(output->second);
      }
    }
  }

  void connect(Node& node, const flat::Node& stored) {
    std::vector<std::pair<int, int>> ids;
    for (const flat::IntPair* id : tables(stored.inputs())) ids.emplace_back(id->first(), id->second());
    if (ids.empty()) {
      for (const int id : numbers<std::vector<int>>(stored.input_ids())) ids.emplace_back(id, 0);
    }
    for (const auto& id : ids) {
      const auto found = by_id_.find(id);
      require(found != by_id_.end(), "its input {} has the id {}:{}, which no value has", node.inputs.size(), id.first,
              id.second);
      node.inputs.push_back(found->second);
    }
    add_dependencies(node, stored.after());
    add_dependencies(node, stored.after_variables());
  }

  // A constant that waits for something, as those in a branch do, becomes a node that passes it on.
  void add_conditions(const flat::Variable& stored) {
    Node node{.name = text(stored.name()), .op_name = "identity", .role = Role::Pass};
    add_dependencies(node, stored.after());
    const int position = model_.find(node.name);
    std::erase(node.after, position);
    if (node.after.empty()) return;
    if (const int producer = model_.values[position].producer; producer != kNone) {
      std::ranges::copy(node.after, std::back_inserter(model_.nodes[producer].after));
    } else if (!model_.values[position].is_placeholder) {
      node.inputs = {static_cast<int>(model_.values.size())};
      node.outputs = {position};
      model_.values.push_back(
          {.name = node.name + ":stored", .array = std::exchange(model_.values[position].array, {})});
      model_.values[position].producer = static_cast<int>(model_.nodes.size());
      model_.nodes.push_back(std::move(node));
    }
  }

  const flat::Property* property(const flat::Node& stored, std::string_view name) {
    for (const flat::Property* entry : tables(stored.properties())) {
      if (flatbuffers::GetStringView(entry->name()) == name) return entry;
    }
    return nullptr;
  }

  bool flag(const flat::Node& stored, std::string_view name) {
    const flat::Property* entry = property(stored, name);
    return entry != nullptr && entry->bools() != nullptr && !entry->bools()->empty() && entry->bools()->Get(0) != 0;
  }

  Graph::Names strings(const flat::Node& stored, std::string_view name) {
    const flat::Property* entry = property(stored, name);
    return entry != nullptr ? texts(entry->strings()) : Graph::Names();
  }

  void choose_op(Node& node, const flat::Node& stored) {
    OpArguments& arguments = node.arguments;
    arguments.ints = numbers<decltype(arguments.ints)>(stored.ints());
    arguments.floats = numbers<decltype(arguments.floats)>(stored.floats());
    arguments.bools = numbers<decltype(arguments.bools)>(stored.bools());
    for (const int8_t code : numbers<std::vector<int8_t>>(stored.dtypes()))
      arguments.dtypes.push_back(dtype_from_code(code));
    if (stored.op_type() == kLogic) {
      node.role = logic_role(stored.op_number());
    } else if (stored.op_type() == kCustom) {
      choose_named_op(node, stored.op_number());
    } else {
      if (stored.scalar() != nullptr && node.inputs.size() == 1) {
        node.inputs.push_back(static_cast<int>(model_.values.size()));
        model_.values.push_back({.name = node.name + ":scalar", .array = array(*stored.scalar())});
      }
      // Old files give linspace no step.
      if (node.op_name == "linspace" && arguments.floats.size() == 2) arguments.floats.push_back(0);
      const LegacyNode legacy = legacy_node(node, stored);
      node.op = std::make_shared<OpDef>(legacy_op(legacy));
      node.legacy_reduction = [legacy](const OpContext& op) { return plain_reduction(legacy, op); };
    }
    require(node.role == Role::Op || node.role == Role::CreateList || node.role == Role::Invoke || !node.inputs.empty(),
            "it has no input");
    require(node.role != Role::Switch || (node.inputs.size() == 2 && node.outputs.size() == 2),
            "it needs two inputs and two outputs");
    if (node.role == Role::Enter) {
      const Graph::Names frame = texts(stored.strings());
      node.target = !arguments.ints.empty() ? std::to_string(arguments.ints[0]) : frame.empty() ? "" : frame[0];
    } else if (node.role == Role::Invoke) {
      for (const std::string& name : strings(stored, "functionName")) node.target = name;
      node.function_inputs = strings(stored, "subGraphInputVarNames");
      node.function_outputs = strings(stored, "subGraphOutputVarNames");
    }
  }

  // A backend that lacked the op when the file was saved wrote 0 for its hash.
  static void choose_named_op(Node& node, int64_t stored_hash) {
    const int64_t hash = stored_hash != 0 ? stored_hash : op_hash(node.op_name);
    for (const GraphOp& op : graph_ops()) {
      if (std::ranges::none_of(op.names, [&](std::string_view name) { return op_hash(name) == hash; })) continue;
      node.role = op.role;
      return;
    }
    const OpDef& op = stored_hash != 0 ? find_op(hash) : find_op(node.op_name);
    node.op = {std::shared_ptr<void>(), &op};
    if (op.name == "identity" && node.inputs.size() == 1) node.role = Role::Pass;
  }

  LegacyNode legacy_node(const Node& node, const flat::Node& stored) {
    LegacyNode legacy{.op_type = stored.op_type(),
                      .number = stored.op_number(),
                      .name = node.op_name,
                      .input_count = node.inputs.size(),
                      .result = model_.values[node.outputs[0]].dtype,
                      .axes = numbers<Dims>(stored.axes()),
                      .keeps_axes = node.arguments.bools.empty() ? flag(stored, "keepDims") : node.arguments.bools[0],
                      .bias_corrected = flag(stored, "biasCorrected"),
                      .pairs_all = flag(stored, "isComplex")};

    if (const flat::Property* shape = property(stored, "shape")) legacy.shape = numbers<Dims>(shape->longs());
    return legacy;
  }

  void read_output_mode() {
    const int8_t mode = graph_.configuration() != nullptr ? graph_.configuration()->output_mode() : int8_t{kImplicit};
    model_.returns_everything = mode == kVariableSpace;
    model_.returns_unread = mode != kExplicit;
    if (mode != kExplicit && mode != kExplicitAndImplicit) return;
    for (const flat::IntPair* id : tables(graph_.outputs())) {
      for (auto value = by_id_.lower_bound({id->first(), 0});
           value != by_id_.end() && value->first.first == id->first(); ++value) {
        spend(1);
        model_.stated_outputs.push_back(value->second);
      }
    }
  }

  const flat::Graph& graph_;
  uint64_t budget_;
  Model model_;
  std::vector<PendingNumbers> pending_;
  std::map<std::pair<int, int>, int> by_id_;
  std::unordered_map<std::string, int> first_outputs_;
};

}  // namespace

Model read_model(std::span<const std::byte> bytes, const Progress& progress) {
  require(bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE, "a graph has under 2 GiB, but this has {} bytes", bytes.size());
  if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(int64_t) != 0)
    return read_model(std::vector(bytes.begin(), bytes.end()));
  flatbuffers::Verifier::Options options;
  options.max_tables = static_cast<uint32_t>(bytes.size() / 4);
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), options);
  require(flat::VerifyGraphBuffer(verifier) && flat::GetGraph(bytes.data())->variables() != nullptr,
          "its {} bytes are not a SameDiff graph, or are damaged or cut short", bytes.size());
  return Reader(*flat::GetGraph(bytes.data()), uint64_t{8} * bytes.size()).read(progress);
}

Model read_trusted_model(const void* bytes) { return Reader(*flat::GetGraph(bytes), UINT64_MAX).read(); }

}  // namespace nd4j::graph
