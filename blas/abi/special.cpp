// The entry points that rearrange, combine and describe arrays. Lists of pointers and offsets are in host memory, and
// lists of indices in the backend's.

#include "abi/guard.h"
#include "abi/storage.h"
#include "core/overlap.h"
#include "legacy/coordinates.h"
#include "legacy/gradients.h"
#include "legacy/inspect.h"
#include "legacy/tads.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j::abi {
namespace {

using legacy::Tads;

template <class Body>
auto guarded_as(std::string_view name, const Body& body) noexcept {
  return guarded([&] { return named(name, body); });
}

// Of an argument's two addresses, the one in the backend's memory.
template <class Pointer>
Pointer on_backend(Pointer host, Pointer device) {
  return device::is_host() ? host : device;
}

NDArray dense_array(const void* data, DType dtype, const Dims& shape, std::string_view name) {
  require(dtype != DType::Utf8, "{} needs numbers, but has dtype utf8", name);
  require(element_count(shape) == 0 || data != nullptr, "{} is null", name);
  return View(const_cast<void*>(data), dtype, shape, dense_strides(shape));
}

Tads tads_like(const NDArray& array, const int64_t* tad_shape_info) {
  return Tads::like(array, view_of(nullptr, tad_shape_info, "the TAD"));
}

// A vector is taken as a list of its elements.
Tads rows_like(const NDArray& array, const int64_t* tad_shape_info) {
  return array.rank() == 1 ? Tads{array, 0} : tads_like(array, tad_shape_info);
}

// Null axes mean all.
Tads tads_along(void* data, const int64_t* shape_info, std::string_view name, const int* axes, int axis_count) {
  const NDArray array = borrowed_array(data, shape_info, name);
  const std::span<const int> given = list(axes, axis_count, "the list of axes");
  return {array, resolve_axes(Dims(given.begin(), given.end()), array.rank())};
}

Direction direction(bool descending) { return descending ? Direction::Descending : Direction::Ascending; }

void sort_by_key(std::string_view name, void* keys, const int64_t* keys_info, void* carried,
                 const int64_t* carried_info, const int* axes, int axis_count, bool descending) noexcept {
  guarded_as(name, [&] {
    legacy::sort_tads_by_key(tads_along(keys, keys_info, "the keys", axes, axis_count),
                             tads_along(carried, carried_info, "the values", axes, axis_count), direction(descending));
  });
}

std::vector<NDArray> dense_inputs(void** inputs, int count, DType dtype, int64_t length) {
  std::vector<NDArray> arrays;
  for (const void* data : list(inputs, count, "the list of inputs")) {
    arrays.push_back(dense_array(data, dtype, {length}, "an input"));
  }
  return arrays;
}

// Like the inputs, a dense output is taken in memory order.
NDArray output_beside(void* data, const int64_t* shape_info, DType dtype, int64_t length) {
  const NDArray z = borrowed_array(data, shape_info, "z");
  require(z.dtype() == dtype && z.size() == length, "z {} needs {} elements of dtype {}", z, length, dtype);
  require_writable(z);
  return z.order() == Order::F ? z.T() : z;
}

// convertTypes has type codes of its own.
constexpr int kThresholdCode = 8;

NDArray converted_array(void* data, int code, int64_t length, std::string_view name) {
  constexpr DType kByCode[] = {DType::Int8,   DType::UInt8,   DType::Float16, DType::Int16,
                               DType::UInt16, DType::Float32, DType::Float64};
  require(code >= 1 && code < kThresholdCode, "type code {} of {} is not supported", code, name);
  return dense_array(data, kByCode[code - 1], {length}, name);
}

}  // namespace
}  // namespace nd4j::abi

using namespace nd4j;
using namespace nd4j::abi;

void specialConcat(void** /*extra*/, int axis, int numArrays, void** data, void** inputShape, void* result,
                   const int64_t* resultShape, void** /*tadPointers*/, void** /*offsetPointers*/) noexcept {
  guarded_as("specialConcat", [&] {
    const auto addresses = list(data, numArrays, "the list of inputs");
    const auto shape_infos = list(inputShape, numArrays, "the list of shapes");
    const NDArray out = borrowed_array(result, resultShape, "the result");
    std::vector<NDArray> parts;
    for (int i = 0; i < numArrays; ++i) {
      NDArray part = borrowed_array(addresses[i], static_cast<const int64_t*>(shape_infos[i]), "an input");
      require(part.dtype() == out.dtype(), "input {} needs the dtype of the result {}", part, out);
      if (part.size() > 0) parts.push_back(std::move(part));
    }
    if (!parts.empty() || out.size() > 0) concatenate(parts, axis, out);
  });
}

void pullRows(void** /*extra*/, OpaqueDataBuffer* x, const int64_t* xShape, const int64_t* /*xShapeDev*/,
              OpaqueDataBuffer* z, const int64_t* zShape, const int64_t* /*zShapeDev*/, int64_t n, int64_t* indexes,
              const int64_t* tadShape, const int64_t* /*tadOffsets*/, const int64_t* zTadShape,
              const int64_t* /*zTadOffsets*/) noexcept {
  guarded_as("pullRows", [&] {
    legacy::pull_rows(rows_like(bound_array(x, xShape, "x"), tadShape),
                      dense_array(indexes, DType::Int64, {n}, "indexes"),
                      rows_like(bound_array(z, zShape, "z"), zTadShape));
    mark_written(z);
  });
}

