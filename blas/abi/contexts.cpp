// Contexts, and running a named op in one.

#include "abi/guard.h"
#include "abi/storage.h"
#include "nd4j/op.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

constexpr int kMostSlots = 1 << 20;

// An input or output. It does not keep its storage alive, since ND4J deletes contexts only after a collection.
struct Slot {
  const int64_t* shape_info = nullptr;
  std::weak_ptr<Storage> storage;
  int64_t offset = 0;
  bool has_handle = false;
  void* address = nullptr;  // If it has no handle.

  // The handle's storage, held for the length of a call.
  [[nodiscard]] OpaqueDataBuffer lock(const char* role) const {
    OpaqueDataBuffer buffer{storage.lock(), offset};
    require(!has_handle || buffer.storage != nullptr, "the buffer of an {} was deleted before the call", role);
    return buffer;
  }
};
using Slots = SmallVector<Slot, 4>;

}  // namespace

struct OpaqueContext {
  Slots inputs;
  Slots outputs;
  OpArguments arguments;
  Random random{0, 0};
  bool in_place = false;
  std::string failure;  // Of a setter. ND4J does not check those, so the call reports it too.
};

namespace {

OpaqueContext& context_of(void* pointer) { return handle<OpaqueContext>(pointer, "context"); }

template <class Change>
void change(OpaqueContext* pointer, const Change& apply) noexcept {
  guarded([&] {
    OpaqueContext& context = context_of(pointer);
    try {
      apply(context);
    } catch (const Error& error) {
      context.failure = error.what();
      throw;
    }
  });
}

void set_slot(Slots& slots, int index, Slot slot) {
  require(index >= 0 && index < kMostSlots, "array index {} is not from 0 to {}", index, kMostSlots - 1);
  if (static_cast<size_t>(index) >= slots.size()) slots.resize(index + 1);
  slots[index] = std::move(slot);
}

Slot handle_slot(OpaqueDataBuffer* buffer, void* shape_info) {
  if (buffer == nullptr) return {static_cast<const int64_t*>(shape_info)};
  return {static_cast<const int64_t*>(shape_info), buffer->storage, buffer->offset, true};
}

Slot address_slot(void* host, void* on_device, void* shape_info) {
  return {.shape_info = static_cast<const int64_t*>(shape_info), .address = device::is_host() ? host : on_device};
}

template <class List, class T>
void replace(List& arguments, const T* values, int count) {
  const std::span<const T> given = list(values, count, "arguments");
  arguments = List(given.begin(), given.end());
}

void run(const OpDef& op, OpaqueContext& context) {
  if (!context.failure.empty()) throw Error(std::exchange(context.failure, ""));
  SmallVector<OpaqueDataBuffer, 8> buffers;
  SmallVector<NDArray, 8> arrays;
  const auto bind = [&](const Slot& slot, const char* role, bool is_output) {
    OpaqueDataBuffer& buffer = buffers.emplace_back(slot.lock(role));
    if (is_output && dtype_in(slot.shape_info, role) == DType::Utf8) {
      require(slot.has_handle || view_of(nullptr, slot.shape_info, role).size() == 0,
              "a utf8 output needs a buffer handle");
      arrays.emplace_back(view_of(nullptr, slot.shape_info, role));
    } else {
      arrays.build_back([&] {
        return slot.has_handle ? bound_array(&buffer, slot.shape_info, role)
                               : borrowed_array(slot.address, slot.shape_info, role);
      });
    }
  };
  for (const Slot& slot : context.inputs) bind(slot, "input", false);
  const size_t inputs = arrays.size();
  const OpArguments& arguments = context.arguments;
  OpContext call{arrays, {}, arguments.ints, arguments.floats, arguments.bools, arguments.dtypes, &context.random};

  // In place, an output that was not set is the input of the same number.
  size_t outputs = context.outputs.size();
  if (context.in_place) outputs = std::max(outputs, std::min(inputs, infer_shapes(op, call).size()));
  for (size_t i = 0; i < outputs; ++i) {
    const bool is_set = i < context.outputs.size() && context.outputs[i].shape_info != nullptr;
    bind(!is_set && context.in_place && i < inputs ? context.inputs[i] : context.outputs[i], "output", true);
  }

  call.inputs = {arrays.data(), inputs};
  call.outputs = {arrays.data() + inputs, outputs};
  execute(op, call);
  for (size_t i = inputs; i < arrays.size(); ++i) {
    if (buffers[i].storage == nullptr) continue;
    arrays[i].dtype() == DType::Utf8 ? store_strings(buffers[i], arrays[i]) : mark_written(&buffers[i]);
  }
}

}  // namespace

