// Each block is reduced in vectors of its own type, then folded into 8-byte accumulators.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/reductions.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

template <class T>
using Wide =
    std::conditional_t<std::is_floating_point_v<T>, double, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

constexpr size_t kUnroll = 4;  // Independent vectors in flight, to hide the latency of an addition.

template <class T>
const T* row_of(const ReduceBlock& block, int64_t row) {
  return static_cast<const T*>(block.data) + row * block.row_stride;
}

// With several instructions for each load, the core alone does not run far enough ahead to keep memory busy.
template <class T>
HWY_INLINE void prefetch_ahead(const T* x, size_t count) {
  constexpr size_t kDistance = 2048;
  for (size_t i = 0; i < count * sizeof(T); i += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(x) + kDistance + i);
}

// Calls strip(first column, columns, vector count as a constant) across a block. Only the last strip is partly filled.
template <size_t kLanes, class Strip>
HWY_INLINE void for_each_strip(size_t columns, Strip strip) {
  size_t first = 0;
  for (; first + kUnroll * kLanes <= columns; first += kUnroll * kLanes) {
    strip(first, kUnroll * kLanes, std::integral_constant<size_t, kUnroll>());
  }
  for (; first < columns; first += kLanes)
    strip(first, std::min(kLanes, columns - first), std::integral_constant<size_t, 1>());
}

template <size_t kVectors, class T>
HWY_INLINE Vec<T> load_strip(const T* from, size_t columns) {
  return kVectors > 1 || columns == Vec<T>::kLanes ? Vec<T>::load(from) : Vec<T>::load(from, columns, Vec<T>(*from));
}

void finish_floats(const Accumulators& results, int64_t count, const ReduceSpec& spec) {
  auto* values = static_cast<double*>(results.value);
  const double divisor = spec.divisor;
  if (divisor != 1) {
    for (int64_t i = 0; i < count; ++i) values[i] /= divisor;
  }
  if (spec.root) {
    for (int64_t i = 0; i < count; ++i) values[i] = std::sqrt(values[i]);
  }
}

// Reducers that are one associative operation. Sums and products of integers run unsigned, where wrapping is defined.

struct Sum {
  static constexpr bool kIdempotent = false;
  static constexpr int kIdentity = 0;
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return a + b;
  }
};

struct Product {
  static constexpr bool kIdempotent = false;
  static constexpr int kIdentity = 1;
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return a * b;
  }
};

template <bool kMax>
struct Extreme {
  static constexpr bool kIdempotent = true;
  static constexpr int kIdentity = 0;  // Unused: any of the elements serves.

  template <class T>
  HWY_INLINE Vec<T> operator()(Vec<T> a, Vec<T> b) const {
    return kMax ? max(a, b) : min(a, b);
  }
  template <class T>
  HWY_INLINE T operator()(T a, T b) const {
    return beats(b, a) ? b : a;
  }

  // NaN beats every number.
  template <class V>
  static HWY_INLINE auto beats(V a, V b) {
    // NOLINTNEXTLINE(misc-redundant-expression)
    return (!(kMax ? a <= b : a >= b)) & (b == b);
  }
};

// One comparison watches two vectors for NaN, which leaves the bare max or min instruction to do the rest.
template <bool kMax, class T>
HWY_INLINE T float_extreme_of_row(const T* x, size_t count) {
  using V = Vec<T>;
  const auto bare = [](V a, V b) HWY_ATTR -> V { return kMax ? hn::Max(a.raw, b.raw) : hn::Min(a.raw, b.raw); };
  // The last vectors overlap the ones before.
  V partial[] = {V::load(x + count - V::kLanes), V::load(x + count - 2 * V::kLanes)};
  Mask<T> has_nan{hn::IsEitherNaN(partial[0].raw, partial[1].raw)};
  for (size_t next = 0; next + 2 * V::kLanes < count; next += kUnroll * V::kLanes) {
    const T* at = x + std::min(next, count - kUnroll * V::kLanes);
    prefetch_ahead(at, kUnroll * V::kLanes);
    for (size_t u = 0; u < 2; ++u) {
      const V a = V::load(at + 2 * u * V::kLanes);
      const V b = V::load(at + (2 * u + 1) * V::kLanes);
      has_nan = has_nan | Mask<T>{hn::IsEitherNaN(a.raw, b.raw)};
      partial[u] = bare(partial[u], bare(a, b));
    }
  }
  return any(has_nan) ? NAN : across_lanes(bare(partial[0], partial[1]), bare);
}

