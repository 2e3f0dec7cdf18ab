// Convolution in float32: Winograd's where that pays, and otherwise on oneDNN.

#include "backend/convolution.h"

#include "backend/cpu/winograd.h"

#ifdef ND4J_ONEDNN

#include <ranges>

#include "backend/cpu/onednn.h"
#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/matrices.h"

namespace nd4j::cpu {
namespace {

using backend::ConvolutionOperands;
using backend::ConvolutionPass;
using backend::WindowGeometry;
using dnnl::memory;

constexpr size_t kCachedPlans = 256;
// Measured: below this, changing layouts and entering oneDNN take longer than the composed pass.
constexpr double kLeastMultiplications = 2e4;

// Whether the elements fill one block in some order of the axes, for which oneDNN has fast changes of layout.
bool is_compact(const View& view) {
  return view.lowest_offset() == 0 && view.highest_offset() + 1 == view.size() &&
         std::ranges::none_of(std::views::iota(0, view.rank()),
                              [&](int axis) { return view.strides()[axis] == 0 && view.shape(axis) > 1; });
}

// An operand in the caller's layout and in the kernel's, which are often the same.
struct Operand {
  int role = 0;
  memory::desc given;
  memory::desc wanted;
  bool is_staged = false;
  dnnl::reorder reorder;  // Only for blocked layouts: our own transposes are twice as fast.

  Operand(int argument, const View& view, const memory::desc& layout, bool is_written)
      : role(argument), given(layout_of(view)), wanted(layout) {
    is_staged = given != wanted;
    if (!is_staged || (wanted.get_inner_nblks() == 0 && wanted.get_size() == view.bytes())) return;
    reorder =
        dnnl::reorder::primitive_desc(engine(), is_written ? wanted : given, engine(), is_written ? given : wanted);
  }

  [[nodiscard]] size_t staged_bytes() const { return is_staged ? wanted.get_size() : 0; }

