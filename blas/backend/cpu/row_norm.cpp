#include "backend/cpu/kernels.h"
#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/loop.h"
#include "backend/primitives.h"
#include "core/dtypes.h"

namespace nd4j::backend {
namespace {

// A longer row no longer stays in the cache between passes, and may be the only work to share among threads.
constexpr int64_t kLongestRow = 1 << 16;
// Rows that are not dense are transposed into a buffer this many at a time, to use whole cache lines.
constexpr int64_t kLeastStagedRows = 16;
constexpr int64_t kLongestStagedRow = 1 << 13;

}  // namespace

bool normalize_rows(RowNorm norm, const View& x, int axis, const View& output) {
  const DType type = x.dtype();
  const int64_t length = x.shape()[axis];
  const bool staged = is_half(type) || x.strides()[axis] != 1 || output.strides()[axis] != 1;
  if (length > (staged ? kLongestStagedRow : kLongestRow)) return false;

  const cpu::Kernels& kernels = cpu::kernels();
  const cpu::RowNormKernel kernel = kernels.row_norm[static_cast<size_t>(norm)][cpu::slot(compute_type(type))];
  const View* const operands[] = {&output, &x};
  const Loop loop(x.shape(), ~(AxisSet{1} << axis), operands, 1);
  const auto width = static_cast<int64_t>(size_of(type));
  const int64_t rows = std::min(loop.extent(0), std::max<int64_t>(2048 / length, staged ? kLeastStagedRows : 1));
  const double nanoseconds =
      static_cast<double>(loop.size()) * (20 + static_cast<double>(length) * (width == 8 ? 3 : 0.7));

  cpu::parallel_for(BlockCursor::block_count(loop, rows, 1), nanoseconds, [&](int64_t begin, int64_t end) {
    const cpu::Scratch buffer(staged ? rows * length * width : 0);
    const cpu::Scratch widened(is_half(type) ? length * sizeof(float) : 0);
    const cpu::Matrix staging{buffer.data(), length, 1};
    for (BlockCursor cursor(loop, rows, 1, begin); begin < end; ++begin, cursor.advance()) {
      const auto block = [&](size_t i) {
        return cpu::Matrix{static_cast<char*>(operands[i]->data()) + cursor.offsets()[i] * width, loop.stride(0, i),
                           operands[i]->strides()[axis]};
      };
      const cpu::Matrix to = staged ? staging : block(0);
      const cpu::Matrix from = staged ? staging : block(1);
      if (staged) kernels.copy(type)(staging, block(1), cursor.columns(), length);
      for (int64_t row = 0; row < cursor.columns(); ++row) {
        char* target = static_cast<char*>(to.data) + row * to.row_stride * width;
        const char* source = static_cast<const char*>(from.data) + row * from.row_stride * width;
        if (is_half(type)) {
          kernels.convert[cpu::slot(type)][cpu::slot(DType::Float32)](widened.data(), source, nullptr, nullptr, length,
                                                                      0);
          kernel(widened.data(), widened.data(), length);
          kernels.convert[cpu::slot(DType::Float32)][cpu::slot(type)](target, widened.data(), nullptr, nullptr, length,
                                                                      0);
        } else {
          kernel(target, source, length);
        }
      }
      if (staged) kernels.copy(type)(block(0), staging, cursor.columns(), length);
    }
  });
  return true;
}

}  // namespace nd4j::backend
