#include "commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <ranges>
#include <set>
#include <sstream>

#include "legacy/NativeOps.h"
#include "text.h"

namespace nd4j::tool {
namespace {

using Kind = GraphValue::Kind;

// With no "=", the ending tells a file from a name.
std::pair<std::string, std::string> name_and_file(const std::string& text) {
  const size_t at = text.find('=');
  if (at == std::string::npos)
    return text.ends_with(".npz") || text.ends_with(".npy") ? std::pair(std::string(), text)
                                                            : std::pair<std::string, std::string>(text, "");
  return {text.substr(0, at), text.substr(at + 1)};
}

Dims parse_shape(std::string_view text) {
  Dims shape;
  for (const auto part : std::views::split(text, 'x')) {
    const auto [end, failure] = std::from_chars(part.data(), part.data() + part.size(), shape.emplace_back());
    if (failure != std::errc() || end != part.data() + part.size())
      throw Error(fmt::format("'{}' is not a shape such as 8x3x224x224", text));
  }
  return shape;
}

std::vector<GraphValue> values_of(const Graph& graph, Kind kind) {
  std::vector<GraphValue> values = graph.values();
  std::erase_if(values, [&](const GraphValue& value) { return value.kind != kind; });
  return values;
}

// A file with no name stands for the only candidate.
std::string only(const Graph::Names& names, std::string_view role, const std::string& file) {
  if (names.size() != 1) throw Error(fmt::format("the model has {} {}s, so write NAME={}", names.size(), role, file));
  return names[0];
}

std::string describe(const GraphValue& value) {
  return fmt::format("  {}  {} {}\n", printable(value.name), value.dtype ? name_of(*value.dtype) : "",
                     value.shape ? to_string(*value.shape) : "");
}

std::string describe(const std::vector<Port>& ports) {
  std::vector<std::string> parts;
  for (const Port& port : ports) {
    const std::string_view presence = port.presence == Presence::Optional   ? ", optional"
                                      : port.presence == Presence::Repeated ? ", repeated"
                                                                            : "";
    parts.push_back(fmt::format("{} ({}{})", port.name, port.dtypes.description, presence));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

// Those in ND4J's list of ops that cannot be called on their own. Its records are "name:hash:...;".
std::map<std::string, std::string> graph_only_ops() {
  std::set<int64_t> callable;
  for (const OpDef* op : registered_ops()) callable.insert(op_hash(op->name));
  std::map<std::string, std::string> summaries;
  std::istringstream records(getAllCustomOps());
  std::string name;
  std::string rest;
  for (int64_t hash = 0; std::getline(records, name, ':') >> hash && std::getline(records, rest, ';');) {
    if (!callable.contains(hash))
      summaries.emplace(name, "Control flow or a tensor array's op, which only a graph can run");
  }
  return summaries;
}

}  // namespace

Graph Job::load() const { return Graph::load(model, {.optimize = !unoptimized}); }

NamedArrays Job::read_inputs(const Graph& graph) const {
  Graph::Names declared;
  for (const GraphValue& value : values_of(graph, Kind::Input)) declared.push_back(value.name);
  NamedArrays arrays;
  const auto add = [&](const std::string& name, const NDArray& array) {
    if (!arrays.emplace(name, array).second) throw Error(fmt::format("input '{}' is given twice", name));
  };
  for (const std::string& text : inputs) {
    const auto [name, file] = name_and_file(text);
    if (file.empty()) throw Error(fmt::format("'{}' is not NAME=FILE.npy or FILE.npz", text));
    if (!file.ends_with(".npz")) {
      add(name.empty() ? only(declared, "input", file) : name, load_npy(file));
      continue;
    }
    const NamedArrays members = load_npz(file);
    if (name.empty()) {
      for (const auto& [member, array] : members) add(member, array);
    } else if (members.contains(name) || members.size() == 1) {
      add(name, members.size() == 1 ? members.begin()->second : members.at(name));
    } else {
      throw Error(fmt::format("'{}' has no array named '{}'", file, name));
    }
  }
  return arrays;
}

NamedArrays Job::sample_inputs(const Graph& graph) const {
  NamedArrays arrays = read_inputs(graph);
  std::map<std::string, Dims> given;
  for (const std::string& text : shapes) given[name_and_file(text).first] = parse_shape(name_and_file(text).second);
  for (const GraphValue& value : values_of(graph, Kind::Input)) {
    Dims shape;
    if (value.shape) shape = *value.shape;
    for (int64_t& extent : shape) extent = extent < 0 ? 1 : extent;
    if (const auto stated = given.extract(value.name)) shape = stated.mapped();
    if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; }))
      throw Error(fmt::format("the shape of input '{}' has a negative extent", value.name));
    const DType dtype = value.dtype.value_or(DType::Float32);
    // Integers are often indices, of which 0 is always in range.
    arrays.emplace(value.name, is_float(dtype) ? NDArray(cast(sin(positions(shape)), dtype)) : zeros(shape, dtype));
  }
  if (!given.empty()) throw Error(fmt::format("the model has no input named '{}'", given.begin()->first));
  return arrays;
}

