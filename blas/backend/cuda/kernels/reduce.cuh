// A reducer is a running state with start, add, merge and result. Every state takes at most 32 bytes.

#include "backend/cuda/kernels/access.cuh"

struct Finish {
  double divisor;
  uint64 root;

  template <class T>
  T operator()(T value) const {
    if constexpr (kIsFloat<T>) {
      if (divisor != 1) value /= divisor;
      if (root != 0) value = sqrt(value);
    }
    return value;
  }
};

template <class T>
auto widened(T x) {
  if constexpr (kIsFloat<T>) {
    return static_cast<double>(x);
  } else if constexpr (sizeof(T) == 4) {
    return static_cast<uint64>(static_cast<uint32>(x));
  } else {
    return static_cast<uint64>(x);
  }
}

// A few elements combine in their own type, and `flush` then folds them into 64 bits.
template <class T, class Combine, int kIdentity>
struct Accumulate {
  using Wide = decltype(widened(T()));
  Wide total;
  T recent;

  void start() { total = recent = kIdentity; }
  void add(T x, int64 /*position*/) { recent = Combine()(Vec<T>(recent), Vec<T>(x)).raw; }
  void flush() {
    total = Combine()(total, widened(recent));
    recent = kIdentity;
  }
  void merge(const Accumulate& other) { total = Combine()(total, other.total); }
  Wide result(const Finish& finish) const { return finish(total); }
};

template <class T>
using Sum = Accumulate<T, Add, 0>;
template <class T>
using Product = Accumulate<T, Multiply, 1>;

// NaN beats every number.
template <bool kMax, class T>
bool beats(T a, T b) {
  return !(kMax ? a <= b : a >= b) && b == b;
}

template <bool kMax, class T>
T worst() {
  if constexpr (kIsFloat<T>) {
    return __int_as_float(kMax ? 0xFF800000 : 0x7F800000);
  } else {
    const auto highest = static_cast<T>(~0ULL >> (64 - 8 * sizeof(T) + (Vec<T>::kSigned ? 1 : 0)));
    return kMax ? static_cast<T>(~highest) : highest;
  }
}

template <class T, bool kMax>
struct alignas(8) Extreme {
  T best;

  void start() { best = worst<kMax, T>(); }
  void add(T x, int64 /*position*/) { best = beats<kMax>(x, best) ? x : best; }
  void flush() {}
  void merge(const Extreme& other) { add(other.best, 0); }
  auto result(const Finish& finish) const {
    if constexpr (kIsFloat<T>) {
      return finish(static_cast<double>(best));
    } else {
      return best;
    }
  }
};

template <class T>
using Max = Extreme<T, true>;
template <class T>
using Min = Extreme<T, false>;

template <class T, bool kMax>
struct ArgExtreme {
  T best;
  int64 at;

  void start() {
    best = worst<kMax, T>();
    at = ~0ULL >> 1;
  }
  void add(T x, int64 position) {
    const bool wins = beats<kMax>(x, best) || (!beats<kMax>(best, x) && position < at);
    best = wins ? x : best;
    at = wins ? position : at;
  }
  void flush() {}
  void merge(const ArgExtreme& other) { add(other.best, other.at); }
  int64 result(const Finish& /*finish*/) const { return at; }
};

template <class T>
using ArgMax = ArgExtreme<T, true>;
template <class T>
using ArgMin = ArgExtreme<T, false>;

// Sums powers of the distance from a thread's first element. States move to their means, and merge by Chan's update.
template <class T>
struct SquaredDeviations {
  double pivot;
  double linear;
  double squares;
  int64 count;

  void start() { *this = {}; }
  void add(T x, int64 /*position*/) {
    if (count++ == 0) pivot = x;
    const double distance = x - pivot;
    linear += distance;
    squares = fma(distance, distance, squares);
  }
  void flush() {}
  SquaredDeviations centred() const {
    if (linear == 0) return *this;
    const double offset = linear / count;
    const double about_mean = isinf(squares) && isfinite(offset) ? squares : squares - linear * offset;
    return {pivot + offset, 0, about_mean < 0 ? 0 : about_mean, count};
  }
  void merge(const SquaredDeviations& other) {
    if (other.count == 0) return;
    const SquaredDeviations a = centred();
    const SquaredDeviations b = other.centred();
    const double gap = b.pivot - a.pivot;
    const double share = static_cast<double>(b.count) / (a.count + b.count);
    *this = a.count == 0 ? b
                         : SquaredDeviations{a.pivot + gap * share, 0,
                                             a.squares + b.squares + gap * gap * share * a.count, a.count + b.count};
  }
  double result(const Finish& finish) const { return finish(centred().squares); }
};

