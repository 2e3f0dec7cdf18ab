// Each thread owns a part of the target, and goes through all the positions in order.

#include <mutex>
#include <vector>

#include "backend/combine.h"
#include "backend/cpu/kernels.h"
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
  const int64_t ahead = cpu::rows_ahead(2 * width * sizeof(T));
  for (int64_t i = 0; i < count; ++i) {
    if (i + ahead < count) {
      cpu::prefetch_row(moves[i + ahead].target, width * sizeof(T));
      cpu::prefetch_row(moves[i + ahead].update, width * sizeof(T));
    }
    T* __restrict target = reinterpret_cast<T*>(moves[i].target);
    const T* __restrict update = reinterpret_cast<const T*>(moves[i].update);
    if constexpr (kCombine == Combine::Assign) {
      cpu::copy_row(target, update, width);
    } else {
      for (int64_t j = 0; j < width; ++j) target[j] = combined<kCombine>(target[j], update[j]);
    }
  }
}

template <class T>
void stream_rows(const Move* moves, int64_t count, int64_t width) {
  const cpu::Kernels& kernels = cpu::kernels();
  const int64_t ahead = cpu::rows_ahead(width * sizeof(T));
  for (int64_t i = 0; i < count; ++i) {
    if (i + ahead < count) cpu::prefetch_row(moves[i + ahead].update, width * sizeof(T));
    kernels.stream(moves[i].target, moves[i].update, width * sizeof(T));
  }
  kernels.fence();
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
  constexpr int64_t kBatch = 1024;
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
void combine_elements(T* to, int64_t to_step, uint64_t rows, const View& positions, const View& updates, Range turns) {
  const T* const from = static_cast<const T*>(updates.data());
  const auto* position = static_cast<const int64_t*>(positions.data());
  const int64_t from_step = updates.strides()[0];
  for (int64_t i = turns.begin; i < turns.end; ++i) {
    if (static_cast<uint64_t>(position[i]) >= rows) continue;
    T& held = to[position[i] * to_step];
    held = combined<kCombine>(held, from[i * from_step]);
  }
}

// Integer sums come out the same in any order, so threads may split the updates and keep totals of their own.
template <class T>
void add_to_few(const View& target, const View& positions, const View& updates) {
  std::mutex mutex;
  cpu::parallel_for(positions.size(), 0.5 * static_cast<double>(positions.size()), [&](int64_t begin, int64_t end) {
    std::vector<T> totals(target.size());
    combine_elements<Combine::Add>(totals.data(), 1, totals.size(), positions, updates, {begin, end});
    const std::scoped_lock lock(mutex);
    for (int64_t row = 0; row < target.size(); ++row) {
      T& held = static_cast<T*>(target.data())[row * target.strides()[0]];
      held = combined<Combine::Add>(held, totals[row]);
    }
  });
}

template <Combine kCombine, class T>
struct Scatter {
  static void run(const View& target, const View& positions, const View& updates) {
    const int64_t columns = target.shape()[1];
    const int64_t step = target.strides()[0];
    if constexpr (kCombine == Combine::Assign) {
      if (cpu::streams_rows(std::min(target.bytes(), updates.bytes()), target.data(), step * sizeof(T),
                            columns * sizeof(T)))
        return scatter_rows(stream_rows<T>, target, positions, updates);
    }
    if (columns > 1) return scatter_rows(combine_rows<kCombine, T>, target, positions, updates);
    if constexpr (kCombine == Combine::Add && std::is_integral_v<T>) {
      if (positions.size() / 256 >= target.size()) return add_to_few<T>(target, positions, updates);
    }
    combine_elements<kCombine>(static_cast<T*>(target.data()), step, target.size(), positions, updates,
                               {0, positions.size()});
  }
};

}  // namespace

void scatter(Combine combine, const View& target, const View& positions, const View& updates) {
  dispatch_scatter<Scatter>(combine, target, positions, updates);
}

}  // namespace nd4j::backend
