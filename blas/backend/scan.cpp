// A long run is cut into chunks. The chunks' totals are scanned first, and each chunk then starts from its own.

#include "backend/scan.h"

#include "backend/for_each.h"
#include "backend/loop.h"
#include "core/device_memory.h"

#ifdef __CUDACC__
#include "backend/cuda/scan_rows.h"
#endif

namespace nd4j::backend {
namespace {

// One call of a body takes a chunk of this many steps, for this many neighbouring runs. A GPU needs many small calls.
// A CPU gains from chunks only where threads make up for the second pass.
#ifdef __CUDACC__
constexpr int64_t kChunk = 64;
constexpr int64_t kWidth = 1;
constexpr int64_t kFlagsPerCall = 32;
#else
constexpr int64_t kChunk = int64_t{1} << 21;
constexpr int64_t kWidth = 512;
constexpr int64_t kFlagsPerCall = 4096;
#endif

template <class T>
struct Runs {
  T* data;
  int64_t outer_stride;
  int64_t step;
  int64_t inner_stride;

  [[nodiscard]] ND4J_BODY T* at(int64_t outer, int64_t position, int64_t inner) const {
    return data + outer * outer_stride + position * step + inner * inner_stride;
  }
};

template <class T>
Runs<T> runs_of(const View& view) {
  return {static_cast<T*>(view.data()), view.strides()[0], view.strides()[1], view.strides()[2]};
}

template <class T>
using Total = std::conditional_t<std::is_floating_point_v<T>, double, T>;

// With kWrites, scans a chunk from the total in `totals`, if there are any. Without, puts the chunk's total there.
template <class T, bool kMultiplies, bool kWrites>
struct ScanChunk {
  Runs<const T> source;
  Runs<T> target;
  Runs<Total<T>> totals;
  int64_t length;
  int64_t inner;
  int64_t chunks;
  int64_t tiles;
  bool exclusive;

  ND4J_BODY static Total<T> join(Total<T> a, Total<T> b) { return kMultiplies ? a * b : a + b; }

  ND4J_BODY void write(T* result, Total<T> before, Total<T> after) const {
    if (kWrites) *result = static_cast<T>(exclusive ? before : after);
  }

  ND4J_BODY void advance(Total<T>& total, T value, T* result) const {
    const Total<T> before = total;
    total = join(before, value);
    write(result, before, total);
  }

  // Each step waits for the last. Two floats join first, which halves the waiting and, in float64, cannot overflow.
  [[nodiscard]] ND4J_BODY Total<T> scan_one(Total<T> total, const T* from, T* to, int64_t steps) const {
    const int64_t from_step = source.step;
    const int64_t to_step = target.step;
    int64_t i = 0;
    for (; std::is_same_v<T, float> && i + 1 < steps; i += 2) {
      const Total<T> first = from[i * from_step];
      const Total<T> pair = join(first, from[(i + 1) * from_step]);
      const Total<T> middle = join(total, first);
      const Total<T> before = total;
      total = join(total, pair);
      write(to + i * to_step, before, middle);
      write(to + (i + 1) * to_step, middle, total);
    }
    for (; i < steps; ++i) advance(total, from[i * from_step], to + i * to_step);
    return total;
  }