template <class Operation, class T>
HWY_INLINE T reduce_row(const T* x, size_t count) {
  using V = Vec<T>;
  if constexpr (Operation::kIdempotent && V::kFloat) {
    if (count >= kUnroll * V::kLanes) return float_extreme_of_row<std::is_same_v<Operation, Extreme<true>>>(x, count);
  }
  const Operation combine;
  const V identity(Operation::kIdempotent ? x[0] : static_cast<T>(Operation::kIdentity));
  V partial[kUnroll] = {identity, identity, identity, identity};
  size_t i = 0;
  for (; i + kUnroll * V::kLanes <= count; i += kUnroll * V::kLanes) {
    for (size_t u = 0; u < kUnroll; ++u) partial[u] = combine(partial[u], V::load(x + i + u * V::kLanes));
  }
  for (; i + V::kLanes <= count; i += V::kLanes) partial[0] = combine(partial[0], V::load(x + i));
  if (i != count) partial[1] = combine(partial[1], V::load(x + i, count - i, identity));
  return across_lanes(combine(combine(partial[0], partial[1]), combine(partial[2], partial[3])), combine);
}

template <class Operation, class T>
struct Associative {
  using W = Wide<T>;
  static constexpr DType kResultType = dtype_of<W>;

  template <class Part>
  static HWY_INLINE void fold(W* HWY_RESTRICT values, const Part* HWY_RESTRICT parts, size_t count, bool first) {
    // NOLINTBEGIN(bugprone-signed-char-misuse): int8_t is a number here
    if (first) {
      for (size_t i = 0; i < count; ++i) values[i] = parts[i];
    } else {
      for (size_t i = 0; i < count; ++i) values[i] = Operation()(values[i], static_cast<W>(parts[i]));
    }
    // NOLINTEND(bugprone-signed-char-misuse)
  }

  static void fold_each_row(const Accumulators& into, const ReduceBlock& block) {
    for (int64_t row = 0; row < block.rows; ++row) {
      const T part = reduce_row<Operation>(row_of<T>(block, row), block.columns);
      fold(static_cast<W*>(into.value) + row, &part, 1, block.seen == 0);
    }
  }

  static void fold_each_column(const Accumulators& into, const ReduceBlock& given) {
    using V = Vec<T>;
    const ReduceBlock block = given;
    for_each_strip<V::kLanes>(block.columns, [&](size_t first, size_t columns, auto vectors) HWY_ATTR {
      V partial[vectors];
      const T* x = row_of<T>(block, 0) + first;
      for (size_t v = 0; v < vectors; ++v) partial[v] = load_strip<vectors>(x + v * V::kLanes, columns);
      for (int64_t row = 1; row < block.rows; ++row) {
        x += block.row_stride;
        for (size_t v = 0; v < vectors; ++v)
          partial[v] = Operation()(partial[v], load_strip<vectors>(x + v * V::kLanes, columns));
      }
      T parts[vectors * V::kLanes];
      for (size_t v = 0; v < vectors; ++v) partial[v].store(parts + v * V::kLanes);
      fold(static_cast<W*>(into.value) + first, parts, columns, block.seen == 0);
    });
  }

  static void merge(const Accumulators& into, int64_t /*seen*/, const Accumulators& other, int64_t /*other_seen*/,
                    int64_t count) {
    fold(static_cast<W*>(into.value), static_cast<const W*>(other.value), count, false);
  }