template <class T>
struct Norm {
  double squares;
  double extreme;  // The norm of the float64 elements whose squares would not fit.

  void start() { *this = {}; }
  void add(T x, int64 /*position*/) {
    const double wide = x;
    if (kSame<T, double> && (fabs(wide) > 1e140 || (fabs(wide) < 1e-140 && wide != 0))) {
      extreme = hypot(extreme, wide);
    } else {
      squares = fma(wide, wide, squares);
    }
  }
  void flush() {}
  void merge(const Norm& other) {
    squares += other.squares;
    if (other.extreme != 0) extreme = hypot(extreme, other.extreme);
  }
  double result(const Finish& finish) const {
    return finish(extreme != 0 && squares == squares ? hypot(sqrt(squares), extreme) : sqrt(squares));
  }
};

// `lanes` threads, a power of two, share each output. blockIdx.y is a segment of the reduced loop: with several, the
// states go to `partials`, and a second launch merges them. Operand 0 is the output in the kept loop, and the position
// in the reduced one.
template <class P, class T, class Output, template <class> class Reducer, int kKeptLevels, int kReducedLevels,
          bool kAlongRows, int kUnroll>
struct Reduce {
  using Index = typename P::Index;
  using State = Reducer<T>;

  Operands<P> operands;
  Nest<P, kKeptLevels> kept;
  Nest<P, kReducedLevels> reduced;
  int64 outputs;
  int64 row_length;
  int64 packs;
  Finish finish;
  State* partials;
  int64 segments;
  int64 log_lanes;
  int64 merges_partials;

  void fold_elements(State& state, const Index* base, Index lane, Index lanes) const {
    const Index step = lanes * gridDim.y;
    for (Index first = lane + lanes * blockIdx.y; first < static_cast<Index>(packs); first += kUnroll * step) {
      Pack<P> held[kUnroll];
#pragma unroll
      for (int u = 0; u < kUnroll; ++u) {
        if (first + u * step < static_cast<Index>(packs))
          held[u].fetch(operands, reduced, row_length, first + u * step, base);
      }
#pragma unroll
      for (int u = 0; u < kUnroll; ++u) {
        if (first + u * step >= static_cast<Index>(packs)) break;
        held[u].compute(operands);
#pragma unroll
        for (int j = 0; j < P::kPack; ++j) {
          if (j < held[u].count)
            state.add(from_bits<T>(held[u].values[j][0]), held[u].offsets[0] + j * reduced.stride(0, 0));
        }
      }
      state.flush();
    }
  }

  void run() const {
    __shared__ State states[kThreads];
    const int lanes = 1 << log_lanes;
    const int log_width = 8 - log_lanes;
    const int lane = kAlongRows ? threadIdx.x & (lanes - 1) : threadIdx.x >> log_width;
    const Index output = (static_cast<Index>(blockIdx.x) << log_width) +
                         (kAlongRows ? threadIdx.x >> log_lanes : threadIdx.x & ((1 << log_width) - 1));
    const bool is_active = output < static_cast<Index>(outputs);
    Index base[P::kOperands] = {};
    if (is_active) kept.locate(output, base);
    const Index destination = base[0];
    base[0] = 0;

    State state;
    state.start();
    if (is_active && merges_partials == 0) fold_elements(state, base, lane, lanes);
    for (int segment = lane; is_active && merges_partials != 0 && segment < segments; segment += lanes)
      state.merge(partials[segment * outputs + output]);

    for (int half = lanes / 2; half > 0; half /= 2) {
      if (lane >= half && lane < 2 * half) states[threadIdx.x] = state;
      __syncthreads();
      if (lane < half) state.merge(states[threadIdx.x + (kAlongRows ? half : half << log_width)]);
    }
    if (!is_active || lane != 0) return;
    if (gridDim.y > 1) {
      partials[blockIdx.y * outputs + output] = state;
    } else {
      reinterpret_cast<Output*>(operands.data[0])[destination] = convert<Output>(state.result(finish));
    }
  }
};