void tear(void** /*extra*/, OpaqueDataBuffer* x, const int64_t* xShape, const int64_t* /*xShapeDev*/, void** targets,
          const int64_t* zShape, const int64_t* tadShape, const int64_t* /*tadOffsets*/) noexcept {
  guarded_as("tear", [&] {
    const Tads tads = tads_like(bound_array(x, xShape, "x"), tadShape);
    std::vector<NDArray> arrays;
    for (void* target : list(targets, tads.count(), "the list of targets")) {
      arrays.push_back(borrowed_array(target, zShape, "a target"));
    }
    legacy::tear(tads, arrays);
  });
}

void shuffle(void** /*extra*/, void** x, void** xShape, void** xDev, void** /*xShapeDev*/, void** /*z*/,
             void** /*zShape*/, void** /*zDev*/, void** /*zShapeDev*/, int N, int* shuffleMap, void** tadShape,
             void** /*tadOffsets*/) noexcept {
  guarded_as("shuffle", [&] {
    const auto addresses = list(on_backend(x, xDev), N, "the list of arrays");
    const auto shape_infos = list(xShape, N, "the list of shapes");
    const auto tad_infos = list(tadShape, N, "the list of TAD shapes");
    std::vector<Tads> arrays;
    arrays.reserve(N);
    for (int i = 0; i < N; ++i) {
      arrays.push_back(rows_like(borrowed_array(addresses[i], static_cast<const int64_t*>(shape_infos[i]), "an array"),
                                 static_cast<const int64_t*>(tad_infos[i])));
    }
    if (arrays.empty()) return;
    legacy::shuffle(arrays, dense_array(shuffleMap, DType::Int32, {arrays[0].count()}, "the map").to_vector<int32_t>());
  });
}

void scatterUpdate(void** /*extra*/, int opCode, int numOfSubArrs, void* x, const int64_t* xShape,
                   const int64_t* xOffsets, void* xDev, const int64_t* /*xShapeDev*/, const int64_t* /*xOffsetsDev*/,
                   void* y, const int64_t* yShape, const int64_t* yOffsets, void* yDev, const int64_t* /*yShapeDev*/,
                   const int64_t* /*yOffsetsDev*/, void* idx, const int64_t* idxShape, void* idxDev,
                   const int64_t* /*idxShapeDev*/) noexcept {
  guarded_as("scatterUpdate", [&] {
    const auto update_offsets = list(yOffsets, numOfSubArrs, "the list of y's offsets");
    const NDArray indices = borrowed_array(on_backend(idx, idxDev), idxShape, "the indices");
    require(is_integer(indices.dtype()) && indices.size() >= numOfSubArrs, "needs {} integer indices, but got {}",
            numOfSubArrs, indices);
    require(xOffsets != nullptr, "the list of x's offsets is null");
    std::vector<int64_t> targets = indices.flatten().slice(0, 0, numOfSubArrs).to_vector<int64_t>();
    for (int64_t& target : targets) {
      // No argument says how many TADs x has, so the upper bound is the caller's to check.
      require(target >= 0, "index {} is negative", target);
      target = xOffsets[target];
    }
    legacy::scatter_update(opCode, {borrowed_array(on_backend(x, xDev), xShape, "x"), targets},
                           {borrowed_array(on_backend(y, yDev), yShape, "y"), update_offsets});
  });
}

void average(void** /*extra*/, void** x, const int64_t* xShape, void** xDev, const int64_t* /*xShapeDev*/, void* z,
             const int64_t* zShape, void* zDev, const int64_t* /*zShapeDev*/, int n, int64_t length,
             bool /*propagate*/) noexcept {
  guarded_as("average", [&] {
    const DType dtype = dtype_in(xShape, "x");
    std::optional<NDArray> output;
    if (void* data = on_backend(z, zDev)) output = output_beside(data, zShape, dtype, length);
    legacy::average(dense_inputs(on_backend(x, xDev), n, dtype, length), output ? &*output : nullptr);
  });
}

void accumulate(void** /*extra*/, void** x, const int64_t* xShape, void** xDev, const int64_t* /*xShapeDev*/, void* z,
                const int64_t* zShape, void* zDev, const int64_t* /*zShapeDev*/, int n, int64_t length) noexcept {
  guarded_as("accumulate", [&] {
    const DType dtype = dtype_in(xShape, "x");
    legacy::accumulate(dense_inputs(on_backend(x, xDev), n, dtype, length),
                       output_beside(on_backend(z, zDev), zShape, dtype, length));
  });
}

