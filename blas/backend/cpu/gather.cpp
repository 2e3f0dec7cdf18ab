#include "backend/gather.h"

#include "backend/cpu/kernels.h"
#include "backend/cpu/rows.h"
#include "backend/cpu/threads.h"
#include "backend/cpu/width.h"
#include "backend/loop.h"

namespace nd4j::backend {
namespace {

template <class Bits>
void pick(Bits* target, int64_t target_step, const Bits* source, int64_t step, const int64_t* index, int64_t count) {
  for (int64_t i = 0; i < count; ++i) target[i * target_step] = source[index[i] * step];
}

template <class Bits>
void gather_slices(const View& x, int axis, const int64_t* indices, const View& output) {
  // With stride 0 in x, and a third operand that counts along it, the gathered axis is a level like any other.
  Dims strides = x.strides();
  const int64_t slice_step = std::exchange(strides[axis], 0);
  const View slice = x.restrided(output.shape(), strides);
  Dims counting(strides.size());
  counting[axis] = 1;
  const View position(nullptr, DType::Int64, output.shape(), counting);
  const View* const operands[] = {&output, &slice, &position};
  const Loop loop(output.shape(), all_axes(output.rank()), operands, 0);

  constexpr int64_t kBlock = 16384;
  const int64_t columns = std::min(loop.extent(0), kBlock);
  const int64_t rows = std::min(kBlock / columns, loop.extent(1));
  const int64_t target_step = loop.stride(0, 0);
  const int64_t source_step = loop.stride(0, 1);
  const int64_t target_row = loop.stride(1, 0);
  const int64_t source_row = loop.stride(1, 1);
  const int64_t index_row = loop.stride(1, 2);
  const bool picks_elements = loop.stride(0, 2) != 0;
  const bool is_dense = target_step == 1 && source_step == 1;
  const int64_t ahead = cpu::rows_ahead(columns * sizeof(Bits));
  const bool streams =
      cpu::streams_rows(output.bytes(), output.data(), target_row * sizeof(Bits), columns * sizeof(Bits));
  const cpu::Kernels& kernels = cpu::kernels();
  const double nanoseconds =
      static_cast<double>(output.size()) * ((is_dense ? 0.03 * sizeof(Bits) : 0.5) + 2 / static_cast<double>(columns));
  cpu::parallel_for(BlockCursor::block_count(loop, columns, rows), nanoseconds, [&](int64_t begin, int64_t end) {
    for (BlockCursor cursor(loop, columns, rows, begin); begin < end; ++begin, cursor.advance()) {
      const int64_t count = cursor.columns();
      const int64_t height = cursor.rows();
      Bits* const targets = static_cast<Bits*>(output.data()) + cursor.offsets()[0];
      const Bits* const sources = static_cast<const Bits*>(x.data()) + cursor.offsets()[1];
      const int64_t* const index = indices + cursor.offsets()[2];
      const auto picked = [=](int64_t row) { return sources + row * source_row + index[row * index_row] * slice_step; };
      if (picks_elements) {
        for (int64_t row = 0; row < height; ++row)
          pick(targets + row * target_row, target_step, sources + row * source_row, slice_step, index, count);
      } else if (is_dense) {
        for (int64_t row = 0; row < height; ++row) {
          if (row + ahead < height) cpu::prefetch_row(picked(row + ahead), count * sizeof(Bits));
          Bits* const target = targets + row * target_row;
          streams ? kernels.stream(target, picked(row), count * sizeof(Bits))
                  : cpu::copy_row(target, picked(row), count);
        }
      } else {
        for (int64_t row = 0; row < height; ++row) {
          const Bits* source = picked(row);
          for (int64_t i = 0; i < count; ++i) targets[row * target_row + i * target_step] = source[i * source_step];
        }
      }
    }
    if (streams) kernels.fence();
  });
}

}  // namespace

void gather(const View& x, int axis, const View& indices, const View& output) {
  cpu::visit_width(x.dtype(), [&]<class Bits>(Bits) {
    gather_slices<Bits>(x, axis, static_cast<const int64_t*>(indices.data()), output);
  });
}

}  // namespace nd4j::backend
