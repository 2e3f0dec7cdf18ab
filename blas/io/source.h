#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "core/require.h"

namespace nd4j::io {

// A known number of bytes, read in order: a file, a member of an archive, or memory.
class Source {
 public:
  // Fills the host memory it is given, or throws.
  using Reader = std::function<void(char*, size_t)>;

  Source(uint64_t size, Reader reader) : remaining_(size), reader_(std::move(reader)) {}

  [[nodiscard]] uint64_t remaining() const { return remaining_; }

  // Call this before allocating for a size that the input itself claims.
  void expect(uint64_t bytes, std::string_view what) const {
    require(bytes <= remaining_, "truncated: {} takes {} bytes, but only {} are left", what, bytes, remaining_);
  }

  void read(char* destination, size_t bytes, std::string_view what) {
    expect(bytes, what);
    remaining_ -= bytes;
    if (bytes > 0) reader_(destination, bytes);
  }

 private:
  uint64_t remaining_;
  Reader reader_;
};

}  // namespace nd4j::io
