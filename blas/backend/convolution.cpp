#include "backend/convolution.h"

#include "backend/pooling.h"

namespace nd4j::backend {

PlanKey plan_key(ConvolutionPass pass, const WindowGeometry& geometry, const ConvolutionOperands& operands) {
  PlanKey key;
  key.words.reserve(64);
  key.add({static_cast<int64_t>(pass), static_cast<int64_t>(operands.bias != nullptr)});
  for (const Dims* dims : {&geometry.strides, &geometry.dilations, &geometry.padding_before}) key.add(*dims);
  for (const View* view : {&operands.x, &operands.w, &operands.y}) key.add_layout(*view);
  return key;
}

PlanKey plan_key(const PoolingSpec& spec, const View& x, const View& y) {
  PlanKey key = plan_key(ConvolutionPass::Forward, spec.geometry, {x, x, y});
  key.add(spec.taps);
  key.words.push_back(static_cast<int64_t>(spec.kind));
  return key;
}

bool is_dense_with_channels_last(const View& images) {
  Dims axes{0};
  for (int axis = 2; axis < images.rank(); ++axis) axes.push_back(axis);
  axes.push_back(1);
  return images.permuted(axes).is_dense();
}

}  // namespace nd4j::backend
