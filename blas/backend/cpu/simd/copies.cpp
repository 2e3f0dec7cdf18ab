#include <algorithm>
#include <cmath>
#include <cstring>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/copies.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include "backend/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE void copy_dense(T* to, const T* from, int64_t count) {
  constexpr auto kLanes = static_cast<int64_t>(Vec<T>::kLanes);
  if (count < kLanes || count * sizeof(T) > 2048) {
    std::memcpy(to, from, count * sizeof(T));
    return;
  }
  for (int64_t i = 0; i + kLanes < count; i += kLanes) Vec<T>::load(from + i).store(to + i);
  Vec<T>::load(from + count - kLanes).store(to + count - kLanes);
}

// Dense rows of kPiece to 2 * kPiece bytes, each as two moves that may overlap.
template <size_t kPiece, class T>
HWY_INLINE void copy_short_rows(T* to, int64_t to_stride, const T* from, int64_t from_stride, int64_t rows,
                                size_t bytes) {
  if constexpr (kPiece > sizeof(T)) {
    if (bytes < kPiece) return copy_short_rows<kPiece / 2>(to, to_stride, from, from_stride, rows, bytes);
  }
  const size_t last = (bytes - kPiece) / sizeof(T);
  for (int64_t row = 0; row < rows; ++row) {
    std::memcpy(to + row * to_stride, from + row * from_stride, kPiece);
    std::memcpy(to + row * to_stride + last, from + row * from_stride + last, kPiece);
  }
}

// Steps known at compile time let the compiler vectorise with shuffles.
template <int64_t kStep, class T>
HWY_INLINE void gather_fixed(T* HWY_RESTRICT to, const T* HWY_RESTRICT from, int64_t count) {
  for (int64_t i = 0; i < count; ++i) to[i] = from[i * kStep];
}

template <class T>
HWY_INLINE void copy_line(T* to, int64_t to_step, const T* from, int64_t from_step, int64_t count) {
  if (to_step == 1) {
    switch (from_step) {
      case -1: return gather_fixed<-1>(to, from, count);
      case 0: return gather_fixed<0>(to, from, count);
      case 1: return copy_dense(to, from, count);
      case 2: return gather_fixed<2>(to, from, count);
      case 3: return gather_fixed<3>(to, from, count);
      case 4: return gather_fixed<4>(to, from, count);
      default: break;
    }
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) to[i * to_step] = from[i * from_step];
}

// Transposes in registers. Each 16-byte part of a vector holds one square, which log2(side) perfect shuffles turn.
template <class T>
struct Transposer {
  using Tag = hn::CappedTag<T, 32 / sizeof(T)>;
  static constexpr int64_t kLine = 64 / sizeof(T);
  static constexpr int64_t kRows = 16 / sizeof(T);
  static constexpr int64_t kColumns = hn::MaxLanes(Tag());

  static HWY_INLINE void turn(T* to, int64_t to_stride, const T* from, int64_t from_stride) {
    const Tag tag;
    hn::Vec<Tag> lines[kRows];
    for (int64_t i = 0; i < kRows; ++i) {
      const hn::Full128<T> part;
      if constexpr (kColumns == kRows) {
        lines[i] = hn::LoadU(part, from + i * from_stride);
      } else {
        lines[i] = hn::Combine(tag, hn::LoadU(part, from + (i + kRows) * from_stride),
                               hn::LoadU(part, from + i * from_stride));
      }
    }
#pragma GCC unroll 4
    for (int64_t round = 1; round < kRows; round *= 2) {
      hn::Vec<Tag> shuffled[kRows];
      for (int64_t i = 0; i < kRows / 2; ++i) {
        shuffled[2 * i] = hn::InterleaveLower(tag, lines[i], lines[i + kRows / 2]);
        shuffled[2 * i + 1] = hn::InterleaveUpper(tag, lines[i], lines[i + kRows / 2]);
      }
      for (int64_t i = 0; i < kRows; ++i) lines[i] = shuffled[i];
    }
    for (int64_t i = 0; i < kRows; ++i) hn::StoreU(lines[i], tag, to + i * to_stride);
  }

  // Moves squares of whole cache lines through a small buffer. With strides that are multiples of a page, a line would
  // otherwise be evicted between its parts.
  static void copy_by_lines(T* to, int64_t to_stride, const T* from, int64_t from_stride, int64_t rows,
                            int64_t columns) {
    HWY_ALIGN T square[kLine * kLine];
    for (int64_t next_column = 0; next_column < columns; next_column += kLine) {
      const int64_t column = std::min(next_column, columns - kLine);
      for (int64_t next_row = 0; next_row < rows; next_row += kLine) {
        const int64_t row = std::min(next_row, rows - kLine);
        const T* source = from + column * from_stride + row;
        for (int64_t c = 0; c < kLine; c += kColumns) {
          // The next columns are too far apart for the hardware to foresee.
          for (int64_t i = 0; i < kColumns && column + 2 * kLine <= columns; ++i)
            __builtin_prefetch(source + (kLine + c + i) * from_stride, 0, 2);
          for (int64_t r = 0; r < kLine; r += kRows)
            turn(square + r * kLine + c, kLine, source + c * from_stride + r, from_stride);
        }
        for (int64_t r = 0; r < kLine; ++r) {
          for (int64_t c = 0; c < kLine; c += Vec<T>::kLanes)
            Vec<T>::load(square + r * kLine + c).store(to + (row + r) * to_stride + column + c);
        }
      }
    }
  }

