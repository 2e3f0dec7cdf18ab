#include "io/npy_header.h"

#include <bit>
#include <charconv>
#include <map>

namespace nd4j::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
// NumPy's own limit. The longest header of an array that we can hold is under 1,000 bytes.
constexpr size_t kLongestDictionary = 10000;
constexpr size_t kAlignment = 64;
constexpr char kHostOrder = std::endian::native == std::endian::little ? '<' : '>';

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool is_enclosed(std::string_view text, char open, char close) {
  return text.size() >= 2 && text.front() == open && text.back() == close;
}

std::string_view inside(std::string_view text) { return text.substr(1, text.size() - 2); }

std::string_view unquoted(std::string_view text) {
  return is_enclosed(text, '\'', '\'') || is_enclosed(text, '"', '"') ? inside(text) : text;
}

// Short, and safe to print, whatever the file held.
std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 100));
  std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return shown;
}

[[noreturn]] void malformed(std::string_view part, std::string_view text) {
  fail("the header has a malformed {}: {}", part, std::string_view(excerpt(text)));
}

// Splits Python literals at each separator outside brackets and quotes. One may follow the last item.
std::vector<std::string_view> items_of(std::string_view text, char separator) {
  std::vector<std::string_view> items;
  size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quote != 0) {
      if (letter == '\\') ++i;
      if (letter == quote) quote = 0;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
    } else if (letter == '(' || letter == '[' || letter == '{') {
      ++depth;
    } else if (letter == ')' || letter == ']' || letter == '}') {
      --depth;
    } else if (letter == separator && depth == 0) {
      items.push_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  if (const std::string_view last = trimmed(text.substr(start)); !last.empty()) items.push_back(last);
  return items;
}

// Such as "f4". Empty if NumPy has no such dtype.
std::string type_code(DType dtype) {
  if (dtype == DType::BFloat16 || dtype == DType::Utf8) return {};
  const char kind = is_float(dtype) ? 'f' : is_unsigned(dtype) ? 'u' : is_integer(dtype) ? 'i' : 'b';
  return kind + std::to_string(size_of(dtype));
}

std::string_view kind_of(std::string_view code) {
  constexpr std::pair<char, std::string_view> kKinds[] = {
      {'c', "complex"},   {'O', "Python objects"}, {'U', "Unicode strings"}, {'S', "byte strings"}, {'M', "datetime"},
      {'m', "timedelta"}, {'V', "raw bytes"},      {'[', "structured"},      {'f', "float"}};
  for (const auto& [letter, name] : kKinds) {
    if (code.starts_with(letter)) return name;
  }
  return "unknown";
}

void parse_dtype(std::string_view literal, NpyHeader& header) {
  std::string_view code = unquoted(literal);
  const bool is_foreign = code.starts_with(kHostOrder == '<' ? '>' : '<');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code == "?") code = "b1";
  const auto* dtype = std::ranges::find(kFixedWidthDTypes, code, type_code);
  if (code.empty() || dtype == std::end(kFixedWidthDTypes))
    fail("unsupported dtype {} ({})", std::string_view(excerpt(literal)), kind_of(code));
  header.shape.dtype = *dtype;
  header.is_byte_swapped = is_foreign && size_of(*dtype) > 1;
}

Dims parse_shape(std::string_view literal) {
  if (!is_enclosed(literal, '(', ')')) malformed("shape", literal);
  Dims shape;
  for (std::string_view item : items_of(inside(literal), ',')) {
    if (item.ends_with('L')) item.remove_suffix(1);  // Python 2 marked its long integers.
    const auto [end, error] = std::from_chars(item.begin(), item.end(), shape.emplace_back());
    if (error == std::errc::result_out_of_range) fail("the shape {} overflows", std::string_view(excerpt(literal)));
    if (error != std::errc() || end != item.end()) malformed("shape", literal);
  }
  return shape;
}

NpyHeader parse_dictionary(std::string_view text) {
  if (!is_enclosed(text, '{', '}')) malformed("dictionary", text);
  std::map<std::string_view, std::string_view> fields;
  for (const std::string_view item : items_of(inside(text), ',')) {
    const std::vector<std::string_view> pair = items_of(item, ':');
    if (pair.size() != 2) malformed("dictionary", text);
    fields[unquoted(pair[0])] = pair[1];
  }
  require(
      fields.size() == 3 && fields.contains("descr") && fields.contains("fortran_order") && fields.contains("shape"),
      "the header must have just the keys descr, fortran_order and shape, but is {}", std::string_view(excerpt(text)));

  NpyHeader header;
  parse_dtype(fields["descr"], header);
  const std::string_view order = fields["fortran_order"];
  if (order != "True" && order != "False") malformed("fortran_order", order);
  header.shape.order = order == "True" ? Order::F : Order::C;
  header.shape.dims = parse_shape(fields["shape"]);
  header.data_bytes = element_count(header.shape.dims) * size_of(header.shape.dtype);
  return header;
}

std::string read_text(Source& source, size_t bytes) {
  source.expect(bytes, "the header");
  std::string text(bytes, 0);
  source.read(text.data(), bytes, "the header");
  return text;
}

}  // namespace

NpyHeader read_npy_header(Source& source) {
  require(source.remaining() >= kMagic.size() && read_text(source, kMagic.size()) == kMagic,
          "not a .npy file: it does not start with NumPy's signature");
  const std::string version = read_text(source, 2);
  require(version[0] >= 1 && version[0] <= 3 && version[1] == 0, "unsupported .npy version {}.{}",
          +static_cast<uint8_t>(version[0]), +static_cast<uint8_t>(version[1]));
  const std::string length_bytes = read_text(source, version[0] == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t i = 0; i < length_bytes.size(); ++i) length |= size_t{static_cast<uint8_t>(length_bytes[i])} << (8 * i);
  require(length <= kLongestDictionary, "the header claims {} bytes, and the limit is {}", length, kLongestDictionary);

  NpyHeader header = parse_dictionary(trimmed(read_text(source, length)));
  header.length = kMagic.size() + version.size() + length_bytes.size() + length;
  source.expect(header.data_bytes, describe(header.shape.dtype) + " " + describe(header.shape.dims));
  return header;
}

std::string format_npy_header(const Shape& shape) {
  const std::string code = type_code(shape.dtype);
  require(!code.empty(), "NumPy has no dtype for {}", shape.dtype);
  std::string dictionary = "{'descr': '";
  dictionary += (size_of(shape.dtype) == 1 ? '|' : kHostOrder) + code + "', 'fortran_order': ";
  dictionary += shape.order == Order::F ? "True" : "False";
  dictionary +=
      ", 'shape': (" + std::string(inside(to_string(shape.dims))) + (shape.dims.size() == 1 ? ",), }" : "), }");

  const size_t unpadded = kMagic.size() + 4 + dictionary.size() + 1;
  dictionary.append(-unpadded % kAlignment, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size()),
                                       static_cast<char>(dictionary.size() >> 8)};
  return std::string(kMagic) + version_and_length + dictionary;
}

}  // namespace nd4j::io
