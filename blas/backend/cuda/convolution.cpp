// Convolution on cuDNN.

#include "backend/convolution.h"

#include "backend/cuda/dnn.h"
#include "backend/matrices.h"
#include "backend/primitives.h"
#include "core/dtypes.h"
#include "formulas/catalogue.h"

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
  std::shared_ptr<cudnnFilterStruct> w;
  std::shared_ptr<cudnnConvolutionStruct> convolution;
  int algorithm = 0;
  size_t workspace_bytes = 0;
};

// Takes the first of cuDNN's ranking that gives the same result on every run, and that rounds no operand to TF32
// unless that is allowed. After `last_direct` come FFT and Winograd, which would spread one infinity over a whole tile.
template <class Ranked, class Rank, class Measure, class... Descriptors>
bool choose_algorithm(Plan& plan, cudnnMathType_t math, int last_direct, Rank rank, Measure measure,
                      Descriptors... descriptors) {
  std::array<Ranked, 16> ranking{};
  int count = 0;
  const Turn turn(Footprint{});
  if (rank(dnn_handle(turn), descriptors..., ranking.size(), &count, ranking.data()) != CUDNN_STATUS_SUCCESS)
    return false;
  for (const Ranked& entry : std::span(ranking).first(count)) {
    if (entry.status != CUDNN_STATUS_SUCCESS || entry.determinism != CUDNN_DETERMINISTIC || entry.algo > last_direct)
      continue;
    check(cudnnSetConvolutionMathType(plan.convolution.get(), math == CUDNN_FMA_MATH ? math : entry.mathType));
    plan.algorithm = entry.algo;
    if (measure(dnn_handle(turn), descriptors..., entry.algo, &plan.workspace_bytes) == CUDNN_STATUS_SUCCESS &&
        plan.workspace_bytes <= kMostWorkspaceBytes)
      return true;
  }
  return false;
}

// Here w is [groups * outputs, inputs, taps...].
std::shared_ptr<Plan> make_plan(ConvolutionPass pass, const WindowGeometry& geometry,
                                const ConvolutionOperands& operands, Packing packing) {
  const DType dtype = operands.x.dtype();
  auto plan = std::make_shared<Plan>(
      describe_tensor(operands.x.shape(), dtype, packing), describe_tensor(operands.y.shape(), dtype, packing),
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
    found = choose_algorithm<cudnnConvolutionFwdAlgoPerf_t>(
        *plan, math, CUDNN_CONVOLUTION_FWD_ALGO_DIRECT, cudnnGetConvolutionForwardAlgorithm_v7,
        cudnnGetConvolutionForwardWorkspaceSize, x, w, convolution, y);
  } else if (pass == ConvolutionPass::InputGradient) {
    found = choose_algorithm<cudnnConvolutionBwdDataAlgoPerf_t>(
        *plan, math, CUDNN_CONVOLUTION_BWD_DATA_ALGO_1, cudnnGetConvolutionBackwardDataAlgorithm_v7,
        cudnnGetConvolutionBackwardDataWorkspaceSize, w, y, convolution, x);
  } else {
    found = choose_algorithm<cudnnConvolutionBwdFilterAlgoPerf_t>(
        *plan, math, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1, cudnnGetConvolutionBackwardFilterAlgorithm_v7,
        cudnnGetConvolutionBackwardFilterWorkspaceSize, x, y, convolution, w);
  }
  return found ? plan : nullptr;
}

cudnnStatus_t run(ConvolutionPass pass, const Plan& plan, const ConvolutionOperands& operands) {
  const auto& [x, w, y, bias] = operands;
  const View workspace = View::allocate({static_cast<int64_t>(plan.workspace_bytes)}, DType::UInt8);
  const void* one = scale_of_one(x.dtype());
  const size_t written = backend::written_operand(pass);
  const Turn turn(
      {touching(x, written == 0), touching(w, written == 1), touching(y, written == 2), touching(workspace, true)});
  if (pass == ConvolutionPass::Forward) {
    return cudnnConvolutionForward(dnn_handle(turn), one, plan.x.get(), x.data(), plan.w.get(), w.data(),
                                   plan.convolution.get(), static_cast<cudnnConvolutionFwdAlgo_t>(plan.algorithm),
                                   workspace.data(), plan.workspace_bytes, &kZeroScale, plan.y.get(), y.data());
  }
  if (pass == ConvolutionPass::InputGradient) {
    return cudnnConvolutionBackwardData(dnn_handle(turn), one, plan.w.get(), w.data(), plan.y.get(), y.data(),
                                        plan.convolution.get(),
                                        static_cast<cudnnConvolutionBwdDataAlgo_t>(plan.algorithm), workspace.data(),
                                        plan.workspace_bytes, &kZeroScale, plan.x.get(), x.data());
  }
  return cudnnConvolutionBackwardFilter(dnn_handle(turn), one, plan.x.get(), x.data(), plan.y.get(), y.data(),
                                        plan.convolution.get(),
                                        static_cast<cudnnConvolutionBwdFilterAlgo_t>(plan.algorithm), workspace.data(),
                                        plan.workspace_bytes, &kZeroScale, plan.w.get(), w.data());
}

// Unlike cudnnAddTensor, this takes every dtype and address, and writes any layout.
void add_bias(const View& sums, const View& bias, const View& y) {
  Dims channels(y.rank(), 1);
  channels[1] = y.shape(1);
  const DType wide = compute_type(y.dtype());
  const View* const outputs[] = {&y};
  backend::map({.code = {{Opcode::Load, y.dtype(), 0},
                         {Opcode::Load, y.dtype(), 1},
                         {Opcode::Cast, wide, 0, 1, {0}},
                         {Opcode::Cast, wide, 0, 1, {1}},
                         {Opcode::Formula, wide, formulas::kTraits<formulas::Add>.number, 2, {2, 3}}},
                .results = {4},
                .inputs = {sums, bias.restrided(channels, Dims(y.rank(), 1))}},
               outputs);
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
  const cudnnStatus_t status = cuda::run(pass, *plan, ready);
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return false;
  cuda::check(status);
  if (pass == ConvolutionPass::Forward && bias != nullptr) {
    cuda::add_bias(views[2], *bias, y);
  } else if (views[written].data() != given[written]->data()) {
    copy(staged(written), *given[written]);
  }
  return true;
}
