#include "text.h"

#include <fmt/format.h>
#include <unistd.h>

#include <bit>
#include <fstream>

#include "nd4j/error.h"

namespace nd4j::tool {
namespace {

// The bytes of the character that starts the text, or 0 if it is a control character or is malformed.
size_t character_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = std::countl_one(lead);
  if (length == 0) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0xFF >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr uint32_t kLeast[] = {0, 0, 0xA0, 0x800, 0x10000};
  return code >= kLeast[length] && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11 ? length : 0;
}

std::string quoted(std::string_view text, std::string_view ampersand) {
  std::string result = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter == '&' ? ampersand : std::string_view(&letter, 1);
  }
  return result + '"';
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = character_length(text);
    result +=
        length > 0 ? std::string(text.substr(0, length)) : fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string json_string(std::string_view text) { return quoted(text, "&"); }
std::string dot_string(std::string_view text) { return quoted(text, "&amp;"); }

void write_text(const std::filesystem::path& path, std::string_view text) {
  const std::filesystem::path draft = fmt::format("{}.{}.part", path.string(), getpid());
  std::error_code failure;
  if ((std::ofstream(draft) << text).flush()) {
    std::filesystem::rename(draft, path, failure);
  } else {
    failure.assign(errno, std::generic_category());
  }
  if (!failure) return;
  const std::string cause = failure.message();
  std::filesystem::remove(draft, failure);
  throw Error(fmt::format("cannot write '{}': {}", path.string(), cause));
}

}  // namespace nd4j::tool
