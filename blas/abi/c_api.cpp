#include "nd4j/c_api.h"

#include "abi/guard.h"
#include "abi/storage.h"
#include "legacy/legacy.h"
#include "nd4j/op.h"
#include "nd4j/settings.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

using Arrays = SmallVector<NDArray, 4>;

// Runs `body` with the caller's generator, and stores the state that it leaves. With none, the clock seeds one.
template <class Body>
void with_random(Nd4jRandomState* state, bool is_needed, const Body& body) {
  if (!is_needed) return body(nullptr);
  Random random = state != nullptr ? Random(state->root, state->node) : Random();
  body(&random);
  if (state != nullptr) *state = {random.root(), random.node()};
}

OpContext context_for(const Nd4jOpCall& call, const Arrays& inputs, std::span<const DType> dtypes) {
  return {inputs,
          {},
          list(call.ints, call.int_count, "ints"),
          list(call.floats, call.float_count, "floats"),
          list(call.bools, call.bool_count, "bools"),
          dtypes};
}

// Nd4j.empty() makes an array of rank 0 that only a flag makes empty. The engine sees it as [0].
bool has_shapeless_input(const Nd4jOpCall& call, const Arrays& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].rank() == 1 && call.inputs[i].shape_info[0] == 0) return true;
  }
  return false;
}

// Such an array broadcasts against any other, to an empty result.
void spread_emptiness(const OpDef& op, const Nd4jOpCall& call, Arrays& inputs) {
  if (!op.expressions || inputs.size() != 2 || !has_shapeless_input(call, inputs)) return;
  for (NDArray& input : inputs) {
    if (input.rank() > 0 && input.shape(-1) > 1) input = View(nullptr, input.dtype(), {0}, {0});
  }
}

ShapeInfo shapeless_info(DType dtype) {
  ShapeInfo info = make_shape_info(Shape{{}, dtype});
  info[1] |= kEmptyFlag;
  return info;
}

size_t limit_of(int64_t bytes) { return bytes < 0 ? SIZE_MAX : static_cast<size_t>(bytes); }

}  // namespace

int nd4j_make_shape_info(int32_t dtype, int32_t rank, const int64_t* shape, const int64_t* strides,
                         int64_t* shape_info) noexcept {
  return attempt([&] {
    const Dims extents = list(shape, rank, "shape");
    element_count(extents);
    const Dims steps = strides != nullptr ? Dims(list(strides, rank, "strides")) : dense_strides(extents);
    std::ranges::copy(derive_shape_info(extents, steps, dtype_from_code(dtype), Order::C),
                      &handle<int64_t>(shape_info, "shape_info"));
  });
}

int nd4j_find_op(const char* name, int64_t* hash) noexcept {
  return attempt([&] { handle<int64_t>(hash, "hash") = op_hash(find_op(&handle<const char>(name, "name")).name); });
}

int nd4j_run_op(int64_t hash, const Nd4jOpCall* call) noexcept {
  return attempt([&] {
    const OpDef& op = find_op(hash);
    named(op.name, [&] {
      const auto& given = handle<const Nd4jOpCall>(call, "call");
      Arrays inputs;
      Arrays outputs;
      for (const Nd4jArray& input : list(given.inputs, given.input_count, "inputs")) {
        inputs.build_back([&] { return array_of(input, "input"); });
      }
      spread_emptiness(op, given, inputs);
      for (const Nd4jArray& output : list(given.outputs, given.output_count, "outputs")) {
        const NDArray& array = outputs.build_back([&] { return array_of(output, "output"); });
        require(array.dtype() != DType::Utf8, "a utf8 output needs a buffer handle");
      }
      const auto dtypes = dtypes_from_codes(given.dtypes, given.dtype_count);
      OpContext context = context_for(given, inputs, dtypes);
      context.outputs = outputs;
      with_random(given.random, op.effect == OpEffect::Random, [&](Random* random) {
        context.random = random;
        execute(op, context);
      });
    });
  });
}

bool nd4j_may_read_outputs(int64_t hash) noexcept {
  bool reads = true;
  attempt([&] { reads = find_op(hash).reads_outputs != nullptr; });
  return reads;
}

