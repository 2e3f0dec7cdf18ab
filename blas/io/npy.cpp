#include "io/npy.h"

#include "io/files.h"
#include "nd4j/factories.h"
#include "nd4j/io.h"

namespace nd4j {
namespace io {
namespace {

// Stays in the cache between the two copies that each piece takes.
constexpr size_t kPieceBytes = size_t{256} << 10;

NDArray byte_range(const View& dense, size_t start, size_t count) {
  return View(static_cast<char*>(dense.data()) + start, DType::UInt8, {static_cast<int64_t>(count)}, {1});
}

// Calls `use(start, piece, count)` with host memory for each piece of `total` bytes.
template <class Use>
void in_pieces(size_t total, const Use& use) {
  std::vector<char> piece(std::min(total, kPieceBytes));
  for (size_t start = 0; start < total; start += piece.size())
    use(start, piece.data(), std::min(piece.size(), total - start));
}

}  // namespace

void read_npy_elements(Source& source, const NpyHeader& header, char* destination, size_t bytes) {
  source.read(destination, bytes, "the data");
  if (header.shape.dtype == DType::Bool) {
    for (char& flag : std::span(destination, bytes)) flag = static_cast<char>(flag != 0);
  }
  if (!header.is_byte_swapped) return;
  const size_t width = size_of(header.shape.dtype);
  for (size_t at = 0; at < bytes; at += width) std::reverse(destination + at, destination + at + width);
}

NDArray decode_npy(Source& source) {
  const NpyHeader header = read_npy_header(source);
  NDArray array = empty(header.shape.dims, header.shape.dtype, header.shape.order);
  in_pieces(header.data_bytes, [&](size_t start, char* piece, size_t count) {
    read_npy_elements(source, header, piece, count);
    byte_range(array, start, count).copy_from_host(piece, DType::UInt8);
  });
  return array;
}

Source encode_npy(const NDArray& array) {
  std::string header = format_npy_header({array.shape(), array.dtype(), array.order()});
  require(array.data() != nullptr || array.size() == 0, "{} has a shape but no memory", array);
  const size_t size = header.size() + array.bytes();
  return {size, [header = std::move(header), dense = array.contiguous(array.order()), position = size_t{0}](
                    char* destination, size_t bytes) mutable {
            const size_t of_header = position < header.size() ? header.copy(destination, bytes, position) : 0;
            if (of_header < bytes) {
              byte_range(dense, position + of_header - header.size(), bytes - of_header)
                  .copy_to_host(destination + of_header, DType::UInt8);
            }
            position += bytes;
          }};
}

}  // namespace io

NDArray load_npy(const std::filesystem::path& path) {
  return io::concerning("load_npy", path.native(), [&] {
    io::Source source = io::open_file(path);
    return io::decode_npy(source);
  });
}

void save_npy(const std::filesystem::path& path, const NDArray& array) {
  io::concerning("save_npy", path.native(), [&] {
    io::Source source = io::encode_npy(array);
    io::Replacement file(path);
    io::in_pieces(source.remaining(), [&](size_t /*start*/, char* piece, size_t count) {
      source.read(piece, count, "the data");
      file.append(piece, count);
    });
    file.commit();
  });
}

}  // namespace nd4j