  static void finish(const Accumulators& results, int64_t count, const ReduceSpec& spec) {
    if constexpr (std::is_floating_point_v<T>) finish_floats(results, count, spec);
  }
};

// `value` is the best element so far, and `extra` its position.
template <bool kMax, class T>
struct ArgExtreme {
  using W = Wide<T>;
  using V = Vec<T>;
  using Best = Extreme<kMax>;
  static constexpr DType kResultType = DType::Int64;

  static HWY_INLINE void fold(W& best, int64_t& best_position, W value, int64_t position, bool first) {
    // Blocks do not always come in row-major order, so a tie goes by position.
    const bool wins =
        first || (Best::beats(value, best) | (!Best::beats(best, value) & (position < best_position))) != 0;
    best = wins ? value : best;
    best_position = wins ? position : best_position;
  }

  static HWY_INLINE size_t find(const T* x, size_t count, T wanted) {
    const auto first_match = [&](V values) HWY_ATTR {
      // A NaN is present only if it is the one wanted.
      return hn::FindFirstTrue(typename V::Tag(), ((values == V(wanted)) | (values != values)).raw);
    };
    size_t i = 0;
    for (; i + V::kLanes < count; i += V::kLanes) {
      if (const intptr_t lane = first_match(V::load(x + i)); lane >= 0) return i + lane;
    }
    return i + first_match(V::load(x + i, count - i, V(wanted)));
  }

  static void fold_each_row(const Accumulators& into, const ReduceBlock& block) {
    auto* values = static_cast<W*>(into.value);
    auto* positions = static_cast<int64_t*>(into.extra);
    for (int64_t row = 0; row < block.rows; ++row) {
      const T* x = row_of<T>(block, row);
      const T best = reduce_row<Best>(x, block.columns);
      if (block.seen != 0 && Best::beats(values[row], static_cast<W>(best))) continue;
      const auto at = static_cast<int64_t>(find(x, block.columns, best));
      fold(values[row], positions[row], best, block.position + at * block.position_step, block.seen == 0);
    }
  }

  static void fold_each_column(const Accumulators& into, const ReduceBlock& given) {
    const ReduceBlock block = given;
    for_each_strip<V::kLanes>(block.columns, [&](size_t first, size_t columns, auto vectors) HWY_ATTR {
      V best[vectors];
      V best_row[vectors];  // A block has few enough rows for any T to count them.
      const T* x = row_of<T>(block, 0) + first;
      for (size_t v = 0; v < vectors; ++v) {
        best[v] = load_strip<vectors>(x + v * V::kLanes, columns);
        best_row[v] = V(0);
      }
      V row_number(0);
      for (int64_t row = 1; row < block.rows; ++row) {
        x += block.row_stride;
        row_number = row_number + V(1);
        for (size_t v = 0; v < vectors; ++v) {
          const V value = load_strip<vectors>(x + v * V::kLanes, columns);
          const Mask<T> wins = Best::beats(value, best[v]);
          best[v] = select(wins, value, best[v]);
          best_row[v] = select(wins, row_number, best_row[v]);
        }
      }
      T parts[vectors * V::kLanes];
      T rows[vectors * V::kLanes];
      for (size_t v = 0; v < vectors; ++v) {
        best[v].store(parts + v * V::kLanes);
        best_row[v].store(rows + v * V::kLanes);
      }
      W* HWY_RESTRICT values = static_cast<W*>(into.value) + first;
      int64_t* HWY_RESTRICT positions = static_cast<int64_t*>(into.extra) + first;
      for (size_t i = 0; i < columns; ++i) {
        const int64_t position = block.position + static_cast<int32_t>(rows[i]) * block.position_step;
        fold(values[i], positions[i], parts[i], position, block.seen == 0);
      }
    });
  }

  static void merge(const Accumulators& into, int64_t /*seen*/, const Accumulators& other, int64_t /*other_seen*/,
                    int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      fold(static_cast<W*>(into.value)[i], static_cast<int64_t*>(into.extra)[i], static_cast<const W*>(other.value)[i],
           static_cast<const int64_t*>(other.extra)[i], false);
    }
  }

  static void finish(const Accumulators& results, int64_t count, const ReduceSpec& /*spec*/) {
    std::memcpy(results.value, results.extra, count * sizeof(int64_t));
  }
};

