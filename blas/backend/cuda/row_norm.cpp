#include <bit>

#include "backend/cuda/launch.h"
#include "backend/primitives.h"
#include "core/dtypes.h"

bool nd4j::backend::normalize_rows(RowNorm norm, const View& x, int axis, const View& output) {
  using namespace cuda;
  constexpr int64_t kMostElementsPerThread = 32;
  const int64_t length = x.shape()[axis];
  const bool is_dense = x.strides()[axis] == 1 && output.strides()[axis] == 1;
  if (length > (is_dense ? kThreads : 1) * kMostElementsPerThread) return false;

  const Program program{.code = {{Opcode::Load, x.dtype()}}, .results = {0}, .inputs = {x}};
  const Views views{&output, &x};
  const Loop rows(x.shape(), ~(AxisSet{1} << axis), views, 1);
  const Loop row(x.shape(), AxisSet{1} << axis, views, 1);
  KernelSpec spec(program, "row_norm.cuh", "Softmax", needs_wide_index(views, x.size()));
  spec.output_types = {x.dtype()};
  choose_accesses(spec, views, 0, row, &rows);

  const auto packs = static_cast<int64_t>(std::bit_ceil<uint64_t>(divide_up(length, spec.pack)));
  // A row that is not dense goes to one thread, so that neighbouring threads take neighbouring rows.
  const int64_t lanes =
      is_dense ? std::clamp<int64_t>(packs * spec.pack / 16, std::min<int64_t>(packs, 32), kThreads) : 1;
  spec.names = {name_of(x.dtype()), name_of(compute_type(x.dtype()))};
  spec.numbers = {static_cast<int>(norm == RowNorm::LogSoftmax), used_levels(rows), static_cast<int>(lanes),
                  static_cast<int>(packs / lanes)};
  Parameters parameters(views, program);
  parameters.add(rows, used_levels(rows));
  parameters.add(row, 1, spec.pack);
  parameters.add({rows.size(), length});
  launch(spec, parameters, divide_up(rows.size(), kThreads / lanes));
  return true;
}