Graph::Names Job::output_names() const {
  Graph::Names names;
  for (const std::string& text : outputs) {
    if (std::string name = name_and_file(text).first; !name.empty()) names.push_back(std::move(name));
  }
  return names;
}

void run(const Job& job) {
  const Graph graph = job.load();
  const NamedArrays results = graph.run(job.read_inputs(graph), job.output_names());
  Graph::Names names;
  for (const auto& [name, array] : results) names.push_back(name);

  std::map<std::string, NamedArrays> files;
  NamedArrays unsaved = results;
  for (const std::string& text : job.outputs) {
    const auto [name, file] = name_and_file(text);
    if (file.empty()) continue;
    for (const std::string& saved : !name.empty()            ? Graph::Names{name}
                                    : file.ends_with(".npz") ? names
                                                             : Graph::Names{only(names, "output", file)}) {
      files[file].emplace(saved, results.at(saved));
      unsaved.erase(saved);
    }
    if (files[file].size() > 1 && !file.ends_with(".npz"))
      throw Error(fmt::format("'{}' can hold only one output: use .npz", file));
  }
  for (const auto& [file, arrays] : files)
    file.ends_with(".npz") ? save_npz(file, arrays) : save_npy(file, arrays.begin()->second);
  for (const auto& [name, array] : unsaved) {
    fmt::print("{}: {} {}\n", printable(name), name_of(array.dtype()), to_string(array.shape()));
    for (const std::string text = to_string(array); const auto line : std::views::split(text, '\n'))
      fmt::print("{}\n", printable({line.begin(), line.end()}));
  }
}

void inspect(const Job& job) {
  const Graph graph = job.load();
  fmt::print("Inputs\n");
  for (const GraphValue& value : values_of(graph, Kind::Input)) fmt::print("{}", describe(value));
  fmt::print("Outputs\n");
  Graph::Names outputs = graph.default_outputs();
  std::ranges::sort(outputs);
  for (const GraphValue& value : values_of(graph, Kind::Result)) {
    if (std::ranges::binary_search(outputs, value.name)) fmt::print("{}", describe(value));
  }
  std::map<std::string, int> counts;
  for (const GraphStep& node : graph.nodes()) ++counts[node.op];
  fmt::print("Ops\n");
  for (const auto& [op, count] : counts) fmt::print("  {}  {}\n", printable(op), count);
  std::string lines;
  int64_t total = 0;
  for (const GraphValue& value : values_of(graph, Kind::Parameter)) {
    lines += describe(value);
    total += value.shape ? element_count(*value.shape) : 0;
  }
  fmt::print("Parameters: {} elements\n{}", total, lines);
}

void describe_ops(const std::string& name) {
  std::map<std::string, std::string> summaries = graph_only_ops();
  if (summaries.contains(name)) return fmt::print("{}: {}\n", name, summaries.at(name));
  if (name.empty()) {
    for (const OpDef* op : registered_ops()) summaries.emplace(op->name, op->summary);
    for (const auto& [op, summary] : summaries) fmt::print("{:32} {}\n", op, summary);
    return;
  }
  const OpDef& op = find_op(name);
  fmt::print("{}: {}\n  Inputs: {}\n  Outputs: {}\n", op.name, op.summary, describe(op.inputs), describe(op.outputs));
  if (!op.arguments.empty()) fmt::print("  Arguments: {}\n", op.arguments);
  if (!op.synonyms.empty()) fmt::print("  Synonyms: {}\n", fmt::join(op.synonyms, ", "));
}

void describe_build() {
  fmt::print("{}\nSIMD levels of this CPU: {}\nDevices: {}\nNamed ops: {}\n", build_info(),
             fmt::join(available_simd_levels(), ", "), device_count(), registered_ops().size());
}

}  // namespace nd4j::tool
