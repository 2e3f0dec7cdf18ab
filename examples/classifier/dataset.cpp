#include "dataset.h"

#include <zlib.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "nd4j/nd4j.h"

using namespace nd4j;
using Path = std::filesystem::path;

namespace {

// Downloads spell the names in several ways: t10k-images-idx3-ubyte.gz, t10k-images.idx3-ubyte, emnist-test-images...
Path find_file(const Path& folder, std::initializer_list<std::string> prefixes, const std::string& kind) {
  std::vector<Path> found;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const auto fits = [&](const std::string& prefix) { return name.find(prefix + kind) != std::string::npos; };
    if (entry.is_regular_file() && !name.starts_with('.') && std::ranges::any_of(prefixes, fits))
      found.push_back(entry.path());
  }
  if (found.empty()) throw std::runtime_error(folder.string() + " has no file named " + *prefixes.begin() + kind + "*");
  return std::ranges::min(found);
}

// An IDX file of bytes: 0, 0, 8, the rank, big-endian extents, then the elements.
NDArray read_idx(const Path& path, int rank) try {
  const auto fail = [](const std::string& cause) { throw std::runtime_error(cause); };
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) fail("cannot be opened");
  // Grows with what the file really has, whatever its header claims.
  const auto read = [&](size_t count) {
    std::vector<uint8_t> bytes;
    while (bytes.size() < count) {
      const size_t step = std::min<size_t>(count - bytes.size(), 1 << 24);
      bytes.resize(bytes.size() + step);
      if (gzfread(&bytes[bytes.size() - step], 1, step, file.get()) != step) fail("is truncated or damaged");
    }
    return bytes;
  };

  if (read(4) != std::vector<uint8_t>{0, 0, 8, static_cast<uint8_t>(rank)})
    fail("is not an IDX file of bytes with rank " + std::to_string(rank));
  Dims shape(rank);
  for (int64_t& extent : shape) {
    for (const uint8_t byte : read(4)) extent = extent << 8 | byte;
  }
  if (element_count(shape) == 0) fail("has no examples");
  NDArray elements = array(read(element_count(shape)), shape);
  // zlib compares the checksum only on reaching the end.
  const bool has_more = gzgetc(file.get()) >= 0;
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status != Z_OK) fail("is truncated or damaged");
  if (has_more) fail("is longer than its header says");
  return elements;
} catch (const std::runtime_error& error) {
  throw std::runtime_error(path.string() + ": " + error.what());
}

Examples read_examples(const Path& folder, std::initializer_list<std::string> prefixes) {
  const Path labels_file = find_file(folder, prefixes, "-labels");
  const NDArray images = read_idx(find_file(folder, prefixes, "-images"), 3);
  const NDArray labels = read_idx(labels_file, 1);
  if (labels.size() != images.shape(0)) {
    throw std::runtime_error(labels_file.string() + " has " + std::to_string(labels.size()) + " labels for " +
                             std::to_string(images.shape(0)) + " images");
  }
  return {images.reshape({labels.size(), -1}), labels};
}

}  // namespace

Dataset read_dataset(const Path& folder) {
  if (!is_directory(folder)) throw std::runtime_error(folder.string() + " is not a folder");
  Dataset dataset{read_examples(folder, {"train"}), read_examples(folder, {"t10k", "test"})};
  if (dataset.training.pixels.shape(1) != dataset.test.pixels.shape(1))
    throw std::runtime_error("the training and test images differ in size");
  return dataset;
}

Dataset generate_dataset() {
  constexpr int64_t kClasses = 10;
  constexpr int64_t kPixels = 784;
  Random random(1);
  const NDArray pictures = random.uniform({kClasses, kPixels}, 104, 152);
  const auto examples = [&](int64_t each) {
    const NDArray pixels = cast(clip(pictures + random.normal({each, kClasses, kPixels}, 0, 80), 0, 255), DType::UInt8);
    return Examples{pixels.reshape({-1, kPixels}), cast(positions({each * kClasses}) % kClasses, DType::UInt8)};
  };
  return {examples(600), examples(100)};
}
