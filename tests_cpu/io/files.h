#pragma once

// Files for tests, built byte by byte from the formats' descriptions.

#include <filesystem>
#include <fstream>

#include "harness/values.h"
#include "project/commands.h"

namespace nd4j::test {

// Gives each test a folder of its own.
class FileTest : public testing::Test {
 protected:
  FileTest() {
    std::string pattern = std::filesystem::temp_directory_path() / "nd4j-test-XXXXXX";
    folder_ = mkdtemp(pattern.data());
  }
  ~FileTest() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::filesystem::path path(const std::string& name = "file") const { return folder_ / name; }
  [[nodiscard]] auto file_count() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

  [[nodiscard]] std::filesystem::path file_with(const std::string& bytes) const {
    std::ofstream(path(), std::ios::binary) << bytes;
    return path();
  }

  [[nodiscard]] std::string contents() const { return read_file(path()); }

 private:
  std::filesystem::path folder_;
};

inline std::string little_endian(uint64_t value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
  return text;
}

inline std::string npy_with(const std::string& dictionary, const std::string& data = "", char version = 1) {
  return "\x93NUMPY" + std::string{version, 0} + little_endian(dictionary.size(), version == 1 ? 2 : 4) + dictionary +
         data;
}

inline std::string npy(const std::string& descr, const std::string& order, const std::string& shape,
                       const std::string& data = "", char version = 1) {
  return npy_with("{'descr': " + descr + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n", data,
                  version);
}

// The int16 matrix [[0, 1, 2], [3, 4, 258]], by columns and big-endian.
inline const std::string kForeignNpy = npy("'>i2'", "True", "(2, 3)", {0, 0, 0, 3, 0, 1, 0, 4, 0, 2, 1, 2});
inline const Values kForeignValues = matrix({{0, 1, 2}, {3, 4, 258}}).as(DType::Int16);

}  // namespace nd4j::test
