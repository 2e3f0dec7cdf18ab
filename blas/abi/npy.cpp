// The entry points for NumPy files. An "image" is a whole .npy file in host memory.

#include "io/npy.h"

#include <cstring>

#include "abi/constants.h"
#include "abi/guard.h"
#include "abi/storage.h"
#include "core/host_allocator.h"
#include "io/files.h"
#include "nd4j/io.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

using Image = std::unique_ptr<char, decltype(&host::release)>;

Image allocate_image(size_t bytes) { return {static_cast<char*>(host::allocate(bytes)), host::release}; }

Image image_of(const NDArray& array) {
  io::Source source = io::encode_npy(array);
  Image image = allocate_image(source.remaining());
  source.read(image.get(), source.remaining(), "the array");
  return image;
}

// Callers copy the elements as they lie, so the image gets the host's byte order.
Image image_of_file(const char* path) {
  io::Source source = io::open_file(path);
  const io::NpyHeader header = io::read_npy_header(source);
  const std::string text = io::format_npy_header(header.shape);
  Image image = allocate_image(text.size() + header.data_bytes);
  io::read_npy_elements(source, header, std::ranges::copy(text, image.get()).out, header.data_bytes);
  return image;
}

struct ParsedArray {
  io::NpyHeader header;
  char* elements;
  std::shared_ptr<char> owner;  // Null if the image is the caller's.
};

ParsedArray parse(void* image, std::shared_ptr<char> owner = nullptr) {
  char* const start = &handle<char>(image, "the .npy image");
  io::Source source(UINT64_MAX, [next = start](char* destination, size_t bytes) mutable {
    std::memcpy(destination, next, bytes);
    next += bytes;
  });
  const io::NpyHeader header = io::read_npy_header(source);
  require(!header.is_byte_swapped, "the .npy image is not in the host's byte order; load it from a file to convert it");
  return {header, start + header.length, std::move(owner)};
}

ParsedArray& parsed(void* array) { return handle<ParsedArray>(array, "the parsed array"); }

using ParsedArchive = std::vector<std::pair<std::string, ParsedArray>>;

const ParsedArchive::value_type& member_at(void* map, int index) {
  const ParsedArchive& members = handle<ParsedArchive>(map, "the map");
  require(index >= 0 && index < std::ssize(members), "index {} is out of range for {} arrays", index, members.size());
  return members[index];
}

View described(void* data, void* shape_info, int64_t word_size) {
  View view = view_of(data, static_cast<const int64_t*>(shape_info), "the array");
  require(word_size == static_cast<int64_t>(size_of(view.dtype())), "{} does not have elements of {} bytes", view,
          word_size);
  return view;
}

}  // namespace

void* numpyHeaderForNd4j(void* /*data*/, void* shapeBuffer, int64_t wordSize, int64_t* headerSize) noexcept {
  return guarded([&]() -> void* {
    // Java never frees the result.
    thread_local std::string header;
    const View view = described(nullptr, shapeBuffer, wordSize);
    // The caller appends the buffer as it lies, so the header must say how it lies.
    require(view.is_dense(view.order()), "{} with strides {} is not dense; copy it first", view, view.strides());
    header = io::format_npy_header({view.shape(), view.dtype(), view.order()});
    handle<int64_t>(headerSize, "headerSize") = std::ssize(header) + 1;
    return header.data();
  });
}

void* numpyFromNd4j(void* data, void* shapeBuffer, int64_t wordSize) noexcept {
  return guarded([&]() -> void* {
    const View view = described(data, shapeBuffer, wordSize);
    require(view.dtype() != DType::Utf8, "NumPy has no dtype for utf8");
    require(data != nullptr || view.size() == 0, "the address of {} is null", view);
    return image_of(uploaded(view)).release();
  });
}

void* numpyFromFile(const char* path) noexcept {
  return guarded([&]() -> void* {
    require(path != nullptr, "the path is null");
    return io::concerning("numpyFromFile", path, [&] { return image_of_file(path).release(); });
  });
}

void releaseNumpy(void* npyArray) noexcept { host::release(npyArray); }

void* shapeBufferForNumpy(void* npyArray) noexcept {
  return guarded([&]() -> void* {
    return const_cast<int64_t*>(interned_shape_info(make_shape_info(parse(npyArray).header.shape)));
  });
}

void* dataPointForNumpy(void* npyArray) noexcept {
  return guarded([&]() -> void* { return parse(npyArray).elements; });
}

int elementSizeForNpyArray(void* npyArray) noexcept {
  return guarded([&] { return static_cast<int>(size_of(parse(npyArray).header.shape.dtype)); });
}

int dataTypeFromNpyHeader(void* header) noexcept {
  return guarded([&] { return static_cast<int>(parse(header).header.shape.dtype); });
}

void* shapeBufferForNumpyHeader(void* npyArray) noexcept { return shapeBufferForNumpy(npyArray); }
void* dataPointForNumpyHeader(void* npyArray) noexcept { return dataPointForNumpy(npyArray); }
int elementSizeForNpyArrayHeader(void* npyArray) noexcept { return elementSizeForNpyArray(npyArray); }

int lengthForShapeBufferPointer(void* buffer) noexcept {
  return guarded([&] {
    const auto* info = static_cast<const int64_t*>(buffer);
    dtype_in(info, "the array");
    return shape_info_length(info[0]);
  });
}

void* loadNpyFromHeader(void* data) noexcept {
  return guarded([&]() -> void* { return std::make_unique<ParsedArray>(parse(data)).release(); });
}

void* getNpyArrayData(void* npArray) noexcept {
  return guarded([&]() -> void* { return parsed(npArray).elements; });
}

void* dataPointForNumpyStruct(void* npyArrayStruct) noexcept { return getNpyArrayData(npyArrayStruct); }

int getNpyArrayRank(void* npArray) noexcept {
  return guarded([&] { return static_cast<int>(parsed(npArray).header.shape.dims.size()); });
}

int64_t* getNpyArrayShape(void* npArray) noexcept {
  return guarded([&] { return parsed(npArray).header.shape.dims.data(); });
}

char getNpyArrayOrder(void* npArray) noexcept {
  return guarded([&] { return static_cast<char>(parsed(npArray).header.shape.order); });
}

int getNpyArrayElemSize(void* npArray) noexcept {
  return guarded([&] { return static_cast<int>(size_of(parsed(npArray).header.shape.dtype)); });
}

void deleteNPArrayStruct(void* npArray) noexcept { delete static_cast<ParsedArray*>(npArray); }

void* mapFromNpzFile(const char* path) noexcept {
  return guarded([&]() -> void* {
    require(path != nullptr, "the path is null");
    auto members = std::make_unique<ParsedArchive>();
    for (auto& [name, array] : load_npz(path)) {
      const std::shared_ptr<char> image = image_of(std::exchange(array, {}));
      members->emplace_back(name, parse(image.get(), image));
    }
    return members.release();
  });
}

int getNumNpyArraysInMap(void* map) noexcept {
  return guarded([&] { return static_cast<int>(handle<ParsedArchive>(map, "the map").size()); });
}

// The buffer comes without a size, so nothing is written to it.
const char* getNpyArrayNameFromMap(void* map, int index, char* /*nameBuffer*/) noexcept {
  return guarded([&] { return member_at(map, index).first.c_str(); });
}

void* getNpyArrayFromMap(void* map, int index) noexcept {
  return guarded([&]() -> void* { return std::make_unique<ParsedArray>(member_at(map, index).second).release(); });
}

void deleteNPArrayMap(void* map) noexcept { delete static_cast<ParsedArchive*>(map); }