// Reducers of squares work in double, where no float32 can overflow or vanish.

using F64 = Vec<double>;

// Lanes past `count` repeat the first element.
template <class T>
HWY_INLINE F64 load_as_double(const T* x, size_t count = F64::kLanes) {
  const hn::Rebind<T, F64::Tag> tag;
  const auto lanes = count >= F64::kLanes ? hn::LoadU(tag, x) : hn::LoadNOr(hn::Set(tag, *x), tag, x, count);
  if constexpr (std::is_same_v<T, double>) {
    return lanes;
  } else {
    return hn::PromoteTo(F64::Tag(), lanes);
  }
}

// Of each element's distance from a pivot. Without kLinear, `linear` is the largest distance instead of their sum.
template <bool kLinear>
struct PowerSums {
  F64 linear;
  F64 squares;

  HWY_INLINE PowerSums() : linear(0), squares(0) {}

  HWY_INLINE void add(F64 distance) {
    linear = kLinear ? linear + distance : F64(hn::Max(linear.raw, abs(distance).raw));
    squares = fma(distance, distance, squares);
  }

  HWY_INLINE void add(const PowerSums& other) {
    linear = kLinear ? linear + other.linear : max(linear, other.linear);
    squares = squares + other.squares;
  }
};

template <bool kLinear, class T>
HWY_INLINE PowerSums<kLinear> power_sums_of_row(const T* x, size_t count, double pivot) {
  const auto distance = [&](F64 value) HWY_ATTR { return kLinear ? value - F64(pivot) : value; };
  PowerSums<kLinear> sums[kUnroll];
  size_t i = 0;
  for (; i + kUnroll * F64::kLanes <= count; i += kUnroll * F64::kLanes) {
    prefetch_ahead(x + i, kUnroll * F64::kLanes);
    for (size_t u = 0; u < kUnroll; ++u) sums[u].add(distance(load_as_double(x + i + u * F64::kLanes)));
  }
  for (; i < count; i += F64::kLanes) {
    sums[0].add(F64(hn::IfThenElseZero(hn::FirstN(F64::Tag(), std::min(count - i, F64::kLanes)),
                                       distance(load_as_double(x + i, count - i)).raw)));
  }
  for (size_t u = 1; u < kUnroll; ++u) sums[0].add(sums[u]);
  return sums[0];
}

// Calls fold(column, pivot, linear, squares) for each column. With kLinear the pivot is its first element, else 0.
template <bool kLinear, class T, class Fold>
HWY_INLINE void power_sums_of_columns(const ReduceBlock& block, Fold fold) {
  for_each_strip<F64::kLanes>(block.columns, [&](size_t first, size_t columns, auto vectors) HWY_ATTR {
    const size_t count = vectors > 1 ? F64::kLanes : columns;
    const T* const top = row_of<T>(block, 0) + first;
    PowerSums<kLinear> sums[vectors];
    F64 pivots[vectors];
    for (size_t v = 0; v < vectors; ++v) pivots[v] = kLinear ? load_as_double(top + v * F64::kLanes, count) : F64(0);
    for (int64_t row = 0; row < block.rows; ++row) {
      for (size_t v = 0; v < vectors; ++v) {
        const F64 value = load_as_double(top + row * block.row_stride + v * F64::kLanes, count);
        sums[v].add(kLinear ? value - pivots[v] : value);
      }
    }
    double linear[vectors * F64::kLanes];
    double squares[vectors * F64::kLanes];
    for (size_t v = 0; v < vectors; ++v) {
      sums[v].linear.store(linear + v * F64::kLanes);
      sums[v].squares.store(squares + v * F64::kLanes);
    }
    for (size_t i = 0; i < columns; ++i) fold(first + i, top[i], linear[i], squares[i]);
  });
}

