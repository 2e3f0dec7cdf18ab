#pragma once

// Reading and replacing files.

#include <filesystem>

#include "io/source.h"

namespace nd4j::io {

// Runs `body`, and puts `subject` after the function's name in any Error it throws.
template <class Body>
decltype(auto) concerning(std::string_view function, std::string_view subject, Body&& body) {
  try {
    return body();
  } catch (const Error& error) {
    throw Error(function, "'" + std::string(subject) + "': " + std::string(error.cause()));
  }
}

// These throw unless the path leads to a regular file.
uint64_t size_of_file(const std::filesystem::path& path);
Source open_file(const std::filesystem::path& path);

// A new file beside `target`, which takes the target's place and permissions on commit, and is otherwise removed.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& target);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  // Write either through append or to this path.
  [[nodiscard]] const std::filesystem::path& path() const { return draft_; }
  void append(const char* bytes, size_t count) const;
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

}  // namespace nd4j::io
