#include "ops/convolution/tap_positions.h"

#include "backend/for_each.h"

namespace nd4j::ops {
namespace {

// Turns one row of taps into positions, in place.
struct LocateRow {
  int64_t* taps;
  WindowAxis down;
  WindowAxis across;
  int64_t channels;
  int64_t steps[3];

  ND4J_BODY static int64_t coordinate(const WindowAxis& axis, int64_t window, int64_t tap) {
    const int64_t at = window * axis.stride + tap * axis.dilation - axis.padding;
    return at < 0 ? 0 : at < axis.extent ? at : axis.extent - 1;
  }

  ND4J_BODY void operator()(int64_t row) const {
    const int64_t start = row / down.positions % channels * steps[0];
    const int64_t line = row % down.positions;
    const double per_line = 1 / static_cast<double>(across.taps);  // Integers divide several times as slowly.
    for (int64_t i = 0; i < across.positions; ++i) {
      int64_t& tap = taps[row * across.positions + i];
      const auto tap_line = static_cast<int64_t>((static_cast<double>(tap) + 0.5) * per_line);
      tap = start + coordinate(down, line, tap_line) * steps[1] +
            coordinate(across, i, tap - tap_line * across.taps) * steps[2];
    }
  }
};

}  // namespace

void find_in_images(const Windows& windows, const NDArray& taps, const Dims& steps, const NDArray& out) {
  const WindowAxis& across = windows.axes()[1];
  backend::for_each(
      taps.size() / across.positions, 10 + 2 * static_cast<double>(across.positions),
      LocateRow{taps.data<int64_t>(), windows.axes()[0], across, taps.shape(1), {steps[1], steps[2], steps[3]}});
  out.assign(taps);
}

}  // namespace nd4j::ops
