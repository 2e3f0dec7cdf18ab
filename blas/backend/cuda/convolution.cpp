// Convolution on cuDNN.

#include "backend/convolution.h"

#include "backend/cuda/dnn.h"
#include "backend/cuda/runtime.h"
#include "backend/matrices.h"

namespace nd4j::cuda {
namespace {

using backend::ConvolutionOperands;
using backend::ConvolutionPass;
using backend::WindowGeometry;

constexpr size_t kCachedPlans = 256;
constexpr size_t kMostWorkspaceBytes = size_t{1} << 30;

struct Plan {
  std::shared_ptr<cudnnTensorStruct> x;
  std::shared_ptr<cudnnTensorStruct> y;
  std::shared_ptr<cudnnTensorStruct> bias;
  std::shared_ptr<cudnnFilterStruct> w;
  std::shared_ptr<cudnnConvolutionStruct> convolution;
  int algorithm = 0;
  size_t workspace_bytes = 0;
};

// Takes the first of cuDNN's ranking that gives the same result on every run, and that rounds no operand to TF32
// unless that is allowed.
template <class Ranked, class Rank, class Measure, class... Descriptors>
bool choose_algorithm(Plan& plan, cudnnMathType_t math, Rank rank, Measure measure, Descriptors... descriptors) {
  std::array<Ranked, 16> ranking{};
  int count = 0;
  if (rank(dnn_handle(), descriptors..., ranking.size(), &count, ranking.data()) != CUDNN_STATUS_SUCCESS) return false;
  for (const Ranked& entry : std::span(ranking).first(count)) {
    if (entry.status != CUDNN_STATUS_SUCCESS || entry.determinism != CUDNN_DETERMINISTIC) continue;
    check(cudnnSetConvolutionMathType(plan.convolution.get(), math == CUDNN_FMA_MATH ? math : entry.mathType));
    plan.algorithm = entry.algo;
    if (measure(dnn_handle(), descriptors..., entry.algo, &plan.workspace_bytes) == CUDNN_STATUS_SUCCESS &&
        plan.workspace_bytes <= kMostWorkspaceBytes)
      return true;
  }
  return false;
}

// Here w is [groups * outputs, inputs, taps...].
std::shared_ptr<Plan> make_plan(ConvolutionPass pass, const WindowGeometry& geometry,
                                const ConvolutionOperands& operands, Packing packing) {
  const DType dtype = operands.x.dtype();
  Dims channels(operands.y.rank(), 1);
  channels[1] = operands.y.shape(1);
  auto plan = std::make_shared<Plan>(
      describe_tensor(operands.x.shape(), dtype, packing), describe_tensor(operands.y.shape(), dtype, packing),
      describe_tensor(channels, dtype, packing),
      make_descriptor<cudnnFilterDescriptor_t, cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor>(),
      make_descriptor<cudnnConvolutionDescriptor_t, cudnnCreateConvolutionDescriptor,
                      cudnnDestroyConvolutionDescriptor>());
  auto* const x = plan->x.get();
  auto* const y = plan->y.get();
  auto* const w = plan->w.get();
  auto* const convolution = plan->convolution.get();
  check(cudnnSetFilterNdDescriptor(w, type_of(dtype), packing.format(), operands.w.rank(),
                                   narrowed(operands.w.shape()).data()));
  check(cudnnSetConvolutionNdDescriptor(convolution, operands.x.rank() - 2, narrowed(geometry.padding_before).data(),
                                        narrowed(geometry.strides).data(), narrowed(geometry.dilations).data(),
                                        CUDNN_CROSS_CORRELATION,
                                        dtype == DType::Float64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT));
  check(cudnnSetConvolutionGroupCount(convolution, static_cast<int>(operands.x.shape(1) / operands.w.shape(1))));
  const cudnnMathType_t math = size_of(dtype) == 2                         ? CUDNN_TENSOR_OP_MATH
                               : dtype == DType::Float32 && !allows_tf32() ? CUDNN_FMA_MATH
                                                                           : CUDNN_DEFAULT_MATH;
  check(cudnnSetConvolutionMathType(convolution, math));

  bool found = false;
  if (pass == ConvolutionPass::Forward) {
    found =
        choose_algorithm<cudnnConvolutionFwdAlgoPerf_t>(*plan, math, cudnnGetConvolutionForwardAlgorithm_v7,
                                                        cudnnGetConvolutionForwardWorkspaceSize, x, w, convolution, y);
  } else if (pass == ConvolutionPass::InputGradient) {
    found = choose_algorithm<cudnnConvolutionBwdDataAlgoPerf_t>(
        *plan, math, cudnnGetConvolutionBackwardDataAlgorithm_v7, cudnnGetConvolutionBackwardDataWorkspaceSize, w, y,
        convolution, x);
  } else {
    found = choose_algorithm<cudnnConvolutionBwdFilterAlgoPerf_t>(
        *plan, math, cudnnGetConvolutionBackwardFilterAlgorithm_v7, cudnnGetConvolutionBackwardFilterWorkspaceSize, x,
        y, convolution, w);
  }
  return found ? plan : nullptr;
}

void run(ConvolutionPass pass, const Plan& plan, const ConvolutionOperands& operands) {
  const auto& [x, w, y, bias] = operands;
  const View workspace = View::allocate({static_cast<int64_t>(plan.workspace_bytes)}, DType::UInt8);
  const void* one = scale_of_one(x.dtype());
  if (pass == ConvolutionPass::Forward) {
    check(cudnnConvolutionForward(dnn_handle(), one, plan.x.get(), x.data(), plan.w.get(), w.data(),
                                  plan.convolution.get(), static_cast<cudnnConvolutionFwdAlgo_t>(plan.algorithm),
                                  workspace.data(), plan.workspace_bytes, &kZeroScale, plan.y.get(), y.data()));
    if (bias != nullptr)
      check(cudnnAddTensor(dnn_handle(), one, plan.bias.get(), bias->data(), one, plan.y.get(), y.data()));
  } else if (pass == ConvolutionPass::InputGradient) {
    check(cudnnConvolutionBackwardData(dnn_handle(), one, plan.w.get(), w.data(), plan.y.get(), y.data(),
                                       plan.convolution.get(),
                                       static_cast<cudnnConvolutionBwdDataAlgo_t>(plan.algorithm), workspace.data(),
                                       plan.workspace_bytes, &kZeroScale, plan.x.get(), x.data()));
  } else {
    check(cudnnConvolutionBackwardFilter(dnn_handle(), one, plan.x.get(), x.data(), plan.y.get(), y.data(),
                                         plan.convolution.get(),
                                         static_cast<cudnnConvolutionBwdFilterAlgo_t>(plan.algorithm), workspace.data(),
                                         plan.workspace_bytes, &kZeroScale, plan.w.get(), w.data()));
  }
}

}  // namespace
}  // namespace nd4j::cuda

