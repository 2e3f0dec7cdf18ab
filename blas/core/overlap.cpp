#include "core/overlap.h"

#include <cstdlib>

#include "core/require.h"

namespace nd4j {
namespace {

struct ByteRange {
  int64_t begin;
  int64_t end;
};

// The bytes that the view spans, leaving out axes whose step is a multiple of `period`.
ByteRange byte_range(const View& view, int64_t period) {
  const auto width = static_cast<int64_t>(size_of(view.dtype()));
  const auto address = reinterpret_cast<intptr_t>(view.data());
  ByteRange range{address, address + width};
  for (int axis = 0; axis < view.rank(); ++axis) {
    const int64_t extent = view.shape()[axis];
    if (extent == 1) continue;
    const int64_t step = view.strides()[axis] * width;
    if (step % period != 0) (step < 0 ? range.begin : range.end) += step * (extent - 1);
  }
  return range;
}

bool disjoint_modulo(const View& a, const View& b, int64_t period) {
  const ByteRange first = byte_range(a, period);
  const ByteRange second = byte_range(b, period);
  const int64_t gap = ((second.begin - first.begin) % period + period) % period;
  return gap >= first.end - first.begin && gap + second.end - second.begin <= period;
}

}  // namespace

bool may_interleave(const View& a, const View& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.shape()[axis] == 1) continue;
    const int64_t period = std::abs(a.strides()[axis]) * static_cast<int64_t>(size_of(a.dtype()));
    if (period != 0 && disjoint_modulo(a, b, period)) return false;
  }
  return true;
}

bool same_elements(const View& input, const View& output) {
  if (input.data() != output.data() || size_of(input.dtype()) != size_of(output.dtype())) return false;
  if (input.size() != output.size()) return false;
  const int added = output.rank() - input.rank();
  for (int axis = std::max(0, -added); axis < input.rank(); ++axis) {
    if (input.shape()[axis] != output.shape()[added + axis]) return false;
    if (input.shape()[axis] != 1 && input.strides()[axis] != output.strides()[added + axis]) return false;
  }
  return true;
}

void require_no_broadcast(const View& output) {
  for (int axis = 0; axis < output.rank(); ++axis) {
    require(output.strides()[axis] != 0 || output.shape()[axis] == 1 || output.size() == 0,
            "cannot write to {}: it is a broadcast view, with strides {}", output, output.strides());
  }
}

}  // namespace nd4j
