// Pooling on oneDNN, for float32 images with their channels last. With them first, the composed form is faster.

#include "backend/pooling.h"

#ifdef ND4J_ONEDNN

#include <cmath>

#include "backend/cpu/onednn.h"
#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/matrices.h"
#include "backend/primitives.h"

namespace nd4j::cpu {
namespace {

using backend::PoolingKind;
using backend::PoolingSpec;
using dnnl::memory;

constexpr size_t kCachedPlans = 256;
constexpr int64_t kLeastElements = 4096;

struct Plan {
  dnnl::pooling_forward forward;
  dnnl::pooling_backward backward;
  memory::desc winners;
};

std::shared_ptr<Plan> make_plan(const PoolingSpec& spec, const View& x, const View& y, bool is_gradient) {
  const auto algorithm = spec.kind == PoolingKind::Max       ? dnnl::algorithm::pooling_max
                         : spec.kind == PoolingKind::Average ? dnnl::algorithm::pooling_avg_exclude_padding
                                                             : dnnl::algorithm::pooling_avg_include_padding;
  const Geometry geometry(spec.geometry);
  const dnnl::pooling_forward::primitive_desc forward(
      engine(), is_gradient ? dnnl::prop_kind::forward_training : dnnl::prop_kind::forward_inference, algorithm,
      layout_of(x), layout_of(y), geometry.strides, dims_of(spec.taps), geometry.gaps, geometry.before, geometry.after,
      {}, true);
  if (!is_fast(forward)) return nullptr;
  auto plan = std::make_shared<Plan>(Plan{.forward = forward, .winners = forward.workspace_desc()});
  if (!is_gradient) return plan;
  const dnnl::pooling_backward::primitive_desc backward(engine(), algorithm, layout_of(x), layout_of(y),
                                                        geometry.strides, dims_of(spec.taps), geometry.gaps,
                                                        geometry.before, geometry.after, forward, {}, true);
  if (!is_fast(backward)) return nullptr;
  plan->backward = backward;
  return plan;
}

// oneDNN's maximum passes over NaN, and is never below the lowest finite float.
bool is_finite(const View& dense) {
  const View sum = View::allocate({1}, DType::Float32);
  backend::reduce(
      {.code = {{Opcode::Load, DType::Float32}}, .results = {0}, .inputs = {dense.restrided({dense.size()}, {1})}},
      {dense.size()}, {Reducer::Sum, 1}, sum);
  return std::isfinite(*static_cast<const float*>(sum.data()));
}

void run(const Plan& plan, bool is_max, const View& x, const View& y, const View* dx) {
  dnnl::stream stream(engine());
  const memory images(layout_of(x), engine(), x.data());
  const memory pooled(layout_of(y), engine(), y.data());
  if (dx == nullptr) return plan.forward.execute(stream, {{DNNL_ARG_SRC, images}, {DNNL_ARG_DST, pooled}});

  const Scratch maxima(is_max ? y.bytes() : 0);
  const Scratch positions(plan.winners.get_size());
  const memory winners(plan.winners, engine(), positions.data());
  if (is_max) {
    plan.forward.execute(stream, {{DNNL_ARG_SRC, images},
                                  {DNNL_ARG_DST, memory(layout_of(y), engine(), maxima.data())},
                                  {DNNL_ARG_WORKSPACE, winners}});
  }
  plan.backward.execute(stream, {{DNNL_ARG_DIFF_DST, pooled},
                                 {DNNL_ARG_WORKSPACE, winners},
                                 {DNNL_ARG_DIFF_SRC, memory(layout_of(x), engine(), dx->data())}});
}

}  // namespace
}  // namespace nd4j::cpu

bool nd4j::backend::pool(const PoolingSpec& spec, const View& x, const View& y, const View* dx) try {
  if (x.dtype() != DType::Float32 || x.size() < cpu::kLeastElements || x.shape(1) < 4) return false;
  if (!is_dense_with_channels_last(x) || !is_dense_with_channels_last(y) ||
      (dx != nullptr && !is_dense_with_channels_last(*dx)))
    return false;
  const bool is_max = spec.kind == PoolingKind::Max;
  if (is_max && !cpu::is_finite(x)) return false;

  const cpu::Team team(static_cast<double>(y.size() * element_count(spec.taps)) * 0.1, y.size());
  const cpu::LibraryThreads threads(team.size());
  PlanKey key = plan_key(spec, x, y);
  key.add({static_cast<int64_t>(dx != nullptr), team.size()});
  static auto* const kPlans = new PlanCache<cpu::Plan>(cpu::kCachedPlans);
  const auto plan = kPlans->find_or_make(key, [&] { return cpu::make_plan(spec, x, y, dx != nullptr); });
  if (plan != nullptr) cpu::run(*plan, is_max, x, y, dx);
  return plan != nullptr;
} catch (const dnnl::error& error) {
  cpu::rethrow(error);
}

#else

bool nd4j::backend::pool(const PoolingSpec&, const View&, const View&, const View*) { return false; }

#endif
