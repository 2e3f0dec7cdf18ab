// The handle-free calls that deal in TADs.

#include "abi/guard.h"
#include "abi/storage.h"
#include "legacy/tads.h"
#include "nd4j/c_api.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

std::vector<int64_t> tad_offsets(const View& array, AxisSet axes) {
  std::vector<int64_t> offsets(array.tad_count(axes));
  for (int64_t i = 0; i < std::ssize(offsets); ++i) offsets[i] = array.tad_offset(axes, i);
  return offsets;
}

}  // namespace

int nd4j_describe_tads(const int64_t* shape_info, const int64_t* axes, int64_t axis_count, int64_t* tad_info,
                       const Nd4jArray* offsets) noexcept {
  return attempt_as("describe_tads", [&] {
    const View layout = view_of(nullptr, shape_info, "x");
    const AxisSet spanned = resolve_axes(list(axes, axis_count, "axes"), shape_info[0]);
    // A rank-0 empty array has the view of a vector.
    const AxisSet viewed = shape_info[0] == 0 ? all_axes(layout.rank()) : spanned;
    const NDArray target = required_array(offsets, "offsets");
    require(target.dtype() == DType::Int64 && target.shape() == Dims{layout.tad_count(viewed)},
            "offsets is {}, but there are {} TADs", target, layout.tad_count(viewed));
    std::ranges::copy(tad_shape_info(shape_info, spanned), &handle<int64_t>(tad_info, "tad_info"));
    target.copy_from_host(tad_offsets(layout, viewed).data(), DType::Int64);
  });
}

int nd4j_update_tads(int32_t operation, const Nd4jArray* x, const Nd4jArray* indices, const Nd4jArray* updates,
                     const int64_t* axes, int64_t axis_count) noexcept {
  return attempt_as("scatterUpdate", [&] {
    const NDArray table = required_array(x, "x");
    const NDArray positions = required_array(indices, "indices");
    const NDArray changes = required_array(updates, "updates");
    const AxisSet table_axes = resolve_axes(list(axes, axis_count, "axes"), table.rank());
    const AxisSet change_axes = resolve_axes(list(axes, axis_count, "axes"), changes.rank());
    require(is_integer(positions.dtype()) && positions.size() == changes.tad_count(change_axes),
            "{} updates need as many integer indices, but got {}", changes.tad_count(change_axes), positions);
    if (positions.size() == 0) return;
    std::vector<int64_t> targets = positions.to_vector<int64_t>();
    const int64_t count = table.tad_count(table_axes);
    for (int64_t& target : targets) {
      require(target >= 0 && target < count, "index {} is out of range for {} TADs", target, count);
      target = table.tad_offset(table_axes, target);
    }
    legacy::scatter_update(operation, {table.tad(table_axes, 0), targets},
                           {changes.tad(change_axes, 0), tad_offsets(changes, change_axes)});
  });
}