bool nd4j::backend::convolve(ConvolutionPass pass, const WindowGeometry& geometry,
                             const ConvolutionOperands& operands) {
  const auto& [x, w, y, bias] = operands;
  if (!cuda::pads_evenly(geometry) || std::max({x.size(), w.size(), y.size()}) > INT32_MAX) return false;
  if (x.rank() == 3) {
    WindowGeometry flat = geometry;
    for (Dims* ones : {&flat.strides, &flat.dilations}) ones->push_back(1);
    for (Dims* zeros : {&flat.padding_before, &flat.padding_after}) zeros->push_back(0);
    return convolve(pass, flat, {x.expanded(3), w.expanded(4), y.expanded(3), bias});
  }

  const cuda::Packing packing = cuda::Packing::of(x);
  Dims filter_shape(std::span<const int64_t>(w.shape()).subspan(1));
  filter_shape[0] *= w.shape(0);
  const std::optional<View> filter = w.reshaped(filter_shape);
  const auto packed = [&](const View& view) {
    return packing.suits(view) ? view : packing.allocate(view.shape(), view.dtype());
  };
  const View views[] = {packed(x), filter ? packed(*filter) : packing.allocate(filter_shape, w.dtype()), packed(y)};
  const ConvolutionOperands ready{views[0], views[1], views[2], bias};

  PlanKey key = plan_key(pass, geometry, ready);
  key.add({cuda::device().id, static_cast<int64_t>(cuda::allows_tf32()), static_cast<int64_t>(packing.channels_last)});
  static auto* const kPlans = new PlanCache<cuda::Plan>(cuda::kCachedPlans);
  const auto plan = kPlans->find_or_make(key, [&] { return cuda::make_plan(pass, geometry, ready, packing); });
  if (plan == nullptr) return false;

  const View* given[] = {&x, &w, &y};
  const size_t written = written_operand(pass);
  const auto staged = [&](size_t i) { return *views[i].reshaped(given[i]->shape()); };
  for (size_t i = 0; i < 3; ++i) {
    if (i != written && views[i].data() != given[i]->data()) copy(*given[i], staged(i));
  }
  cuda::run(pass, *plan, ready);
  if (views[written].data() != given[written]->data()) copy(staged(written), *given[written]);
  return true;
}
