#include <fmt/format.h>

#include "core/require.h"

namespace nd4j {

Error::Error(const std::string& cause) : std::runtime_error(cause) {}

Error::Error(std::string_view op, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", op, cause)), cause_offset_(op.size() + 2) {}

void throw_formatted(fmt::string_view format, fmt::format_args arguments) {
  throw Error(fmt::vformat(format, arguments));
}

}  // namespace nd4j
