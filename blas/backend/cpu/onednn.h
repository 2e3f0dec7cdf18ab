#pragma once

// Views and windows as oneDNN takes them.

#include <oneapi/dnnl/dnnl.hpp>

#include "backend/convolution.h"
#include "core/require.h"

namespace nd4j::cpu {

inline const dnnl::engine& engine() {
  static const auto* const kEngine = new dnnl::engine(dnnl::engine::kind::cpu, 0);
  return *kEngine;
}

inline dnnl::memory::dims dims_of(const Dims& dims, int64_t added = 0) {
  dnnl::memory::dims result;
  for (const int64_t value : dims) result.push_back(value + added);
  return result;
}

inline dnnl::memory::desc layout_of(const View& view) {
  // The stride of an axis of one element means nothing to us, but oneDNN checks that it overlaps no other.
  dnnl::memory::dims strides = dims_of(view.strides());
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape(axis) > 1) continue;
    strides[axis] = axis == view.rank() - 1 ? 1 : view.highest_offset() + 1;
  }
  return {dims_of(view.shape()), dnnl::memory::data_type::f32, strides};
}

struct Geometry {
  dnnl::memory::dims strides;
  dnnl::memory::dims gaps;
  dnnl::memory::dims before;
  dnnl::memory::dims after;

  explicit Geometry(const backend::WindowGeometry& windows)
      : strides(dims_of(windows.strides)),
        gaps(dims_of(windows.dilations, -1)),
        before(dims_of(windows.padding_before)),
        after(dims_of(windows.padding_after)) {
    for (int64_t& padding : after) padding = std::max<int64_t>(padding, 0);
  }
};

// The plain loops that oneDNN falls back on are slower than our composed forms.
inline bool is_fast(const dnnl::primitive_desc& kernel) {
  if (!kernel) return false;
  const std::string_view name = kernel.impl_info_str();
  return !name.starts_with("ref") && !name.starts_with("simple");
}

[[noreturn]] inline void rethrow(const dnnl::error& error) { fail("oneDNN failed: {}", error.what()); }

}  // namespace nd4j::cpu