int nd4j_infer_shapes(int64_t hash, const Nd4jOpCall* call, int64_t* shape_infos, int64_t capacity,
                      int64_t* length) noexcept {
  return attempt([&] {
    const OpDef& op = find_op(hash);
    const auto& given = handle<const Nd4jOpCall>(call, "call");
    Arrays inputs;
    for (const Nd4jArray& input : list(given.inputs, given.input_count, "inputs")) {
      const bool has_values = input.data != nullptr && op.needs_values(inputs.size());
      inputs.push_back(has_values ? array_of(input, "input") : view_of(nullptr, input.shape_info, "input"));
    }
    const auto dtypes = dtypes_from_codes(given.dtypes, given.dtype_count);
    const bool stays_shapeless = (op.expressions || op.name == "cast") && has_shapeless_input(given, inputs);
    spread_emptiness(op, given, inputs);
    SmallVector<int64_t, 64> words;
    for (const Shape& shape : infer_shapes(op, context_for(given, inputs, dtypes))) {
      const ShapeInfo info =
          stays_shapeless && shape.dims == Dims{0} ? shapeless_info(shape.dtype) : make_shape_info(shape);
      words.append(info.begin(), info.end());
    }
    handle<int64_t>(length, "length") = static_cast<int64_t>(words.size());
    if (words.size() <= list(shape_infos, capacity, "shape_infos").size()) std::ranges::copy(words, shape_infos);
  });
}

int nd4j_run_legacy(const Nd4jLegacyCall* call) noexcept {
  return attempt([&] {
    const auto& given = handle<const Nd4jLegacyCall>(call, "call");
    require(given.family >= 0 && given.family <= ND4J_RANDOM, "there is no legacy family {}", given.family);
    const bool has_x = given.x.shape_info != nullptr;
    const bool has_y = given.y.shape_info != nullptr;
    const NDArray x = has_x ? array_of(given.x, "x") : NDArray();
    const NDArray y = has_y ? array_of(given.y, "y") : NDArray();
    const NDArray z = array_of(given.z, "z");
    with_random(given.random, given.family == ND4J_RANDOM, [&](Random* random) {
      legacy::execute({.family = static_cast<Nd4jFamily>(given.family),
                       .op = given.op,
                       .x = has_x ? &x : nullptr,
                       .y = has_y ? &y : nullptr,
                       .z = &z,
                       .axes = list(given.axes, given.axis_count, "axes"),
                       .double_params = list(given.params, given.param_count, "params"),
                       .bias_corrected = given.bias_corrected,
                       .random = random});
    });
  });
}

void* nd4j_allocate(int64_t bytes, bool zeroed) noexcept {
  void* block = nullptr;
  attempt([&] { block = (zeroed ? device::allocate_zeroed : device::allocate)(byte_count(bytes)); });
  return block;
}

void nd4j_release(void* block) noexcept { device::release(block); }

int nd4j_upload(void* destination, const void* host, int64_t bytes) noexcept {
  return attempt([&] {
    if (bytes != 0)
      device::upload(&handle<char>(destination, "destination"), &handle<const char>(host, "host"), byte_count(bytes));
  });
}

int nd4j_download(void* host, const void* source, int64_t bytes) noexcept {
  return attempt([&] {
    if (bytes != 0)
      device::download(&handle<char>(host, "host"), &handle<const char>(source, "source"), byte_count(bytes));
  });
}

int64_t nd4j_bytes_in_use() noexcept { return static_cast<int64_t>(memory_usage().in_use); }
int64_t nd4j_bytes_cached() noexcept { return static_cast<int64_t>(memory_usage().cached); }
void nd4j_set_memory_limit(int64_t bytes) noexcept { set_memory_limit(limit_of(bytes)); }
void nd4j_set_cache_limit(int64_t bytes) noexcept { set_cache_limit(limit_of(bytes)); }
void nd4j_trim_caches() noexcept { attempt(trim_caches); }
int nd4j_thread_count() noexcept { return thread_count(); }
int nd4j_set_thread_count(int count) noexcept {
  return attempt([&] { set_thread_count(count); });
}