// `value` is the sum of squared deviations, and `extra` the mean. Parts combine by Chan's update.
template <class T>
struct Deviations {
  static constexpr DType kResultType = DType::Float64;

  struct Update {
    double* HWY_RESTRICT deviations;
    double* HWY_RESTRICT means;
    bool first;
    double inverse_count;
    double share;
    double weight;

    HWY_INLINE Update(const Accumulators& into, int64_t seen, int64_t added)
        : deviations(static_cast<double*>(into.value)),
          means(static_cast<double*>(into.extra)),
          first(seen == 0),
          inverse_count(1 / static_cast<double>(added)),
          share(static_cast<double>(added) / static_cast<double>(seen + added)),
          weight(share * static_cast<double>(seen)) {}

    HWY_INLINE void add(size_t i, double mean, double squares) const {
      const double gap = first ? 0 : mean - means[i];
      deviations[i] = first ? squares : deviations[i] + squares + gap * gap * weight;
      means[i] = first ? mean : means[i] + gap * share;
    }

    HWY_INLINE void operator()(size_t i, double pivot, double linear, double squares) const {
      const double offset = linear * inverse_count;
      const double about_mean = squares == INFINITY && offset - offset == 0 ? squares : squares - linear * offset;
      add(i, pivot + offset, about_mean < 0 ? 0 : about_mean);
    }
  };

  static void fold_each_row(const Accumulators& into, const ReduceBlock& block) {
    const Update update(into, block.seen, block.columns);
    for (int64_t row = 0; row < block.rows; ++row) {
      const T* x = row_of<T>(block, row);
      // An outlier as pivot costs up to log2(columns) bits, which only float32 input can spare.
      double pivot = x[0];
      if constexpr (std::is_same_v<T, double>) {
        pivot += across_lanes(power_sums_of_row<true>(x, block.columns, pivot).linear, Sum()) * update.inverse_count;
      }
      const PowerSums<true> sums = power_sums_of_row<true>(x, block.columns, pivot);
      update(row, pivot, across_lanes(sums.linear, Sum()), across_lanes(sums.squares, Sum()));
    }
  }

  static void fold_each_column(const Accumulators& into, const ReduceBlock& block) {
    power_sums_of_columns<true, T>(block, Update(into, block.seen, block.rows));
  }

  static void merge(const Accumulators& into, int64_t seen, const Accumulators& other, int64_t other_seen,
                    int64_t count) {
    const Update update(into, seen, other_seen);
    for (int64_t i = 0; i < count; ++i)
      update.add(i, static_cast<double*>(other.extra)[i], static_cast<double*>(other.value)[i]);
  }

  static constexpr auto finish = finish_floats;
};

template <class T>
HWY_INLINE T reduce_squares(const T* x, size_t count) {
  using V = Vec<T>;
  V sums[kUnroll] = {V(0), V(0), V(0), V(0)};
  const auto add = [](V& sum, V value) HWY_ATTR { sum = fma(value, value, sum); };
  size_t i = 0;
  for (; i + kUnroll * V::kLanes <= count; i += kUnroll * V::kLanes) {
    prefetch_ahead(x + i, kUnroll * V::kLanes);
    for (size_t u = 0; u < kUnroll; ++u) add(sums[u], V::load(x + i + u * V::kLanes));
  }
  for (; i < count; i += V::kLanes) add(sums[0], V::load(x + i, count - i, V(0)));
  return across_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]), Sum());
}

// `value` is a sum of squares. `extra` is the norm of those float64 blocks whose squares would not fit.
template <class T>
struct Norm {
  static constexpr DType kResultType = DType::Float64;

  static HWY_INLINE void fold(const Accumulators& into, size_t i, bool first, double largest, double squares,
                              const T* x, int64_t step, int64_t count) {
    double& sum = static_cast<double*>(into.value)[i];
    double& extreme = static_cast<double*>(into.extra)[i];
    if (first) sum = extreme = 0;
    if (std::is_same_v<T, double> && (largest > 1e140 || (largest < 1e-140 && largest != 0)) && squares == squares) {
      for (int64_t j = 0; j < count; ++j) extreme = std::hypot(extreme, x[j * step]);
    } else {
      sum += squares;
    }
  }

