#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "nd4j/ndarray.h"

namespace nd4j {
namespace {

constexpr int64_t kMostElementsInFull = 1000;
constexpr int64_t kEdgeItems = 3;

std::string format_element(const NDArray& element) {
  const DType dtype = element.dtype();
  if (dtype == DType::Utf8) return fmt::format("{:?}", element.to_strings()[0]);
  const Scalar value = element.item();
  if (dtype == DType::Bool) return value.as<bool>() ? "true" : "false";
  if (is_unsigned(dtype)) return fmt::to_string(value.as<uint64_t>());
  if (is_integer(dtype)) return fmt::to_string(value.as<int64_t>());
  if (std::isnan(value.as<double>())) return "nan";
  return fmt::format("{:.{}g}", value.as<double>(), is_half(dtype) ? 4 : dtype == DType::Float32 ? 6 : 9);
}

class Printer {
 public:
  explicit Printer(const NDArray& array) : rank_(array.rank()), elides_(array.size() > kMostElementsInFull) {
    visit(array);
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const Cell& cell : cells_) text += cell.before + std::string(width_ - cell.text.size(), ' ') + cell.text;
    return text + pending_;
  }

 private:
  struct Cell {
    std::string before;
    std::string text;
  };

  void visit(const NDArray& part) {
    if (part.rank() == 0) {
      cells_.push_back({std::exchange(pending_, ""), format_element(part)});
      width_ = std::max(width_, cells_.back().text.size());
      return;
    }
    const std::string separator =
        "," + std::string(part.rank() - 1, '\n') + std::string(part.rank() == 1 ? 1 : rank_ - part.rank() + 1, ' ');
    const int64_t extent = part.shape(0);
    pending_ += '[';
    for (int64_t i = 0; i < extent; ++i) {
      if (i > 0) pending_ += separator;
      if (elides_ && i == kEdgeItems && extent > 2 * kEdgeItems) {
        pending_ += "..." + separator;
        i = extent - kEdgeItems;
      }
      visit(part[i]);
    }
    pending_ += ']';
  }

  int rank_;
  bool elides_;
  std::vector<Cell> cells_;
  std::string pending_;
  size_t width_ = 0;
};

}  // namespace

std::string to_string(const NDArray& array) { return array.size() == 0 ? "[]" : Printer(array).text(); }
std::ostream& operator<<(std::ostream& stream, const NDArray& array) { return stream << to_string(array); }
std::ostream& operator<<(std::ostream& stream, const Expr& expr) { return stream << expr.eval(); }

}  // namespace nd4j
