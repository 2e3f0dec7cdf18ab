#include "backend/reduce_loops.h"

#include <cstdlib>

namespace nd4j::backend {
namespace {

using Views = SmallVector<const View*, 8>;

Views with_inputs(const View& first, const Program& program) {
  Views views{&first};
  for (const View& input : program.inputs) views.push_back(&input);
  return views;
}

size_t largest_input(const Views& views) {
  const auto weight = [&](size_t i) { return views[i]->data() == nullptr ? 0 : views[i]->size(); };
  size_t largest = views.size() > 1 ? 1 : 0;
  for (size_t i = 2; i < views.size(); ++i) {
    if (weight(i) > weight(largest)) largest = i;
  }
  return largest;
}

Loop reduced_loop(const Dims& shape, const ReduceSpec& spec, Views views, size_t guide) {
  // The output has extent 1 on the reduced axes, so unlike positions it leaves them free to merge.
  if (spec.reducer != Reducer::ArgMax && spec.reducer != Reducer::ArgMin) return {shape, spec.axes, views, guide};
  const Dims extents = reduced_shape(shape, ~spec.axes, true);
  const View positions(nullptr, DType::Int64, extents, dense_strides(extents));
  views[0] = &positions;
  return {shape, spec.axes, views, guide};
}

}  // namespace

ReduceLoops::ReduceLoops(const Program& program, const Dims& shape, const ReduceSpec& spec, const View& output)
    : views(with_inputs(output, program)),
      guide(largest_input(views)),
      kept(shape, ~spec.axes, views, guide),
      reduced(reduced_loop(shape, spec, views, guide)) {}

bool ReduceLoops::reduced_is_closer() const {
  // A broadcast axis counts as the farthest.
  const auto distance = [&](const Loop& loop) { return static_cast<uint64_t>(std::abs(loop.stride(0, guide))) - 1; };
  return distance(reduced) <= distance(kept);
}

}  // namespace nd4j::backend