  ND4J_BODY void operator()(int64_t call) const {
    const bool is_whole = tiles == 1 && chunks == 1;  // Short runs cannot afford the divisions.
    const int64_t first = is_whole ? 0 : call % tiles * kWidth;
    const int64_t chunk = is_whole ? 0 : call / tiles % chunks;
    const int64_t outer = is_whole ? call : call / tiles / chunks;
    const int64_t width = inner - first < kWidth ? inner - first : kWidth;
    const int64_t steps = length - chunk * kChunk < kChunk ? length - chunk * kChunk : kChunk;
    const T* from = source.at(outer, chunk * kChunk, first);
    T* to = target.at(outer, chunk * kChunk, first);
    const auto start = [&](int64_t j) {
      return kWrites && chunks > 1 ? *totals.at(outer, chunk, first + j) : Total<T>{kMultiplies};
    };
    if (width == 1) {
      const Total<T> total = scan_one(start(0), from, to, steps);
      if (!kWrites) *totals.at(outer, chunk, first) = total;
      return;
    }

    const ScanChunk local = *this;  // Cannot alias the results.
    Total<T> running[kWidth];
    for (int64_t j = 0; j < width; ++j) running[j] = start(j);
    for (int64_t i = 0; i < steps; ++i, from += source.step, to += target.step) {
      for (int64_t j = 0; j < width; ++j)
        local.advance(running[j], from[j * local.source.inner_stride], to + j * local.target.inner_stride);
    }
    for (int64_t j = 0; !kWrites && j < width; ++j) *totals.at(outer, chunk, first + j) = running[j];
  }
};

template <class T, bool kMultiplies>
void scan_forward(const View& x, bool exclusive, const View& output) {
  const int64_t length = x.shape(1);
  const int64_t inner = x.shape(2);
  const int64_t chunks = divide_up(length, kChunk);
  const int64_t tiles = divide_up(inner, kWidth);
  const int64_t calls = x.shape(0) * chunks * tiles;
  const double nanoseconds = 0.5 * static_cast<double>(x.size()) / static_cast<double>(calls) + 10;
  const Runs<const T> source = runs_of<const T>(x);
  const Runs<T> target = runs_of<T>(output);
  View totals;
  Runs<Total<T>> starts{};
  if (chunks > 1) {
    totals = View::allocate({x.shape(0), chunks, inner}, dtype_of<Total<T>>);
    starts = runs_of<Total<T>>(totals);
    for_each(calls, nanoseconds,
             ScanChunk<T, kMultiplies, false>{source, target, starts, length, inner, chunks, tiles, exclusive});
    scan_forward<Total<T>, kMultiplies>(totals, true, totals);
  }
  for_each(calls, nanoseconds,
           ScanChunk<T, kMultiplies, true>{source, target, starts, length, inner, chunks, tiles, exclusive});
}

template <class T>
void scan_as(const View& x, const ScanSpec& spec, const View& output) {
  spec.multiplies ? scan_forward<T, true>(x, spec.exclusive, output)
                  : scan_forward<T, false>(x, spec.exclusive, output);
}

struct CountFlags {
  const uint8_t* flags;
  int64_t size;
  int64_t* counts;

  ND4J_BODY void operator()(int64_t call) const {
    const int64_t end = (call + 1) * kFlagsPerCall < size ? (call + 1) * kFlagsPerCall : size;
    uint16_t count = 0;
    for (int64_t i = call * kFlagsPerCall; i < end; ++i) count += flags[i] != 0 ? 1 : 0;
    counts[call] = count;
  }
};

struct ListFlags {
  const uint8_t* flags;
  const int64_t* ends;
  int64_t* positions;

  // Every position is written, and kept only if its flag is set: a branch would be mispredicted.
  ND4J_BODY void operator()(int64_t call) const {
    const int64_t end = ends[call];
    for (int64_t i = call * kFlagsPerCall, next = call == 0 ? 0 : ends[call - 1]; next < end; ++i) {
      positions[next] = i;
      next += flags[i] != 0 ? 1 : 0;
    }
  }
};

}  // namespace

void scan(const View& x, const ScanSpec& spec, const View& output) {
  if (spec.reverse) {
    const Slice backwards{.step = -1};
    return scan(x.sliced(1, backwards), {spec.multiplies, spec.exclusive}, output.sliced(1, backwards));
  }
#ifdef __CUDACC__
  // Threads with a chunk each would read addresses far apart.
  if (x.shape(2) == 1 && x.shape(1) > kChunk) return cuda::scan_rows(x, spec, output);
#endif
  if (x.dtype() == DType::Float32) return scan_as<float>(x, spec, output);
  if (x.dtype() == DType::Float64) return scan_as<double>(x, spec, output);
  size_of(x.dtype()) == 4 ? scan_as<uint32_t>(x, spec, output) : scan_as<uint64_t>(x, spec, output);
}

View true_positions(const View& flags) {
  if (flags.size() == 0) return View::allocate({0}, DType::Int64);
  const int64_t calls = divide_up(flags.size(), kFlagsPerCall);
  const View counts = View::allocate({1, calls, 1}, DType::Int64);
  const auto* bytes = static_cast<const uint8_t*>(flags.data());
  auto* ends = static_cast<int64_t*>(counts.data());
  for_each(calls, 0.05 * kFlagsPerCall, CountFlags{bytes, flags.size(), ends});
  if (calls > 1) scan(counts, {}, counts);
  int64_t count = 0;
  device::download(&count, ends + calls - 1, sizeof count);
  View positions = View::allocate({count}, DType::Int64);
  for_each(calls, 0.4 * kFlagsPerCall, ListFlags{bytes, ends, static_cast<int64_t*>(positions.data())});
  return positions;
}

}  // namespace nd4j::backend
