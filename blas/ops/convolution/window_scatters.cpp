#include "ops/convolution/window_scatters.h"

#include "backend/for_each.h"

namespace nd4j::ops {
namespace {

struct Triple {
  int64_t depth;
  int64_t height;
  int64_t width;

  [[nodiscard]] ND4J_BODY int64_t dot(int64_t d, int64_t h) const { return d * depth + h * height; }
};

// The extents or strides of columns. Spatial axes that they lack come first.
struct PerAxis {
  int64_t batch;
  int64_t channel;
  Triple taps;
  Triple positions;
};

PerAxis per_axis(const Dims& values, int64_t absent) {
  const size_t rank = values.size() / 2 - 1;
  const auto ending_at = [&](size_t last) {
    return Triple{rank > 2 ? values[last - 2] : absent, rank > 1 ? values[last - 1] : absent, values[last]};
  };
  return {values[0], values[1], ending_at(1 + rank), ending_at(1 + 2 * rank)};
}

// The windows of one channel of one image that differ only in their last coordinate.
struct Row {
  int64_t image;
  int64_t channel;
  int64_t depth;
  int64_t height;
};

template <class T>
struct Columns {
  T* data;
  PerAxis strides;

  explicit Columns(const View& view) : data(static_cast<T*>(view.data())), strides(per_axis(view.strides(), 0)) {}

  [[nodiscard]] ND4J_BODY T* start_of(const Row& row) const {
    return data + row.image * strides.batch + row.channel * strides.channel +
           strides.positions.dot(row.depth, row.height);
  }
};

// With kSlidingTaps not 0, windows are that wide, and each starts one tap after the last.
template <class T, int kSlidingTaps>
struct AddRow {
  Columns<const T> source;
  Columns<T> target;

  ND4J_BODY void operator()(const PerAxis& extents, const Row& row) const {
    for (int64_t d = 0; d < extents.taps.depth; ++d) {
      for (int64_t h = 0; h < extents.taps.height; ++h) {
        const T* from = source.start_of(row) + source.strides.taps.dot(d, h);
        T* to = target.start_of(row) + target.strides.taps.dot(d, h);
        if constexpr (kSlidingTaps == 0) {
          add_by_taps(extents, from, to);
        } else {
          add_sliding(extents.positions.width, from, to);
        }
      }
    }
  }

  // Positions are innermost: neighbouring windows share elements, but one tap of a row of them does not.
  ND4J_BODY void add_by_taps(const PerAxis& extents, const T* from, T* to) const {
    const int64_t from_step = source.strides.positions.width;
    const int64_t to_step = target.strides.positions.width;
    for (int64_t tap = 0; tap < extents.taps.width; ++tap) {
      const T* from_tap = from + tap * source.strides.taps.width;
      T* to_tap = to + tap * target.strides.taps.width;
      for (int64_t i = 0; i < extents.positions.width; ++i) to_tap[i * to_step] += from_tap[i * from_step];
    }
  }

  // The sums under the window stay in registers, and each goes to memory once, as the window leaves it.
  ND4J_BODY void add_sliding(int64_t count, const T* from, T* to) const {
    const int64_t from_step = source.strides.positions.width;
    const int64_t tap_step = source.strides.taps.width;
    const int64_t to_step = target.strides.taps.width;
    T sums[kSlidingTaps + 1] = {};
    for (int64_t i = 0; i < count; ++i) {
      for (int tap = 0; tap < kSlidingTaps; ++tap) sums[tap] = sums[tap + 1] + from[i * from_step + tap * tap_step];
      to[i * to_step] += sums[0];
    }
    for (int tap = 1; tap < kSlidingTaps; ++tap) to[(count - 1 + tap) * to_step] += sums[tap];
  }
};

// With kSide not 0, windows are squares of that side.
template <class T, int kSide>
struct AddRowAtMaxima {
  Columns<const T> keys;
  Columns<const T> amounts;
  Columns<T> target;

  // Searches a batch of windows before adding to any: a store to an address that depends on the keys would hold up
  // the loads that follow it.
  ND4J_BODY void operator()(const PerAxis& extents, const Row& row) const {
    constexpr int64_t kBatch = 32;
    const Triple taps = kSide == 0 ? extents.taps : Triple{1, kSide, kSide};
    const T* key = keys.start_of(row);
    const T* amount = amounts.start_of(row);
    T* to = target.start_of(row);
    for (int64_t first = 0; first < extents.positions.width; first += kBatch) {
      const int64_t end = first + kBatch < extents.positions.width ? first + kBatch : extents.positions.width;
      int64_t winners[kBatch];
      for (int64_t i = first; i < end; ++i)
        winners[i - first] =
            i * target.strides.positions.width + winning_offset(taps, key + i * keys.strides.positions.width);
      for (int64_t i = first; i < end; ++i) to[winners[i - first]] += amount[i * amounts.strides.positions.width];
    }
  }

