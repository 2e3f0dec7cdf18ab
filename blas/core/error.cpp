#include <fmt/format.h>

#include "core/require.h"

namespace nd4j {
namespace {

// Messages quote names from files. A NUL in one would cut off the cause, and other controls could drive a terminal.
std::string without_controls(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    if (const auto code = static_cast<uint8_t>(letter); code < ' ' || code == 0x7F) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += letter;
    }
  }
  return shown;
}

}  // namespace

Error::Error(const std::string& cause) : std::runtime_error(without_controls(cause)) {}

Error::Error(std::string_view op, std::string_view cause)
    : std::runtime_error(without_controls(fmt::format("{}: {}", op, cause))),
      cause_offset_(without_controls(op).size() + 2) {}

void throw_formatted(fmt::string_view format, fmt::format_args arguments) {
  throw Error(fmt::vformat(format, arguments));
}

}  // namespace nd4j
