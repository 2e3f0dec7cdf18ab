// Interned shapeInfos, TAD packs and constants. ND4J deletes such a handle at once and keeps its pointers for ever, so
// the interned entry is its own handle, and deleting it does nothing.

#include <map>
#include <mutex>
#include <shared_mutex>

#include "abi/constants.h"
#include "abi/guard.h"
#include "core/device_memory.h"
#include "nd4j/factories.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

using Words = std::vector<int64_t>;

// Host words, with a copy in device memory once somebody asks for one.
class Constant {
 public:
  explicit Constant(Words words, int64_t length = 0) : words_(std::move(words)), length_(length) {}

  [[nodiscard]] int64_t* host() { return words_.data(); }
  [[nodiscard]] int64_t length() const { return length_; }
  [[nodiscard]] int64_t* on_device() {
    if (device::is_host()) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (copy_.size() == 0) {
      const Workspace::Scope outside(nullptr);
      copy_ = array(words_);
      device::synchronize();
    }
    return copy_.data<int64_t>();
  }

 private:
  Words words_;
  int64_t length_;
  std::mutex mutex_;
  NDArray copy_;
};

struct KeyOrder {
  using is_transparent = void;
  bool operator()(std::span<const int64_t> a, std::span<const int64_t> b) const {
    return std::ranges::lexicographical_compare(a, b);
  }
};

// The entry for `key`, made the first time. Each call site has a table of its own, which is never destroyed.
template <class Entry, class Make>
Entry* intern(std::span<const int64_t> key, const Make& make) {
  static auto& entries = *new std::map<Words, std::unique_ptr<Entry>, KeyOrder>;
  static auto& mutex = *new std::shared_mutex;
  {
    const std::shared_lock lock(mutex);
    if (const auto found = entries.find(key); found != entries.end()) return found->second.get();
  }
  const std::scoped_lock lock(mutex);
  return entries.emplace(Words(key.begin(), key.end()), make()).first->second.get();
}

Constant* intern_shape_info(std::span<const int64_t> words) {
  return intern<Constant>(words, [&] { return std::make_unique<Constant>(Words(words.begin(), words.end())); });
}

// ND4J asks for a pack with every reduction and broadcast, but seldom for its offsets, which can be many.
class TadPack {
 public:
  TadPack(View layout, AxisSet axes, Constant* tad_info)
      : shape_info(tad_info), count(layout.tad_count(axes)), layout_(std::move(layout)), axes_(axes) {}

  Constant& offsets() {
    const std::scoped_lock lock(mutex_);
    if (!offsets_) {
      Words words(std::max<int64_t>(count, 1));
      for (int64_t i = 0; i < count; ++i) words[i] = layout_.tad_offset(axes_, i);
      offsets_.emplace(std::move(words));
    }
    return *offsets_;
  }

  Constant* const shape_info;
  const int64_t count;

 private:
  View layout_;
  AxisSet axes_;
  std::mutex mutex_;
  std::optional<Constant> offsets_;
};

template <class T>
OpaqueConstantDataBuffer* intern_values(int code, const T* values, int length) {
  if (device::is_host()) return nullptr;
  const DType dtype = dtype_from_code(code);
  const std::span<const T> given = list(values, length, "data");
  Words words(given.size() * size_of(dtype) / sizeof(int64_t) + 2);
  for (size_t i = 0; i < given.size(); ++i)
    Scalar(given[i]).store(reinterpret_cast<char*>(words.data()) + i * size_of(dtype), dtype);
  words.back() = length;
  return reinterpret_cast<OpaqueConstantDataBuffer*>(
      intern<Constant>(words, [&] { return std::make_unique<Constant>(words, length); }));
}

Constant& constant(void* pointer) { return handle<Constant>(pointer, "constant"); }
TadPack& tad_pack(void* pointer) { return handle<TadPack>(pointer, "pack"); }

}  // namespace

const int64_t* abi::interned_shape_info(const ShapeInfo& info) { return intern_shape_info(info)->host(); }

