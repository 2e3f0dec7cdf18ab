// The op list, shape inference, and calls of named ops on raw pointers.

#include <fmt/format.h>

#include <mutex>
#include <set>

#include "abi/guard.h"
#include "abi/storage.h"
#include "graph/model.h"
#include "legacy/legacy.h"
#include "nd4j/factories.h"
#include "nd4j/op.h"

using namespace nd4j;
using namespace nd4j::abi;

struct OpaqueShapeList {
  SmallVector<ShapeInfo, 2> shapes;
};

namespace {

using Arrays = SmallVector<NDArray, 4>;

const int64_t* shape_info_at(void** shapes, int i) { return static_cast<const int64_t*>(shapes[i]); }

// On CUDA, the device addresses follow the host ones.
Arrays arrays_at(void** addresses, void** shapes, int count, const char* role) {
  list(addresses, count, role);
  list(shapes, count, role);
  Arrays arrays;
  for (int i = 0; i < count; ++i)
    arrays.emplace_back(borrowed_array(addresses[device::is_host() ? i : count + i], shape_info_at(shapes, i), role));
  return arrays;
}

// Shapes alone, but for the inputs whose values the shape function reads. `host_addresses` may be null.
Arrays inference_inputs(const OpDef& op, void** host_addresses, void** shapes, int count) {
  list(shapes, count, "input shapes");
  Arrays arrays;
  for (int i = 0; i < count; ++i) {
    NDArray& input = arrays.emplace_back(view_of(nullptr, shape_info_at(shapes, i), "input"));
    // The address of an empty input is uninitialised.
    if (host_addresses == nullptr || input.size() == 0 || !op.needs_values(i)) continue;
    const NDArray on_host = borrowed_array(host_addresses[i], shape_info_at(shapes, i), "input");
    input = device::is_host() || input.dtype() == DType::Utf8 ? on_host : uploaded(on_host);
  }
  return arrays;
}

// Callers keep the pointer, so a list stays when a newly registered op outdates it.
const char* kept(std::string text) {
  static auto& texts = *new std::set<std::string>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return texts.insert(std::move(text)).first->c_str();
}

template <class Names>
std::string op_records(std::string_view name, const Names& synonyms, const Listing& listing) {
  const std::string fields = fmt::format(":{}:{}:{}:{:d}:{}:{}:;", op_hash(name), listing.inputs, listing.outputs,
                                         listing.in_place, listing.floats, listing.ints);
  std::string text = std::string(name) + fields;
  for (const auto& synonym : synonyms) text += std::string(synonym) + fields;
  return text;
}

// SameDiff needs the hashes of the graph's own ops too, to save and load models.
std::string all_op_records() {
  std::string text;
  for (const OpDef* op : registered_ops()) text += op_records(op->name, op->synonyms, op->listing);
  for (const graph::GraphOp& op : graph::graph_ops())
    text += op_records(op.names[0], std::span(op.names).subspan(1), op.listing);
  return text;
}

}  // namespace

const char* getAllCustomOps() noexcept {
  return guarded([] { return kept(all_op_records()); });
}

int execCustomOp(void** /*extra*/, int64_t hash, void** inputBuffers, void** inputShapes, int numInputs,
                 void** outputBuffers, void** outputShapes, int numOutputs, double* tArgs, int numTArgs, int64_t* iArgs,
                 int numIArgs, bool* bArgs, int numBArgs, bool isInplace) noexcept {
  return guarded(
      [&] {
        const OpDef& op = find_op(hash);
        const Arrays inputs = arrays_at(inputBuffers, inputShapes, numInputs, "input");
        OpContext call{
            inputs, {}, list(iArgs, numIArgs, "iArgs"), list(tArgs, numTArgs, "tArgs"), list(bArgs, numBArgs, "bArgs")};
        Random random;
        call.random = &random;
        Arrays outputs = isInplace ? inputs : arrays_at(outputBuffers, outputShapes, numOutputs, "output");
        if (isInplace) outputs.resize(std::min(inputs.size(), infer_shapes(op, call).size()));
        for (const NDArray& output : outputs)
          require(output.dtype() != DType::Utf8, "a utf8 output needs a buffer handle");
        call.outputs = outputs;
        execute(op, call);
        return kSuccess;
      },
      kValidationFailure);
}

OpaqueShapeList* calculateOutputShapes2(void** /*extra*/, int64_t hash, void** inputBuffers, void** inputShapes,
                                        int numInputShapes, double* tArgs, int numTArgs, int64_t* iArgs, int numIArgs,
                                        bool* bArgs, int numBArgs, int* dArgs, int numDArgs) noexcept {
  return guarded([&] {
    const OpDef& op = find_op(hash);
    const Arrays inputs = inference_inputs(op, inputBuffers, inputShapes, numInputShapes);
    const auto dtypes = dtypes_from_codes(dArgs, numDArgs);
    auto result = std::make_unique<OpaqueShapeList>();
    for (const Shape& shape : infer_shapes(op, {inputs,
                                                {},
                                                list(iArgs, numIArgs, "iArgs"),
                                                list(tArgs, numTArgs, "tArgs"),
                                                list(bArgs, numBArgs, "bArgs"),
                                                dtypes})) {
      result->shapes.push_back(make_shape_info(shape));
    }
    return result.release();
  });
}

OpaqueShapeList* calculateOutputShapes(void** extra, int64_t hash, void** inputShapes, int numInputShapes,
                                       double* tArgs, int numTArgs, int64_t* iArgs, int numIArgs) noexcept {
  return calculateOutputShapes2(extra, hash, nullptr, inputShapes, numInputShapes, tArgs, numTArgs, iArgs, numIArgs,
                                nullptr, 0, nullptr, 0);
}

int64_t getShapeListSize(OpaqueShapeList* list) noexcept {
  return guarded([&] { return static_cast<int64_t>(handle<OpaqueShapeList>(list, "list").shapes.size()); });
}

const int64_t* getShape(OpaqueShapeList* list, int64_t i) noexcept {
  return guarded([&] {
    require(i >= 0 && i < getShapeListSize(list), "getShape: there is no shape {} in the list", i);
    return list->shapes[i].data();
  });
}

void deleteShapeList(void* shapeList) noexcept { delete static_cast<OpaqueShapeList*>(shapeList); }

const char* getAllOperations() noexcept {
  return guarded([] {
    std::string text;
    for (const legacy::ListedOp& op : legacy::list_ops())
      text += fmt::format("{}:{}:{};", op.family_name, op.number, op.name);
    for (const OpDef* op : registered_ops()) text += fmt::format("custom:{}:{};", op_hash(op->name), op->name);
    return kept(std::move(text));
  });
}