  // Reads the source along its dense axis. At the edges the last piece overlaps the one before.
  static void copy(T* to, int64_t to_stride, const T* from, int64_t from_stride, int64_t rows, int64_t columns) {
    const auto conflicts = [](int64_t stride) { return stride * sizeof(T) % 1024 == 0; };
    if (std::min(rows, columns) >= kLine && (conflicts(to_stride) || conflicts(from_stride)))
      return copy_by_lines(to, to_stride, from, from_stride, rows, columns);
    for (int64_t next_column = 0; next_column < columns; next_column += kColumns) {
      const int64_t column = std::min(next_column, columns - kColumns);
      for (int64_t next_row = 0; next_row < rows; next_row += kRows) {
        const int64_t row = std::min(next_row, rows - kRows);
        turn(to + row * to_stride + column, to_stride, from + column * from_stride + row, from_stride);
      }
    }
  }
};

template <class T>
void copy_kernel(const Matrix& to_matrix, const Matrix& from_matrix, int64_t rows, int64_t columns) {
  Matrix to = to_matrix;
  Matrix from = from_matrix;
  const auto flip = [&] {
    std::swap(rows, columns);
    std::swap(to.row_stride, to.column_stride);
    std::swap(from.row_stride, from.column_stride);
  };
  auto* target = static_cast<T*>(to.data);
  const auto* source = static_cast<const T*>(from.data);

  if (to.column_stride != 1 && to.row_stride == 1 && rows > 1) flip();
  if (to.column_stride == 1 && from.row_stride == 1 && from.column_stride != 0 && from.column_stride != 1 &&
      rows >= Transposer<T>::kRows && columns >= Transposer<T>::kColumns) {
    Transposer<T>::copy(target, to.row_stride, source, from.column_stride, rows, columns);
    return;
  }
  if (to.column_stride == 1 && from.column_stride == 1 && columns > 1 && columns * sizeof(T) <= 64) {
    copy_short_rows<32>(target, to.row_stride, source, from.row_stride, rows, columns * sizeof(T));
    return;
  }
  if (columns < 8 && rows > columns) flip();
  for (int64_t row = 0; row < rows; ++row) {
    copy_line(target + row * to.row_stride, to.column_stride, source + row * from.row_stride, from.column_stride,
              columns);
  }
}

void stream_kernel(void* destination, const void* source, size_t bytes) {
  constexpr size_t kLine = 64;
  using Bytes = Vec<uint8_t>;
  auto* to = static_cast<uint8_t*>(destination);
  const auto* from = static_cast<const uint8_t*>(source);
  // Only whole cache lines gain from bypassing the cache.
  const size_t begin = std::min(-reinterpret_cast<uintptr_t>(to) % kLine, bytes);
  const size_t end = begin + (bytes - begin) / kLine * kLine;
  if (begin != 0) std::memcpy(to, from, begin);
  for (size_t i = begin; i < end; i += Bytes::kLanes) hn::Stream(Bytes::load(from + i).raw, Bytes::Tag(), to + i);
  if (end != bytes) std::memcpy(to + end, from + end, bytes - end);
}

template <class T>
void position_kernel(const Matrix& to, int64_t first, int64_t row_step, int64_t column_step, int64_t rows,
                     int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) {
    T* line = static_cast<T*>(to.data) + row * to.row_stride;
    auto position = static_cast<T>(first + row * row_step);
    for (int64_t i = 0; i < columns; ++i, position += static_cast<T>(column_step)) line[i] = position;
  }
}

void add_kernels(Kernels& kernels) {
  kernels.copy_by_width[0] = copy_kernel<uint8_t>;
  kernels.copy_by_width[1] = copy_kernel<uint16_t>;
  kernels.copy_by_width[2] = copy_kernel<uint32_t>;
  kernels.copy_by_width[3] = copy_kernel<uint64_t>;
  kernels.stream = stream_kernel;
  kernels.fence = hwy::FlushStream;
  kernels.positions[slot(DType::UInt32)] = position_kernel<uint32_t>;
  kernels.positions[slot(DType::Int64)] = position_kernel<uint64_t>;
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void nd4j::cpu::add_copy_kernels(Kernels& kernels, int64_t target) { ND4J_FOR_TARGET(target, add_kernels, kernels); }
#endif