OpaqueContext* createGraphContext(int /*nodeId*/) noexcept {
  return guarded([&] { return new OpaqueContext; });
}

void deleteGraphContext(OpaqueContext* h) noexcept { delete h; }

OpaqueRandomGenerator* getGraphContextRandomGenerator(OpaqueContext* h) noexcept {
  return guarded([&] { return reinterpret_cast<OpaqueRandomGenerator*>(&context_of(h).random); });
}

void markGraphContextInplace(OpaqueContext* h, bool on) noexcept {
  change(h, [&](OpaqueContext& context) { context.in_place = on; });
}

void ctxPurge(OpaqueContext* h) noexcept {
  change(h, [&](OpaqueContext& context) {
    context.inputs.clear();
    context.outputs.clear();
  });
}

void setGraphContextInputBuffer(OpaqueContext* h, int index, OpaqueDataBuffer* buffer, void* shapeInfo,
                                void* /*specialShape*/) noexcept {
  change(h, [&](OpaqueContext& context) { set_slot(context.inputs, index, handle_slot(buffer, shapeInfo)); });
}

void setGraphContextInputArray(OpaqueContext* h, int index, void* buffer, void* shapeInfo, void* specialBuffer,
                               void* /*specialShape*/) noexcept {
  change(h, [&](OpaqueContext& context) {
    set_slot(context.inputs, index, address_slot(buffer, specialBuffer, shapeInfo));
  });
}

void setGraphContextOutputBuffer(OpaqueContext* h, int index, OpaqueDataBuffer* buffer, void* shapeInfo,
                                 void* /*specialShape*/) noexcept {
  change(h, [&](OpaqueContext& context) { set_slot(context.outputs, index, handle_slot(buffer, shapeInfo)); });
}

void setGraphContextOutputArray(OpaqueContext* h, int index, void* buffer, void* shapeInfo, void* specialBuffer,
                                void* /*specialShape*/) noexcept {
  change(h, [&](OpaqueContext& context) {
    set_slot(context.outputs, index, address_slot(buffer, specialBuffer, shapeInfo));
  });
}

void setGraphContextTArguments(OpaqueContext* h, double* args, int n) noexcept {
  change(h, [&](OpaqueContext& context) { replace(context.arguments.floats, args, n); });
}

void setGraphContextIArguments(OpaqueContext* h, int64_t* args, int n) noexcept {
  change(h, [&](OpaqueContext& context) { replace(context.arguments.ints, args, n); });
}

void setGraphContextBArguments(OpaqueContext* h, bool* args, int n) noexcept {
  change(h, [&](OpaqueContext& context) { replace(context.arguments.bools, args, n); });
}

void setGraphContextDArguments(OpaqueContext* h, int* args, int n) noexcept {
  change(h, [&](OpaqueContext& context) { context.arguments.dtypes = dtypes_from_codes(args, n); });
}

// Hints that change nothing here. Shapes are always checked, and work runs on the calling thread's stream.
void ctxAllowHelpers(OpaqueContext* /*h*/, bool /*on*/) noexcept {}
void ctxShapeFunctionOverride(OpaqueContext* /*h*/, bool /*on*/) noexcept {}
void ctxSetExecutionMode(OpaqueContext* /*h*/, int /*execMode*/) noexcept {}
void setGraphContextCudaContext(OpaqueContext* /*h*/, void* /*stream*/, void* /*reductionPointer*/,
                                void* /*allocationPointer*/) noexcept {}

int execCustomOp2(void** /*extra*/, int64_t hash, void* opContext) noexcept {
  return guarded(
      [&] {
        const OpDef& op = find_op(hash);
        named(op.name, [&] { run(op, context_of(opContext)); });
        return kSuccess;
      },
      kValidationFailure);
}