OpaqueConstantShapeBuffer* shapeBufferEx(int rank, int64_t* shape, int64_t* strides, int dtype, char order, int64_t ews,
                                         int64_t extra) noexcept {
  return guarded([&] {
    require(rank >= 0 && rank <= kMaxRank, "shapeBuffer: rank {} is not from 0 to {}", rank, kMaxRank);
    const ShapeInfo info = make_shape_info(list(shape, rank, "shape"), list(strides, rank, "strides"),
                                           dtype_from_code(dtype), order == 'f' ? Order::F : Order::C, ews, extra);
    return reinterpret_cast<OpaqueConstantShapeBuffer*>(intern_shape_info(info));
  });
}

OpaqueConstantShapeBuffer* shapeBuffer(int rank, int64_t* shape, int64_t* strides, int dtype, char order, int64_t ews,
                                       bool empty) noexcept {
  return shapeBufferEx(rank, shape, strides, dtype, order, ews, empty ? kEmptyFlag : 0);
}

void* getConstantShapeBufferPrimary(OpaqueConstantShapeBuffer* h) noexcept {
  return guarded([&] { return constant(h).host(); });
}

void* getConstantShapeBufferSpecial(OpaqueConstantShapeBuffer* h) noexcept {
  return guarded([&] { return constant(h).on_device(); });
}

void deleteConstantShapeBuffer(OpaqueConstantShapeBuffer* /*h*/) noexcept {}

OpaqueConstantDataBuffer* constantBufferLong(int dtype, const int64_t* data, int length) noexcept {
  return guarded([&] { return intern_values(dtype, data, length); });
}

OpaqueConstantDataBuffer* constantBufferDouble(int dtype, double* data, int length) noexcept {
  return guarded([&] { return intern_values(dtype, data, length); });
}

void* getConstantDataBufferPrimary(OpaqueConstantDataBuffer* h) noexcept {
  return guarded([&] { return constant(h).host(); });
}

void* getConstantDataBufferSpecial(OpaqueConstantDataBuffer* h) noexcept {
  return guarded([&] { return constant(h).on_device(); });
}

int64_t getConstantDataBufferLength(OpaqueConstantDataBuffer* h) noexcept {
  return guarded([&] { return constant(h).length(); });
}

void deleteConstantDataBuffer(OpaqueConstantDataBuffer* /*h*/) noexcept {}

OpaqueTadPack* tadOnlyShapeInfo(const int64_t* xShape, int* dims, int nDims) noexcept {
  return guarded([&] {
    const View layout = view_of(nullptr, xShape, "x");
    const std::span<const int> given = list(dims, nDims, "dims");
    const AxisSet axes = resolve_axes(Dims(given.begin(), given.end()), xShape[0]);
    ShapeInfo key(xShape, xShape + shape_info_length(xShape[0]));
    key.push_back(axes);
    return reinterpret_cast<OpaqueTadPack*>(intern<TadPack>(key, [&] {
      return std::make_unique<TadPack>(layout, axes == all_axes(xShape[0]) ? all_axes(layout.rank()) : axes,
                                       intern_shape_info(tad_shape_info(xShape, axes)));
    }));
  });
}

const int64_t* getPrimaryShapeInfo(OpaqueTadPack* pack) noexcept {
  return guarded([&] { return tad_pack(pack).shape_info->host(); });
}

const int64_t* getSpecialShapeInfo(OpaqueTadPack* pack) noexcept {
  return guarded([&] { return tad_pack(pack).shape_info->on_device(); });
}

const int64_t* getPrimaryOffsets(OpaqueTadPack* pack) noexcept {
  return guarded([&] { return tad_pack(pack).offsets().host(); });
}

const int64_t* getSpecialOffsets(OpaqueTadPack* pack) noexcept {
  return guarded([&] { return tad_pack(pack).offsets().on_device(); });
}

int64_t getNumberOfTads(OpaqueTadPack* pack) noexcept {
  return guarded([&] { return tad_pack(pack).count; });
}

int getShapeInfoLength(OpaqueTadPack* pack) noexcept {
  return guarded([&] { return shape_info_length(tad_pack(pack).shape_info->host()[0]); });
}

void deleteTadPack(OpaqueTadPack* /*h*/) noexcept {}
