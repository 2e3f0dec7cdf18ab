// Each thread owns a part of the target, and goes through all the positions in order.

#include "backend/combine.h"
#include "backend/cpu/rows.h"
#include "backend/cpu/threads.h"

namespace nd4j::backend {
namespace {

struct Move {
  char* target;
  const char* update;
};

using RowKernel = void (*)(const Move* moves, int64_t count, int64_t width);

template <Combine kCombine, class T>
void combine_rows(const Move* moves, int64_t count, int64_t width) {
  for (int64_t i = 0; i < count; ++i) {
    if (i + cpu::kRowsAhead < count) cpu::prefetch_row(moves[i + cpu::kRowsAhead].target, width * sizeof(T));
    T* __restrict target = reinterpret_cast<T*>(moves[i].target);
    const T* __restrict update = reinterpret_cast<const T*>(moves[i].update);
    if constexpr (kCombine == Combine::Assign) {
      cpu::copy_row(target, update, width);
    } else {
      for (int64_t j = 0; j < width; ++j) target[j] = combined<kCombine>(target[j], update[j]);
    }
  }
}

struct Range {
  int64_t begin;
  int64_t end;
};

void scatter_part(RowKernel kernel, const View& target, const View& positions, const View& updates, Range rows,
                  Range columns) {
  const auto width = static_cast<int64_t>(size_of(target.dtype()));
  char* const to = static_cast<char*>(target.data()) + columns.begin * width;
  const char* const from = static_cast<const char*>(updates.data()) + columns.begin * width;
  const int64_t to_step = target.strides()[0] * width;
  const int64_t from_step = updates.strides()[0] * width;
  const auto* position = static_cast<const uint64_t*>(positions.data());

  // Listing a batch of moves first keeps an unpredictable branch out of the loop, and shows what to prefetch.
  constexpr int64_t kBatch = 512;
  Move moves[kBatch];
  for (int64_t i = 0; i < positions.size();) {
    int64_t count = 0;
    for (; count < kBatch && i < positions.size(); ++i) {
      const bool is_ours = position[i] - rows.begin < static_cast<uint64_t>(rows.end - rows.begin);
      moves[count] = {to + static_cast<int64_t>(position[i] * is_ours) * to_step, from + i * from_step};
      count += is_ours;
    }
    kernel(moves, count, columns.end - columns.begin);
  }
}

void scatter_rows(RowKernel kernel, const View& target, const View& positions, const View& updates) {
  constexpr int64_t kStrip = 1024;  // Columns.
  const int64_t rows = target.shape()[0];
  const int64_t columns = target.shape()[1];
  const double nanoseconds = 0.05 * static_cast<double>(updates.bytes()) + 2 * static_cast<double>(positions.size());
  // Threads that split the columns are evenly loaded whatever the positions. Those that split the rows each read all
  // the positions, so short rows are worth few threads.
  const bool splits_columns = columns / kStrip >= rows || columns >= 16 * kStrip;
  const cpu::Team team(nanoseconds, splits_columns ? columns / kStrip : std::min(rows, columns / 2));
  team.run(splits_columns ? columns : rows, [&](int64_t begin, int64_t end) {
    const Range part{begin, end};
    scatter_part(kernel, target, positions, updates, splits_columns ? Range{0, rows} : part,
                 splits_columns ? part : Range{0, columns});
  });
}

template <Combine kCombine, class T>
struct Scatter {
  static void run(const View& target, const View& positions, const View& updates) {
    if (target.shape()[1] > 1) return scatter_rows(combine_rows<kCombine, T>, target, positions, updates);
    T* const to = static_cast<T*>(target.data());
    const T* const from = static_cast<const T*>(updates.data());
    const auto* position = static_cast<const int64_t*>(positions.data());
    const auto rows = static_cast<uint64_t>(target.size());
    const int64_t to_step = target.strides()[0];
    const int64_t from_step = updates.strides()[0];
    for (int64_t i = 0, count = positions.size(); i < count; ++i) {
      if (static_cast<uint64_t>(position[i]) >= rows) continue;
      T& held = to[position[i] * to_step];
      held = combined<kCombine>(held, from[i * from_step]);
    }
  }
};

}  // namespace

void scatter(Combine combine, const View& target, const View& positions, const View& updates) {
  dispatch_scatter<Scatter>(combine, target, positions, updates);
}

}  // namespace nd4j::backend
