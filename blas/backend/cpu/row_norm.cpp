#include <cstdlib>
#include <cstring>

#include "backend/cpu/kernels.h"
#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/loop.h"
#include "backend/primitives.h"
#include "core/dtypes.h"

namespace nd4j::cpu {
namespace {

using backend::BlockCursor;
using backend::divide_up;

// A larger block no longer stays in the cache between passes, and may be the only work to share among threads.
constexpr int64_t kMostBlockElements = 1 << 18;
constexpr int64_t kBlockElements = 2048;
// Shorter rows spend their time combining lanes, and do better side by side.
constexpr int64_t kShortRow = 32;

// A block is some rows of `length` elements. Unless the kernel can take them where they are, they are copied to a
// buffer: one after another, or, if `as_columns`, side by side.
class Normalizer {
 public:
  Normalizer(backend::RowNorm norm, const View& x, int axis, const View& output)
      : type_(x.dtype()),
        working_type_(compute_type(type_)),
        norm_(kernels_.row_norm[static_cast<size_t>(norm)][slot(working_type_)]),
        operands_{&output, &x},
        axis_(axis),
        length_(x.shape()[axis]),
        loop_(x.shape(), ~(AxisSet{1} << axis), operands_, 1),
        as_columns_(loop_.extent(0) >= 8 &&
                    (length_ < kShortRow || std::abs(loop_.stride(0, 1)) < std::abs(x.strides()[axis]))),
        staged_(as_columns_ || is_half(type_) || x.strides()[axis] != 1 || output.strides()[axis] != 1) {
    const int64_t unit = as_columns_ ? RowNormKernels::kColumnBytes / static_cast<int64_t>(size_of(working_type_)) : 1;
    rows_ = divide_up(std::clamp<int64_t>(kBlockElements / length_, 1, loop_.extent(0)), unit) * unit;
  }

  [[nodiscard]] bool fits() const { return rows_ * length_ <= kMostBlockElements; }

  void run() const {
    const double per_row =
        (as_columns_ ? 1 : 20) + static_cast<double>(length_) * (working_type_ == DType::Float64 ? 2 : 0.7);
    parallel_for(BlockCursor::block_count(loop_, rows_, 1), static_cast<double>(loop_.size()) * per_row,
                 [&](int64_t begin, int64_t end) {
                   const Scratch stored(staged_ ? rows_ * length_ * size_of(type_) : 0);
                   const Scratch widened(is_half(type_) ? rows_ * length_ * sizeof(float) : 0);
                   for (BlockCursor cursor(loop_, rows_, 1, begin); begin < end; ++begin, cursor.advance()) {
                     staged_ ? run_staged(cursor, stored.data(), is_half(type_) ? widened.data() : stored.data())
                             : run_rows(block(cursor, 0), block(cursor, 1), cursor.columns());
                   }
                 });
  }

 private:
  [[nodiscard]] Matrix block(const BlockCursor& cursor, size_t i) const {
    char* start = static_cast<char*>(operands_[i]->data()) + cursor.offsets()[i] * static_cast<int64_t>(size_of(type_));
    return {start, loop_.stride(0, i), operands_[i]->strides()[axis_]};
  }

  void run_rows(const Matrix& to, const Matrix& from, int64_t rows) const {
    const auto width = static_cast<int64_t>(size_of(working_type_));
    for (int64_t row = 0; row < rows; ++row) {
      norm_.row(static_cast<char*>(to.data) + row * to.row_stride * width,
                static_cast<char*>(from.data) + row * from.row_stride * width, length_);
    }
  }

  void run_staged(const BlockCursor& cursor, char* stored, char* working) const {
    const int64_t rows = cursor.columns();
    const int64_t count = (as_columns_ ? rows_ : rows) * length_;
    const Matrix buffer = as_columns_ ? Matrix{stored, 1, rows_} : Matrix{stored, length_, 1};
    // Spare columns must hold ordinary numbers, or they would slow the kernel.
    if (as_columns_ && rows < rows_) std::memset(stored, 0, count * size_of(type_));
    kernels_.copy(type_)(buffer, block(cursor, 1), rows, length_);
    if (working != stored)
      kernels_.convert[slot(type_)][slot(working_type_)](working, stored, nullptr, nullptr, count, 0);
    as_columns_ ? norm_.columns(working, length_, rows_) : run_rows({working, length_, 1}, {working, length_, 1}, rows);
    if (working != stored)
      kernels_.convert[slot(working_type_)][slot(type_)](stored, working, nullptr, nullptr, count, 0);
    kernels_.copy(type_)(block(cursor, 0), buffer, rows, length_);
  }

  const Kernels& kernels_ = kernels();
  DType type_;
  DType working_type_;
  const RowNormKernels& norm_;
  const View* operands_[2];
  int axis_;
  int64_t length_;
  backend::Loop loop_;
  bool as_columns_;
  bool staged_;
  int64_t rows_;
};

}  // namespace
}  // namespace nd4j::cpu

bool nd4j::backend::normalize_rows(RowNorm norm, const View& x, int axis, const View& output) {
  const cpu::Normalizer normalizer(norm, x, axis, output);
  if (normalizer.fits()) normalizer.run();
  return normalizer.fits();
}