void convertTypes(void** /*extra*/, int srcType, void* x, int64_t N, int dstType, void* z) noexcept {
  guarded_as("convertTypes", [&] {
    if (dstType == kThresholdCode) return legacy::encode_threshold(converted_array(x, srcType, N, "x"), z);
    const NDArray target = converted_array(z, dstType, N, "z");
    if (srcType == kThresholdCode) return legacy::decode_threshold(x, target);
    target.assign(converted_array(x, srcType, N, "x"));
  });
}

int estimateThreshold(void** /*extra*/, void* x, const int64_t* xShape, int N, float threshold) noexcept {
  return guarded_as("estimateThreshold", [&] {
    return static_cast<int>(legacy::count_reaching(dense_array(x, dtype_in(xShape, "x"), {N}, "x"), threshold));
  });
}

void inspectArray(void** /*extra*/, void* buffer, int64_t* shapeInfo, void* specialBuffer, int64_t* /*specialShape*/,
                  void* debugInfo) noexcept {
  guarded_as("inspectArray", [&] {
    auto& statistics = handle<legacy::Statistics>(debugInfo, "debugInfo");
    statistics = legacy::inspect(borrowed_array(on_backend(buffer, specialBuffer), shapeInfo, "the array"));
  });
}

void sort(void** /*extra*/, void* x, const int64_t* xShape, void* xDev, const int64_t* /*xShapeDev*/,
          bool descending) noexcept {
  guarded_as("sort",
             [&] { legacy::sort_whole(borrowed_array(on_backend(x, xDev), xShape, "x"), direction(descending)); });
}

void sortTad(void** /*extra*/, void* x, const int64_t* xShape, void* xDev, const int64_t* /*xShapeDev*/, int* dims,
             int nDims, const int64_t* /*tadShape*/, const int64_t* /*tadOffsets*/, bool descending) noexcept {
  guarded_as("sortTad", [&] {
    legacy::sort_tads(tads_along(on_backend(x, xDev), xShape, "x", dims, nDims), direction(descending));
  });
}

void sortByKey(void** /*extra*/, void* x, const int64_t* xShape, void* xDev, const int64_t* /*xShapeDev*/, void* y,
               const int64_t* yShape, void* yDev, const int64_t* /*yShapeDev*/, bool descending) noexcept {
  sort_by_key("sortByKey", on_backend(x, xDev), xShape, on_backend(y, yDev), yShape, nullptr, 0, descending);
}

void sortByValue(void** /*extra*/, void* x, const int64_t* xShape, void* xDev, const int64_t* /*xShapeDev*/, void* y,
                 const int64_t* yShape, void* yDev, const int64_t* /*yShapeDev*/, bool descending) noexcept {
  sort_by_key("sortByValue", on_backend(y, yDev), yShape, on_backend(x, xDev), xShape, nullptr, 0, descending);
}

void sortTadByKey(void** /*extra*/, void* x, const int64_t* xShape, void* xDev, const int64_t* /*xShapeDev*/, void* y,
                  const int64_t* yShape, void* yDev, const int64_t* /*yShapeDev*/, int* dims, int nDims,
                  bool descending) noexcept {
  sort_by_key("sortTadByKey", on_backend(x, xDev), xShape, on_backend(y, yDev), yShape, dims, nDims, descending);
}

void sortTadByValue(void** /*extra*/, void* x, const int64_t* xShape, void* xDev, const int64_t* /*xShapeDev*/, void* y,
                    const int64_t* yShape, void* yDev, const int64_t* /*yShapeDev*/, int* dims, int nDims,
                    bool descending) noexcept {
  sort_by_key("sortTadByValue", on_backend(y, yDev), yShape, on_backend(x, xDev), xShape, dims, nDims, descending);
}

// In the next three, the shapeInfo describes the array that the coordinates point into.
void sortCooIndices(void** /*extra*/, int64_t* indices, void* x, int64_t length, const int64_t* xShape) noexcept {
  guarded_as("sortCooIndices", [&] {
    const View sparse = view_of(nullptr, xShape, "x");
    legacy::sort_coordinates(dense_array(indices, DType::Int64, {length, sparse.rank()}, "indices"),
                             dense_array(x, sparse.dtype(), {length}, "x"));
  });
}

void ravelMultiIndex(void** /*extra*/, int64_t* indices, int64_t* flatIndices, int64_t length, int64_t* shapeInfo,
                     int mode) noexcept {
  guarded_as("ravelMultiIndex", [&] {
    const View layout = view_of(nullptr, shapeInfo, "the array");
    legacy::ravel(dense_array(indices, DType::Int64, {length, layout.rank()}, "indices"), layout.shape(),
                  layout.order(), mode, dense_array(flatIndices, DType::Int64, {length}, "flatIndices"));
  });
}

void unravelIndex(void** /*extra*/, int64_t* indices, int64_t* flatIndices, int64_t length,
                  int64_t* shapeInfo) noexcept {
  guarded_as("unravelIndex", [&] {
    const View layout = view_of(nullptr, shapeInfo, "the array");
    legacy::unravel(dense_array(flatIndices, DType::Int64, {length}, "flatIndices"), layout.shape(), layout.order(),
                    dense_array(indices, DType::Int64, {length, layout.rank()}, "indices"));
  });
}
