#include "backend/gather.h"

#include "backend/cpu/threads.h"
#include "backend/cpu/width.h"
#include "backend/loop.h"

namespace nd4j::backend {
namespace {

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

  constexpr int64_t kBlock = 4096;
  const int64_t blocks = BlockCursor::block_count(loop, kBlock, 1);
  const int64_t target_step = loop.stride(0, 0);
  const int64_t source_step = loop.stride(0, 1);
  const bool picks_elements = loop.stride(0, 2) != 0;
  const bool is_dense = target_step == 1 && source_step == 1;
  const double nanoseconds =
      static_cast<double>(output.size()) * (is_dense ? 0.03 * sizeof(Bits) : 1) + 10 * static_cast<double>(blocks);
  cpu::parallel_for(blocks, nanoseconds, [&](int64_t begin, int64_t end) {
    for (BlockCursor cursor(loop, kBlock, 1, begin); begin < end; ++begin, cursor.advance()) {
      Bits* target = static_cast<Bits*>(output.data()) + cursor.offsets()[0];
      const Bits* source = static_cast<const Bits*>(x.data()) + cursor.offsets()[1];
      const int64_t* index = indices + cursor.offsets()[2];
      const int64_t count = cursor.columns();
      if (picks_elements) {
        for (int64_t i = 0; i < count; ++i) target[i * target_step] = source[index[i] * slice_step];
        continue;
      }
      source += *index * slice_step;
      if (is_dense) {
        std::copy_n(source, count, target);
      } else {
        for (int64_t i = 0; i < count; ++i) target[i * target_step] = source[i * source_step];
      }
    }
  });
}

}  // namespace

void gather(const View& x, int axis, const View& indices, const View& output) {
  cpu::visit_width(x.dtype(), [&]<class Bits>(Bits) {
    gather_slices<Bits>(x, axis, static_cast<const int64_t*>(indices.data()), output);
  });
}

}  // namespace nd4j::backend
