#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "nd4j/export.h"

namespace nd4j {

// Every failure the library reports. what() reads "op: cause".
class ND4J_EXPORT Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause);
  Error(std::string_view op, std::string_view cause);

  // The message without the op's name.
  [[nodiscard]] std::string_view cause() const noexcept { return what() + cause_offset_; }

 private:
  size_t cause_offset_ = 0;
};

}  // namespace nd4j
