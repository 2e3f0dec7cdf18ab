#include "backend/gather.h"

#include "backend/for_each.h"
#include "backend/loop.h"

namespace nd4j::backend {
namespace {

// The loop's operands are the output, x with the axis held still, and the indices.
struct GatherElement {
  char* output;
  const char* x;
  const int64_t* indices;
  int64_t axis_stride;
  int width;
  int levels;
  int64_t extents[kMaxRank];
  int64_t strides[kMaxRank][3];

  template <class T>
  ND4J_BODY void move(int64_t to, int64_t from) const {
    reinterpret_cast<T*>(output)[to] = reinterpret_cast<const T*>(x)[from];
  }

  ND4J_BODY void operator()(int64_t i) const {
    int64_t offsets[3] = {};
    for (int level = 0; level < levels; ++level) {
      for (int operand = 0; operand < 3; ++operand) offsets[operand] += i % extents[level] * strides[level][operand];
      i /= extents[level];
    }
    const int64_t from = offsets[1] + indices[offsets[2]] * axis_stride;
    if (width == 1) move<uint8_t>(offsets[0], from);
    if (width == 2) move<uint16_t>(offsets[0], from);
    if (width == 4) move<uint32_t>(offsets[0], from);
    if (width == 8) move<uint64_t>(offsets[0], from);
  }
};

}  // namespace

void gather(const View& x, int axis, const View& indices, const View& output) {
  const AxisSet along = AxisSet{1} << axis;
  const View still = x.restrided(reduced_shape(x.shape(), along, true), x.strides());
  const View spread = indices.restrided(reduced_shape(output.shape(), ~along, true), Dims(output.rank(), 1));
  const View* const operands[] = {&output, &still, &spread};
  const Loop loop(output.shape(), all_axes(output.rank()), operands, 0);
  GatherElement body{static_cast<char*>(output.data()),           static_cast<const char*>(x.data()),
                     static_cast<const int64_t*>(indices.data()), x.strides()[axis],
                     static_cast<int>(size_of(x.dtype())),        static_cast<int>(loop.levels())};
  for (size_t level = 0; level < loop.levels(); ++level) {
    body.extents[level] = loop.extent(level);
    for (size_t operand = 0; operand < 3; ++operand) body.strides[level][operand] = loop.stride(level, operand);
  }
  for_each(output.size(), 0, body);
}

}  // namespace nd4j::backend
