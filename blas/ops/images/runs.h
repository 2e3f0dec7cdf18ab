#pragma once

// for_each over a grid, in runs of columns: long ones on a CPU, where a body's loop over a run is vectorised and shares
// its setup, and single columns on a GPU.

#include <algorithm>

#include "backend/for_each.h"
#include "core/device_memory.h"

namespace nd4j::ops::images {

template <class Body>
struct Runs {
  Body body;
  int64_t columns;
  int64_t length;
  int64_t runs_per_row;

  ND4J_BODY void operator()(int64_t i) const {
    const int64_t row = runs_per_row == 1 ? i : i / runs_per_row;
    const int64_t begin = (i - row * runs_per_row) * length;
    // A local copy, which the compiler knows that no store through the body's pointers can change.
    const Body local = body;
    local(row, begin, begin + length < columns ? begin + length : columns);
  }
};

// Calls body(row, begin, end). `nanoseconds_each` is for one column.
template <class Body>
void for_each_run(int64_t rows, int64_t columns, double nanoseconds_each, const Body& body) {
  if (columns == 0) return;
  const int64_t length = device::is_host() ? std::min<int64_t>(columns, 4096) : 1;
  const int64_t runs_per_row = (columns + length - 1) / length;
  backend::for_each(rows * runs_per_row, nanoseconds_each * static_cast<double>(length),
                    Runs<Body>{body, columns, length, runs_per_row});
}

}  // namespace nd4j::ops::images