  static void fold_each_row(const Accumulators& into, const ReduceBlock& block) {
    for (int64_t row = 0; row < block.rows; ++row) {
      const T* x = row_of<T>(block, row);
      // Twice as fast without widening, and a sum in this range shows that no square that matters was out of range.
      if (const T squares = reduce_squares(x, block.columns); squares > 1e-20 && squares < 1e30) {
        fold(into, row, block.seen == 0, 1, squares, x, 1, block.columns);
        continue;
      }
      const PowerSums<false> sums = power_sums_of_row<false>(x, block.columns, 0);
      fold(into, row, block.seen == 0, across_lanes(sums.linear, Extreme<true>()), across_lanes(sums.squares, Sum()), x,
           1, block.columns);
    }
  }

  static void fold_each_column(const Accumulators& into, const ReduceBlock& block) {
    power_sums_of_columns<false, T>(block, [&](size_t i, double /*pivot*/, double largest, double squares) HWY_ATTR {
      fold(into, i, block.seen == 0, largest, squares, row_of<T>(block, 0) + i, block.row_stride, block.rows);
    });
  }

  static void merge(const Accumulators& into, int64_t /*seen*/, const Accumulators& other, int64_t /*other_seen*/,
                    int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      static_cast<double*>(into.value)[i] += static_cast<double*>(other.value)[i];
      double& extreme = static_cast<double*>(into.extra)[i];
      if (const double more = static_cast<double*>(other.extra)[i]; more != 0) extreme = std::hypot(extreme, more);
    }
  }

  static void finish(const Accumulators& results, int64_t count, const ReduceSpec& spec) {
    auto* values = static_cast<double*>(results.value);
    for (int64_t i = 0; i < count; ++i) {
      values[i] = std::sqrt(values[i]);
      const double extreme = std::is_same_v<T, double> ? static_cast<double*>(results.extra)[i] : 0;
      if (extreme != 0 && !std::isnan(values[i])) values[i] = std::hypot(values[i], extreme);
    }
    finish_floats(results, count, spec);
  }
};

template <class R>
void add(Kernels& kernels, Reducer reducer, DType type) {
  kernels.reduce[static_cast<size_t>(reducer)][slot(type)] = {R::fold_each_row, R::fold_each_column, R::merge,
                                                              R::finish, R::kResultType};
}

template <class T>
void add_for_type(Kernels& kernels) {
  constexpr DType kType = dtype_of<T>;
  add<Associative<Extreme<true>, T>>(kernels, Reducer::Max, kType);
  add<Associative<Extreme<false>, T>>(kernels, Reducer::Min, kType);
  if constexpr (sizeof(T) >= 4) {
    using Wrapping = std::conditional_t<std::is_floating_point_v<T>, T, hwy::MakeUnsigned<T>>;
    add<Associative<Sum, Wrapping>>(kernels, Reducer::Sum, kType);
    add<Associative<Product, Wrapping>>(kernels, Reducer::Product, kType);
    add<ArgExtreme<true, T>>(kernels, Reducer::ArgMax, kType);
    add<ArgExtreme<false, T>>(kernels, Reducer::ArgMin, kType);
  }
  if constexpr (std::is_floating_point_v<T>) {
    add<Deviations<T>>(kernels, Reducer::SquaredDeviations, kType);
    add<Norm<T>>(kernels, Reducer::Norm, kType);
  }
}

template <class... Types>
void add_for_types(Kernels& kernels) {
  (add_for_type<Types>(kernels), ...);
}

void add_kernels(Kernels& kernels) {
  add_for_types<float, double, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>(kernels);
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void nd4j::cpu::add_reduce_kernels(Kernels& kernels, int64_t target) { ND4J_FOR_TARGET(target, add_kernels, kernels); }
#endif
