#include "graph/format/arrays.h"

#include <bit>
#include <cstring>

#include "core/device_memory.h"
#include "core/dtypes.h"
#include "core/shape_info.h"
#include "nd4j/factories.h"

namespace nd4j::graph {
namespace {

static_assert(std::endian::native == std::endian::little);

// There are count + 1 offsets, and then the text. The offsets are little-endian whatever the file says, except in
// old files, where only their size shows that they are not.
std::vector<std::string> read_strings(std::span<const uint8_t> bytes, int64_t count) {
  // The oldest files begin with the count, where the others have the offset 0.
  const int64_t old_count = flatbuffers::EndianSwap(count);
  if (bytes.size() >= 8 && std::memcmp(bytes.data(), &old_count, 8) == 0) bytes = bytes.subspan(8);
  require(count < std::ssize(bytes) / 8, "{} bytes cannot hold {} strings", bytes.size(), count);
  std::vector<int64_t> offsets(count + 1);
  std::memcpy(offsets.data(), bytes.data(), offsets.size() * 8);
  const std::span<const uint8_t> text = bytes.subspan(offsets.size() * 8);
  if (offsets.back() < 0 || offsets.back() > std::ssize(text))
    std::ranges::transform(offsets, offsets.begin(), flatbuffers::EndianSwap<int64_t>);
  require(offsets[0] >= 0 && std::ranges::is_sorted(offsets) && offsets.back() <= std::ssize(text),
          "the offsets of its strings are damaged");
  std::vector<std::string> values;
  values.reserve(count);
  for (int64_t i = 0; i < count; ++i) values.emplace_back(text.data() + offsets[i], text.data() + offsets[i + 1]);
  return values;
}

template <class Word>
void swap_bytes(std::span<uint8_t> bytes) {
  for (size_t at = 0; at < bytes.size(); at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &bytes[at], sizeof word);
    word = flatbuffers::EndianSwap(word);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

// In the host's form.
void decode(std::span<uint8_t> bytes, DType dtype, bool is_big_endian) {
  if (is_big_endian && size_of(dtype) == 2) swap_bytes<uint16_t>(bytes);
  if (is_big_endian && size_of(dtype) == 4) swap_bytes<uint32_t>(bytes);
  if (is_big_endian && size_of(dtype) == 8) swap_bytes<uint64_t>(bytes);
  if (dtype == DType::Bool) std::ranges::transform(bytes, bytes.begin(), [](uint8_t flag) { return flag != 0; });
}

}  // namespace

void fill_arrays(std::vector<PendingNumbers> pending, const Progress& progress) {
  constexpr size_t kChunk = 256 << 10;
  std::ranges::sort(pending, {}, &PendingNumbers::bytes);
  std::vector<uint8_t> chunk;
  for (size_t i = 0; i < pending.size(); ++i) {
    const auto& [bytes, is_big_endian, flat] = pending[i];
    for (size_t at = 0; at < flat.bytes(); at += kChunk) {
      const uint8_t* end = bytes + std::min(at + kChunk, flat.bytes());
      chunk.assign(bytes + at, end);
      decode(chunk, flat.dtype(), is_big_endian);
      device::upload(static_cast<char*>(flat.data()) + at, chunk.data(), chunk.size());
      // Arrays may share their bytes.
      if (progress) progress(i + 1 < pending.size() ? std::min(end, pending[i + 1].bytes) : end);
    }
  }
}

NDArray read_array(const flat::Array& stored, std::vector<PendingNumbers>& pending) {
  std::vector<int64_t> info(stored.shape_info() != nullptr ? stored.shape_info()->size() : 0);
  if (!info.empty()) std::memcpy(info.data(), stored.shape_info()->Data(), info.size() * sizeof(int64_t));
  require(!info.empty() && info[0] >= 0 && info[0] <= kMaxRank && std::ssize(info) >= shape_info_length(info[0]),
          "its shape is damaged");
  const DType dtype = dtype_from_code(stored.dtype());
  Dims shape(std::span<const int64_t>(info).subspan(1, info[0]));
  const std::span<const uint8_t> bytes = stored.bytes() != nullptr
                                             ? std::span(stored.bytes()->data(), stored.bytes()->size())
                                             : std::span<const uint8_t>();
  // Java's own empty arrays have no extents.
  if (shape.empty() && bytes.empty()) shape = {0};
  const int64_t count = element_count(shape);
  if (count == 0) return dtype == DType::Utf8 ? strings({}, shape) : empty(shape, dtype);
  require(dtype == DType::Utf8 || static_cast<size_t>(count) <= bytes.size() / size_of(dtype),
          "{} bytes cannot hold {} of {}", bytes.size(), count, dtype);
  const NDArray flat = dtype == DType::Utf8 ? strings(read_strings(bytes, count)) : empty({count}, dtype);
  if (dtype != DType::Utf8) pending.push_back({bytes.data(), stored.big_endian(), flat});
  return flat.restrided(shape, dense_strides(shape, info[shape_info_length(info[0]) - 1] == 'f' ? Order::F : Order::C));
}

flatbuffers::Offset<flat::Array> write_array(flatbuffers::FlatBufferBuilder& builder, const NDArray& array) {
  std::vector<uint8_t> bytes;
  if (array.dtype() == DType::Utf8) {
    std::vector<int64_t> offsets{0};
    std::string text;
    for (const std::string& value : array.to_strings()) offsets.push_back(std::ssize(text += value));
    bytes.resize(offsets.size() * 8);
    std::memcpy(bytes.data(), offsets.data(), bytes.size());
    bytes.insert(bytes.end(), text.begin(), text.end());
  } else {
    bytes.resize(array.bytes());
    array.copy_to_host(bytes.data(), array.dtype());
  }
  require(builder.GetSize() + bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE - (1 << 20),
          "the results pass FlatBuffers' limit of 2 GiB");
  const ShapeInfo info = make_shape_info({array.shape(), array.dtype()});
  const auto stored_info = builder.CreateVector(info.data(), info.size());
  return flat::CreateArray(builder, stored_info, builder.CreateVector(bytes), static_cast<int8_t>(array.dtype()));
}

std::vector<std::byte> write_result(const Model& model, const NamedArrays& results) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<flat::Variable>> variables;
  for (const auto& [name, array] : results) {
    const auto [id, index] = model.values[model.find(name)].id;
    const auto stored_id = flat::CreateIntPair(builder, id, index);
    const auto stored_array = write_array(builder, array);
    variables.push_back(flat::CreateVariableDirect(builder, stored_id, name.c_str(), static_cast<int8_t>(array.dtype()),
                                                   nullptr, stored_array));
  }
  builder.Finish(flat::CreateResultDirect(builder, model.id, &variables));
  const auto* bytes = reinterpret_cast<const std::byte*>(builder.GetBufferPointer());
  return {bytes, bytes + builder.GetSize()};
}

}  // namespace nd4j::graph