  void move(const dnnl::stream& stream, const View& view, memory staged, bool is_written) const {
    if (reorder) {
      memory own(given, engine(), view.data());
      reorder.execute(stream, is_written ? staged : own, is_written ? own : staged);
    } else if (is_staged) {
      const View other(staged.get_data_handle(), view.dtype(), view.shape(), wanted.get_strides());
      backend::copy(is_written ? other : view, is_written ? view : other);
    }
  }
};

struct Plan {
  dnnl::primitive kernel;
  memory::desc scratchpad;
  // The two that are read, and then the one that is written.
  std::vector<Operand> operands;
};

using Views = std::array<const View*, 3>;

std::shared_ptr<Plan> plan_with(const dnnl::primitive_desc& kernel, const Views& views, std::array<int, 3> roles) {
  if (!is_fast(kernel)) return nullptr;
  auto plan = std::make_shared<Plan>(dnnl::primitive(kernel), kernel.scratchpad_desc());
  for (size_t i = 0; i < views.size(); ++i)
    plan->operands.emplace_back(roles[i], *views[i], kernel.query_md(dnnl::query::exec_arg_md, roles[i]), i == 2);
  return plan;
}

std::shared_ptr<Plan> make_plan(ConvolutionPass pass, const WindowGeometry& geometry,
                                const ConvolutionOperands& operands, const Views& views) {
  const auto any_layout = [](const View& view) {
    return memory::desc(dims_of(view.shape()), memory::data_type::f32, memory::format_tag::any);
  };
  // Left to choose, the depthwise gradients take blocked layouts, and changing to those costs more than the kernel.
  const bool keeps_layout = pass != ConvolutionPass::Forward && operands.w.rank() == operands.x.rank() + 1 &&
                            operands.w.shape(2) == 1 && backend::is_dense_with_channels_last(operands.x) &&
                            backend::is_dense_with_channels_last(operands.y);
  const memory::desc x = keeps_layout ? layout_of(operands.x) : any_layout(operands.x);
  const memory::desc w = any_layout(operands.w);
  const memory::desc y = keeps_layout ? layout_of(operands.y) : any_layout(operands.y);
  const memory::desc bias = operands.bias != nullptr ? layout_of(*operands.bias) : memory::desc();
  const auto [strides, gaps, before, after] = Geometry(geometry);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  constexpr auto kDirect = dnnl::algorithm::convolution_direct;
  constexpr bool kMayBeEmpty = true;

  const auto kind = pass == ConvolutionPass::Forward ? dnnl::prop_kind::forward_inference : dnnl::prop_kind::forward;
  const dnnl::convolution_forward::primitive_desc forward(engine(), kind, kDirect, x, w, bias, y, strides, gaps, before,
                                                          after, attributes, kMayBeEmpty);
  if (pass == ConvolutionPass::Forward || !forward)
    return plan_with(forward, views, {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST});
  if (pass == ConvolutionPass::InputGradient) {
    return plan_with(dnnl::convolution_backward_data::primitive_desc(engine(), kDirect, x, w, y, strides, gaps, before,
                                                                     after, forward, attributes, kMayBeEmpty),
                     views, {DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_SRC});
  }
  return plan_with(dnnl::convolution_backward_weights::primitive_desc(engine(), kDirect, x, w, y, strides, gaps, before,
                                                                      after, forward, attributes, kMayBeEmpty),
                   views, {DNNL_ARG_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_WEIGHTS});
}

void run(const Plan& plan, const Views& views, const View* bias) {
  dnnl::stream stream(engine());
  const Scratch scratchpad(plan.scratchpad.get_size());
  const Scratch staged[] = {Scratch(plan.operands[0].staged_bytes()), Scratch(plan.operands[1].staged_bytes()),
                            Scratch(plan.operands[2].staged_bytes())};
  std::unordered_map<int, memory> arguments{
      {DNNL_ARG_SCRATCHPAD, memory(plan.scratchpad, engine(), scratchpad.data())}};
  if (bias != nullptr) arguments.emplace(DNNL_ARG_BIAS, memory(layout_of(*bias), engine(), bias->data()));
  for (size_t i = 0; i < views.size(); ++i) {
    const Operand& operand = plan.operands[i];
    arguments[operand.role] = memory(operand.wanted, engine(), operand.is_staged ? staged[i].data() : views[i]->data());
    if (i < 2) operand.move(stream, *views[i], arguments[operand.role], false);
  }
  plan.kernel.execute(stream, arguments);
  plan.operands[2].move(stream, *views[2], arguments[plan.operands[2].role], true);
}

// Measured: oneDNN's vectors run along the channels, which wastes them where there are few, and for 1x1 kernels its
// changes of layout cost more than it gains.
bool is_faster_composed(ConvolutionPass pass, const ConvolutionOperands& operands) {
  const View& w = operands.w;
  const int64_t inputs = w.shape(2);
  if (w.shape(0) != 1) return false;
  if (operands.x.strides().back() != 1) return pass == ConvolutionPass::InputGradient && inputs < 8;
  if (w.size() == w.shape(1) * inputs) return operands.x.size() / inputs == operands.y.size() / w.shape(1);
  return pass == ConvolutionPass::Forward ? inputs == 1 : inputs < 32 && inputs % 8 != 0;
}

bool convolve_compact(ConvolutionPass pass, const WindowGeometry& geometry, const ConvolutionOperands& operands,
                      double multiplications) {
  const auto& [x, w, y, bias] = operands;
  const Views views = pass == ConvolutionPass::Forward         ? Views{&x, &w, &y}
                      : pass == ConvolutionPass::InputGradient ? Views{&y, &w, &x}
                                                               : Views{&x, &y, &w};
  // The team does not last, or the copies around the kernel would count as a second caller.
  const int thread_count = Team(multiplications * 0.02, y.size()).size();
  const LibraryThreads threads(thread_count);
  // A kernel is made for a number of threads.
  backend::PlanKey key = backend::plan_key(pass, geometry, operands);
  key.words.push_back(thread_count);
  static auto* const kPlans = new backend::PlanCache<Plan>(kCachedPlans);
  const std::shared_ptr<Plan> plan =
      kPlans->find_or_make(key, [&] { return make_plan(pass, geometry, operands, views); });
  if (plan != nullptr) run(*plan, views, bias);
  return plan != nullptr;
}

}  // namespace
}  // namespace nd4j::cpu

bool nd4j::backend::convolve(ConvolutionPass pass, const WindowGeometry& geometry,
                             const ConvolutionOperands& operands) try {
  const int64_t each = operands.w.size() / operands.y.shape(1);
  const double multiplications = static_cast<double>(operands.y.size()) * static_cast<double>(each);
  if (operands.x.dtype() != DType::Float32 || multiplications < cpu::kLeastMultiplications) return false;
  if (cpu::winograd_convolve(pass, geometry, operands)) return true;

  if (cpu::is_faster_composed(pass, operands)) return false;

  View views[] = {operands.x, operands.w.shape(0) == 1 ? operands.w.selected(0, 0) : operands.w, operands.y};
  View& result = views[written_operand(pass)];
  const View target = result;
  for (View& view : views) {
    if (cpu::is_compact(view)) continue;
    view = &view == &result ? View::allocate(view.shape(), view.dtype()) : dense_copy(view, view.dtype());
  }
  if (!cpu::convolve_compact(pass, geometry, {views[0], views[1], views[2], operands.bias}, multiplications))
    return false;
  if (result.data() != target.data()) copy(result, target);
  return true;
} catch (const dnnl::error& error) {
  cpu::rethrow(error);
}

#else

bool nd4j::backend::convolve(ConvolutionPass pass, const WindowGeometry& geometry,
                             const ConvolutionOperands& operands) {
  return cpu::winograd_convolve(pass, geometry, operands);
}

#endif
