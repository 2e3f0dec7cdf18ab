#include "backend/prepared.h"

#include "backend/cpu/direct_convolution.h"
#include "backend/cpu/winograd.h"

namespace nd4j::cpu {
namespace {

using backend::PreparedLayer;

// The forms of the weights. Winograd's are numbered by the side of their tiles.
constexpr int64_t kPanelForm = 0;
// With fewer outputs, most of a panel would be padding.
constexpr int64_t kLeastOutputs = 4;
// Tiles of side 4 keep four times the weights, and those of side 2 under twice. This bounds a layer at 32 MiB.
constexpr int64_t kMostWeightsForLargeTiles = 2 << 20;
// A line of the image is padded as a whole, again for each band of windows along it.
constexpr int64_t kMostWindowsAcross = 16 << 10;

// Keeps the scale and the bias alive.
class Ending {
 public:
  Ending(const View* bias, backend::Epilogue epilogue)
      : scale_(epilogue.scale != nullptr ? *epilogue.scale : View()),
        bias_(bias != nullptr ? *bias : View()),
        rectifies_(epilogue.rectifies) {}

  [[nodiscard]] Finish with(const View* residual) const {
    return {floats(bias_), residual != nullptr ? floats(*residual) : nullptr, rectifies_};
  }

  // Multiplies newly packed weights [..., panels, rows, kPanel] by the scale.
  [[nodiscard]] View scaled(View weights) const {
    if (scale_.size() == 0) return weights;
    std::vector<float> factors(weights.shape(-3) * kPanel);
    std::copy_n(floats(scale_), scale_.size(), factors.begin());
    const int64_t panels = weights.shape(-3);
    const int64_t rows = weights.shape(-2);
    for (int64_t panel = 0; panel < weights.size() / (rows * kPanel); ++panel) {
      float* row = floats(weights) + panel / panels * weights.strides()[0] + panel % panels * rows * kPanel;
      const float* own = &factors[panel % panels * kPanel];
      for (int64_t i = 0; i < rows; ++i, row += kPanel) std::transform(row, row + kPanel, own, row, std::multiplies());
    }
    return weights;
  }

 private:
  View scale_;
  View bias_;
  bool rectifies_;
};

// One spatial axis, as an image of one line.
PreparedLayer prepare_line(backend::WindowGeometry geometry, const backend::ConvolutionOperands& operands,
                           backend::Epilogue epilogue, const backend::PackedWeights& packed) {
  for (Dims* steps : {&geometry.strides, &geometry.dilations}) steps->insert(steps->begin(), 1);
  for (Dims* padding : {&geometry.padding_before, &geometry.padding_after}) padding->insert(padding->begin(), 0);
  PreparedLayer flat = backend::prepare_convolution(
      geometry, {operands.x.expanded(2), operands.w.expanded(3), operands.y.expanded(2), operands.bias}, epilogue,
      packed);
  if (flat == nullptr) return nullptr;
  return [flat = std::move(flat)](const View& x, const View* residual, const View& y) {
    flat(x.expanded(2), residual, y.expanded(2));
  };
}

// Whether padding, strides or dilations leave most of the padded image unread, so that it is not worth making.
bool is_sparse(const backend::WindowGeometry& geometry, const backend::ConvolutionOperands& operands) {
  constexpr int64_t kMostGrowth = 4;
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t extent = operands.x.shape(2 + axis);
    const int64_t limit = kMostGrowth * (extent + operands.w.shape(3 + axis));
    if (geometry.padding_before[axis] + extent + geometry.padding_after[axis] > limit ||
        geometry.strides[axis] > limit || geometry.dilations[axis] > limit)
      return true;
  }
  return false;
}

}  // namespace
}  // namespace nd4j::cpu

namespace nd4j::backend {

PreparedLayer prepare_convolution(const WindowGeometry& geometry, const ConvolutionOperands& operands,
                                  Epilogue epilogue, const PackedWeights& packed) {
  const View& grouped = operands.w;
  if (grouped.dtype() != DType::Float32 || operands.x.size() == 0 || operands.y.size() == 0) return nullptr;
  if (operands.x.rank() == 3) return cpu::prepare_line(geometry, operands, epilogue, packed);
  const bool is_depthwise = grouped.shape(0) > 1;
  if (operands.x.rank() != 4 || !is_dense_with_channels_last(operands.y) || operands.y.shape(1) < cpu::kLeastOutputs ||
      (is_depthwise && grouped.shape(1) * grouped.shape(2) > 1) || operands.y.shape(3) > cpu::kMostWindowsAcross ||
      cpu::is_sparse(geometry, operands))
    return nullptr;

  const View w = grouped.selected(is_depthwise ? 1 : 0, 0).permuted({2, 3, 1, 0});
  const cpu::Ending ending(operands.bias, epilogue);
  const int most_side = w.size() > cpu::kMostWeightsForLargeTiles ? 2 : 4;
  if (const int side = std::min(cpu::winograd_side(geometry, operands), most_side)) {
    const View weights = packed(side, [&] { return ending.scaled(cpu::winograd_weights(side, w)); });
    return [=](const View& x, const View* residual, const View& y) {
      if (cpu::winograd_forward(side, geometry.padding_before, x, weights, y, ending.with(residual))) return;
      cpu::DirectConvolution{geometry, 3, 3, false, ending.scaled(cpu::pack_panels(w))}.run(x, y,
                                                                                            ending.with(residual));
    };
  }
  const cpu::DirectConvolution direct{geometry, w.shape(0), w.shape(1), is_depthwise,
                                      packed(cpu::kPanelForm, [&] { return ending.scaled(cpu::pack_panels(w)); })};
  return
      [direct, ending](const View& x, const View* residual, const View& y) { direct.run(x, y, ending.with(residual)); };
}

PreparedLayer prepare_dense(const View& x, const View& w, const View* bias, const View& y, Epilogue epilogue,
                            const PackedWeights& packed) {
  if (w.dtype() != DType::Float32 || x.size() == 0 || y.shape(1) < cpu::kLeastOutputs || y.strides()[1] != 1 ||
      (x.strides()[1] != 1 && x.shape(0) > 1))
    return nullptr;
  const cpu::Ending ending(bias, epilogue);
  const View panels =
      packed(cpu::kPanelForm, [&] { return ending.scaled(cpu::pack_panels(w.expanded(0).expanded(0))); });
  // Few rows run at the speed of the caches.
  const double nanoseconds =
      static_cast<double>(x.shape(0) + 2) * static_cast<double>(panels.size()) * cpu::kNanosecondsPerProduct;
  return [panels, nanoseconds, ending](const View& input, const View* residual, const View& output) {
    const int64_t depth = input.shape(1);
    cpu::share_product(output.shape(0), output.shape(1), nanoseconds, 0.25, [&](const cpu::Share& share) {
      const int64_t offset = share.first_row * output.strides()[0] + share.first_column;
      cpu::multiply_packed({.a = cpu::floats(input) + share.first_row * input.strides()[0],
                            .row_stride = input.strides()[0],
                            .run_length = depth,
                            .step = input.strides()[1],
                            .b = cpu::floats(panels) + share.first_column * depth,
                            .panel_stride = depth * cpu::kPanel,
                            .c = cpu::floats(output) + offset,
                            .c_stride = output.strides()[0],
                            .rows = share.rows,
                            .columns = share.columns,
                            .finish = ending.with(residual).at(offset, share.first_column)});
    });
  };
}

}  // namespace nd4j::backend
