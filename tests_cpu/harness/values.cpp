#include "harness/values.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace nd4j::test {
namespace {

constexpr int64_t kGuardElements = 67;
constexpr uint8_t kPattern = 0xA5;

Scalar to_scalar(Number value, DType dtype) {
  if (!is_integer(dtype)) return static_cast<double>(value);
  return value < 0 ? Scalar(static_cast<int64_t>(value)) : Scalar(static_cast<uint64_t>(value));
}

Number to_number(const Scalar& value) {
  if (value.dtype() == DType::Float64) return value.as<double>();
  return value.dtype() == DType::UInt64 ? Number(value.as<uint64_t>()) : Number(value.as<int64_t>());
}

Dims strides_for(const Dims& shape, Layout layout) {
  if (layout == Layout::F) return dense_strides(shape, Order::F);
  Dims padded = shape;
  if (layout == Layout::Strided && !shape.empty()) padded.back() = 2 * shape.back() + 3;
  Dims strides = dense_strides(padded);
  if (layout == Layout::Strided && !shape.empty()) strides.back() = 2;
  if (layout == Layout::Reversed) std::ranges::transform(strides, strides.begin(), std::negate());
  return strides;
}

struct Precision {
  Number epsilon;
  Number least_normal;
};

Precision precision_of(DType dtype) {
  switch (dtype) {
    case DType::Float16: return {0x1p-10, 0x1p-14};
    case DType::BFloat16: return {0x1p-7, 0x1p-126};
    case DType::Float32: return {0x1p-23, 0x1p-126};
    case DType::Float64: return {0x1p-52, 0x1p-1022};
    default: return {0, 0};
  }
}

}  // namespace

Values single(Number value) { return {{}, {value}}; }
Values row(std::vector<Number> elements) { return {{static_cast<int64_t>(elements.size())}, std::move(elements)}; }

Values matrix(const std::vector<std::vector<Number>>& rows) {
  std::vector<Number> elements;
  for (const auto& line : rows) elements.insert(elements.end(), line.begin(), line.end());
  return tensor({static_cast<int64_t>(rows.size()), static_cast<int64_t>(rows.at(0).size())}, std::move(elements));
}

Values tensor(const Dims& shape, std::vector<Number> elements) {
  if (element_count(shape) != static_cast<int64_t>(elements.size())) throw std::logic_error("wrong element count");
  return {shape, std::move(elements)};
}

Values filled(const Dims& shape, Number value) { return {shape, std::vector<Number>(element_count(shape), value)}; }

Values generated(const Dims& shape, const std::function<Number(int64_t)>& element) {
  Values values = filled(shape, 0);
  for (size_t i = 0; i < values.elements.size(); ++i) values.elements[i] = element(static_cast<int64_t>(i));
  return values;
}

const char* name_of(Layout layout) {
  constexpr const char* kNames[] = {"c-order", "f-order", "strided", "reversed"};
  return kNames[static_cast<int>(layout)];
}

std::vector<int64_t> offsets_of(const Dims& shape, const Dims& strides) {
  std::vector<int64_t> offsets{0};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<int64_t> longer;
    longer.reserve(offsets.size() * shape[axis]);
    for (const int64_t offset : offsets) {
      for (int64_t i = 0; i < shape[axis]; ++i) longer.push_back(offset + i * strides[axis]);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

Guarded::Guarded(const Values& values, DType dtype, Layout layout) {
  const Dims strides = strides_for(values.shape, layout);
  const std::vector<int64_t> offsets = offsets_of(values.shape, strides);
  const int64_t lowest = offsets.empty() ? 0 : std::ranges::min(offsets);
  const int64_t highest = offsets.empty() ? 0 : std::ranges::max(offsets);
  const auto width = static_cast<int64_t>(size_of(dtype));
  byte_offset_ = (kGuardElements - lowest) * width;
  initial_.assign((highest - lowest + 1 + 2 * kGuardElements) * width, kPattern);
  is_element_.resize(initial_.size() / width);
  for (size_t i = 0; i < offsets.size(); ++i) {
    const int64_t at = byte_offset_ + offsets[i] * width;
    is_element_[at / width] = true;
    if (!values.elements.empty()) to_scalar(values.elements[i], dtype).store(&initial_[at], dtype);
  }
  block_ = nd4j::array(initial_);
  array_ = View(block_.data<uint8_t>() + byte_offset_, dtype, values.shape, strides, block_.owner());
}

bool Guarded::guards_intact() const {
  const std::vector<uint8_t> bytes = block_.to_vector<uint8_t>();
  const size_t width = size_of(array_.dtype());
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != kPattern && !is_element_[i / width]) return false;
  }
  return true;
}

bool Guarded::unchanged() const { return block_.to_vector<uint8_t>() == initial_; }

Values read(const NDArray& array) {
  Values values{array.shape(), {}, array.dtype()};
  const std::vector<int64_t> offsets = offsets_of(array.shape(), array.strides());
  if (offsets.empty()) return values;
  const auto [lowest, highest] = std::ranges::minmax(offsets);
  const NDArray span = array.restrided({highest - lowest + 1}, {1}, lowest);
  std::vector<uint8_t> bytes(span.bytes());
  span.copy_to_host(bytes.data(), array.dtype());
  values.elements.reserve(offsets.size());
  for (const int64_t offset : offsets) {
    const uint8_t* element = &bytes[(offset - lowest) * size_of(array.dtype())];
    // Read as a byte, a bool other than 0 or 1 shows up.
    values.elements.push_back(
        to_number(Scalar::load(element, array.dtype() == DType::Bool ? DType::UInt8 : array.dtype())));
  }
  return values;
}

Number stored(Number value, DType dtype) {
  uint64_t bits = 0;
  to_scalar(value, dtype).store(&bits, dtype);
  return to_number(Scalar::load(&bits, dtype));
}

testing::AssertionResult matches(const NDArray& actual, const Values& expected, Tolerance tolerance) {
  const DType dtype = actual.dtype();
  if (actual.shape() != expected.shape || dtype != expected.dtype.value_or(dtype)) {
    return testing::AssertionFailure() << "got " << dtype << " " << actual.shape() << ", but expected "
                                       << expected.dtype.value_or(dtype) << " " << expected.shape;
  }
  const Precision precision = precision_of(dtype);
  const std::vector<Number> elements = read(actual).elements;
  for (size_t i = 0; i < elements.size(); ++i) {
    if (elements[i] == expected.elements[i]) continue;
    const Number wanted = stored(expected.elements[i], dtype);
    if (elements[i] == wanted || (std::isnan(elements[i]) && std::isnan(wanted))) continue;
    const Number magnitude = std::max({std::abs(wanted), Number(tolerance.scale), precision.least_normal});
    if (std::isfinite(wanted) && std::abs(elements[i] - wanted) <= tolerance.ulps * precision.epsilon * magnitude)
      continue;
    return testing::AssertionFailure() << std::setprecision(20) << "element " << i << " of " << dtype << " "
                                       << actual.shape() << " is " << elements[i] << ", but should be " << wanted;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult fails_with(const std::function<void()>& action, std::string_view text) {
  try {
    action();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(text) != std::string_view::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is \"" << error.what() << "\", without \"" << text << '"';
  }
  return testing::AssertionFailure() << "no error; expected \"" << text << '"';
}

void for_each_simd_level(const std::function<void()>& body) {
  struct Restore {
    std::string_view level = simd_level();
    ~Restore() { set_simd_level(level); }
  } const restore;
  for (const std::string_view level : available_simd_levels()) {
    SCOPED_TRACE(level);
    set_simd_level(level);
    body();
  }
}

}  // namespace nd4j::test