  // Within the target's window.
  [[nodiscard]] ND4J_BODY int64_t winning_offset(const Triple& taps, const T* window) const {
    T best = *window;
    int64_t winner = 0;
    // Masks, because a branch on the data would be mispredicted half the time.
    int64_t is_open = -1;
    for (int64_t d = 0; d < taps.depth; ++d) {
      for (int64_t h = 0; h < taps.height; ++h) {
        for (int64_t w = 0; w < taps.width; ++w) {
          const T value = window[keys.strides.taps.dot(d, h) + w * keys.strides.taps.width];
          const int64_t offset = target.strides.taps.dot(d, h) + w * target.strides.taps.width;
          winner ^= (winner ^ offset) & is_open & -static_cast<int64_t>(!(value <= best));
          is_open &= -static_cast<int64_t>(value == value);  // NOLINT(misc-redundant-expression): false for NaN
          best = value > best ? value : best;
        }
      }
    }
    return winner;
  }
};

// One call takes a group of one image's channels, so no two calls write the same element.
template <class RowBody>
struct ForEachRow {
  PerAxis extents;
  int64_t group_size;
  int64_t groups;
  RowBody body;

  ND4J_BODY void operator()(int64_t i) const {
    const int64_t first = i % groups * group_size;
    const int64_t end = first + group_size < extents.channel ? first + group_size : extents.channel;
    for (int64_t d = 0; d < extents.positions.depth; ++d) {
      for (int64_t h = 0; h < extents.positions.height; ++h) {
        for (int64_t channel = first; channel < end; ++channel) body(extents, {i / groups, channel, d, h});
      }
    }
  }
};

// Where channels lie closer together than windows do, a group of them uses each cache line up at once.
template <class RowBody>
void for_each_row(const View& source, const View& target, const RowBody& body) {
  const auto interleaves = [](const View& view) {
    return std::abs(view.strides()[1]) < std::abs(view.strides().back());
  };
  const PerAxis extents = per_axis(source.shape(), 1);
  const int64_t group_size = interleaves(source) || interleaves(target) ? 16 : 1;
  const int64_t groups = (extents.channel + group_size - 1) / group_size;
  const int64_t calls = extents.batch * groups;
  backend::for_each(calls, 0.5 * static_cast<double>(source.size()) / static_cast<double>(calls),
                    ForEachRow<RowBody>{extents, group_size, groups, body});
}

template <class T, int kSlidingTaps = 0>
void add_as(const View& columns, const View& windows) {
  for_each_row(columns, windows, AddRow<T, kSlidingTaps>{Columns<const T>(columns), Columns<T>(windows)});
}

template <class T, int kSide = 0>
void add_at_maxima_as(const View& keys, const View& amounts, const View& windows) {
  for_each_row(keys, windows,
               AddRowAtMaxima<T, kSide>{Columns<const T>(keys), Columns<const T>(amounts), Columns<T>(windows)});
}

}  // namespace

// Here and below, float32 has bodies for the usual kernels, which are two to four times faster.
void add_to_windows(const View& columns, const View& windows) {
  if (columns.dtype() == DType::Float64) return add_as<double>(columns, windows);
  if (columns.dtype() == DType::UInt64) return add_as<uint64_t>(columns, windows);
  const PerAxis strides = per_axis(windows.strides(), 0);
  const int64_t sliding_taps =
      strides.taps.width == strides.positions.width ? per_axis(windows.shape(), 1).taps.width : 0;
  if (sliding_taps == 3) return add_as<float, 3>(columns, windows);
  if (sliding_taps == 5) return add_as<float, 5>(columns, windows);
  add_as<float>(columns, windows);
}

void add_at_maxima(const View& keys, const View& amounts, const View& windows) {
  if (keys.dtype() == DType::Float64) return add_at_maxima_as<double>(keys, amounts, windows);
  const Triple taps = per_axis(keys.shape(), 1).taps;
  const int64_t side = taps.depth == 1 && taps.height == taps.width ? taps.width : 0;
  if (side == 2) return add_at_maxima_as<float, 2>(keys, amounts, windows);
  if (side == 3) return add_at_maxima_as<float, 3>(keys, amounts, windows);
  add_at_maxima_as<float>(keys, amounts, windows);
}

}  // namespace nd4j::ops
