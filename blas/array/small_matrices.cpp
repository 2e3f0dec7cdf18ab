#include "array/small_matrices.h"

#include <cmath>

#include "backend/for_each.h"
#include "backend/routines.h"

namespace nd4j::linalg::small {
namespace {

// With kRows not 0, the compiler knows the number of rows and unrolls the loops.
template <class T, int kRows>
struct Stack {
  T* data;
  int64_t given_rows;
  int64_t columns;

  Stack(const View& stack) : data(static_cast<T*>(stack.data())), given_rows(stack.shape(1)), columns(stack.shape(2)) {}

  [[nodiscard]] ND4J_BODY int64_t rows() const { return kRows != 0 ? kRows : given_rows; }
  [[nodiscard]] ND4J_BODY T* column(int64_t matrix, int64_t j) const { return data + (matrix * columns + j) * rows(); }
};

template <class T>
ND4J_BODY void exchange(T& a, T& b) {
  const T held = a;
  a = b;
  b = held;
}

template <class T>
ND4J_BODY void subtract_multiple(T* __restrict to, const T* __restrict from, T factor, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; ++i) to[i] -= factor * from[i];
}

template <class T>
ND4J_BODY T dot(const T* x, const T* y, int64_t begin, int64_t end) {
  T sum = 0;
  for (int64_t i = begin; i < end; ++i) sum += x[i] * y[i];
  return sum;
}

// A divisor that brings the largest magnitude to 1, so that squares neither overflow nor vanish.
template <class T>
ND4J_BODY T scale_of(const T* x, int64_t begin, int64_t end) {
  T largest = 0;
  for (int64_t i = begin; i < end; ++i)
    largest = std::fabs(x[i]) > largest || std::isnan(x[i]) ? std::fabs(x[i]) : largest;
  return largest;
}

template <class T>
struct Transpose {
  const T* from;
  T* to;
  int64_t rows;
  int64_t columns;

  ND4J_BODY void operator()(int64_t matrix) const {
    const int64_t start = matrix * rows * columns;
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j) to[start + j * rows + i] = from[start + i * columns + j];
    }
  }
};

template <class T, int kRows>
struct Lu {
  Stack<T, kRows> a;
  int32_t* pivots;

  ND4J_BODY void operator()(int64_t matrix) const {
    const int64_t n = a.rows();
    T* const first = a.column(matrix, 0);
    for (int64_t k = 0; k < n; ++k) {
      T* const lower = first + k * n;
      int64_t pivot = k;
      for (int64_t i = k + 1; i < n; ++i) pivot = std::fabs(lower[i]) > std::fabs(lower[pivot]) ? i : pivot;
      pivots[matrix * n + k] = static_cast<int32_t>(pivot + 1);
      for (int64_t j = 0; j < n; ++j) exchange(first[j * n + k], first[j * n + pivot]);
      const T diagonal = lower[k];
      if (diagonal == 0) continue;
      for (int64_t i = k + 1; i < n; ++i) lower[i] /= diagonal;
      for (int64_t j = k + 1; j < n; ++j) subtract_multiple(first + j * n, lower, first[j * n + k], k + 1, n);
    }
  }
};

template <class T, int kRows>
struct SwapRows {
  Stack<T, kRows> b;
  const int32_t* pivots;

  ND4J_BODY void operator()(int64_t column) const {
    const int32_t* partners = pivots + column / b.columns * b.rows();
    T* const x = b.column(0, column);
    for (int64_t k = 0; k < b.rows(); ++k) exchange(x[k], x[partners[k] - 1]);
  }
};

template <class T, int kRows>
struct Cholesky {
  Stack<T, kRows> a;

  ND4J_BODY void operator()(int64_t matrix) const {
    const int64_t n = a.rows();
    for (int64_t k = 0; k < n; ++k) {
      T* const lower = a.column(matrix, k);
      const T root = std::sqrt(lower[k]);
      lower[k] = root;
      for (int64_t i = k + 1; i < n; ++i) lower[i] /= root;
      for (int64_t j = k + 1; j < n; ++j) subtract_multiple(lower + (j - k) * n, lower, lower[j], j, n);
    }
  }
};

template <class T, int kRows>
struct Substitute {
  Stack<T, kRows> a;
  Stack<T, kRows> b;
  bool lower;
  bool unit_diagonal;

  // The columns of b are innermost, as their steps do not wait for each other.
  ND4J_BODY void operator()(int64_t matrix) const {
    const int64_t n = a.rows();
    for (int64_t step = 0; step < n; ++step) {
      const int64_t k = lower ? step : n - 1 - step;
      const T* const factors = a.column(matrix, k);
      for (int64_t j = 0; j < b.columns; ++j) {
        T* const x = b.column(matrix, j);
        if (!unit_diagonal) x[k] /= factors[k];
        subtract_multiple(x, factors, x[k], lower ? k + 1 : 0, lower ? n : k);
      }
    }
  }
};

// x -= tau * v * (v . x), where v is 1 at row k and `reflector` below it.
template <class T>
ND4J_BODY void reflect(T* x, const T* reflector, T tau, int64_t k, int64_t rows) {
  const T amount = tau * (x[k] + dot(reflector, x, k + 1, rows));
  x[k] -= amount;
  subtract_multiple(x, reflector, amount, k + 1, rows);
}

template <class T, int kRows>
struct Householder {
  Stack<T, kRows> a;
  T* tau;
  int64_t count;

  ND4J_BODY void operator()(int64_t matrix) const {
    const int64_t m = a.rows();
    for (int64_t k = 0; k < count; ++k) {
      T* const x = a.column(matrix, k);
      T& weight = tau[matrix * count + k];
      weight = 0;
      if (scale_of(x, k + 1, m) == 0) continue;
      const T scale = scale_of(x, k, m);
      for (int64_t i = k; i < m; ++i) x[i] /= scale;
      const T diagonal = -std::copysign(std::sqrt(dot(x, x, k, m)), x[k]);
      const T head = x[k] - diagonal;
      for (int64_t i = k + 1; i < m; ++i) x[i] /= head;
      weight = -head / diagonal;
      x[k] = diagonal * scale;
      for (int64_t j = k + 1; j < a.columns; ++j) reflect(a.column(matrix, j), x, weight, k, m);
    }
  }
};

template <class T, int kRows>
ND4J_BODY void set_identity(const Stack<T, kRows>& stack, int64_t matrix) {
  for (int64_t j = 0; j < stack.columns; ++j) {
    for (int64_t i = 0; i < stack.rows(); ++i) stack.column(matrix, j)[i] = i == j ? 1 : 0;
  }
}

template <class T, int kRows>
struct ExpandReflectors {
  Stack<T, kRows> a;
  Stack<T, kRows> q;
  const T* tau;
  int64_t count;

  ND4J_BODY void operator()(int64_t matrix) const {
    set_identity(q, matrix);
    for (int64_t k = count - 1; k >= 0; --k) {
      for (int64_t j = k; j < q.columns; ++j)
        reflect(q.column(matrix, j), a.column(matrix, k), tau[matrix * count + k], k, a.rows());
    }
  }
};

// Hestenes's method: rotates pairs of columns until all are orthogonal.
template <class T, int kRows>
struct Jacobi {
  Stack<T, kRows> a;
  Stack<T, 0> v;
  T* norms;

  static constexpr T kPrecision = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;

  template <class Columns>
  ND4J_BODY static void rotate(const Columns& stack, int64_t matrix, int64_t p, int64_t q, T cosine, T sine) {
    T* __restrict x = stack.column(matrix, p);
    T* __restrict y = stack.column(matrix, q);
    for (int64_t i = 0; i < stack.rows(); ++i) {
      const T turned = cosine * x[i] - sine * y[i];
      y[i] = sine * x[i] + cosine * y[i];
      x[i] = turned;
    }
  }

  ND4J_BODY void rotate_both(int64_t matrix, int64_t p, int64_t q, T cosine, T sine) const {
    rotate(a, matrix, p, q, cosine, sine);
    if (v.data != nullptr) rotate(v, matrix, p, q, cosine, sine);
  }

  // Returns whether the columns were not orthogonal yet.
  [[nodiscard]] ND4J_BODY bool orthogonalize(int64_t matrix, int64_t p, int64_t q) const {
    const T* x = a.column(matrix, p);
    const T* y = a.column(matrix, q);
    const double xx = dot(x, x, 0, a.rows());
    const double yy = dot(y, y, 0, a.rows());
    const double xy = dot(x, y, 0, a.rows());
    // The largest element is about 1, so a column of this squared norm is only rounding error.
    constexpr double kNoise = 1e-4 * kPrecision * kPrecision;
    if (xy * xy <= kPrecision * kPrecision * xx * yy || xx < kNoise || yy < kNoise) return false;
    const double gap = yy - xx;
    const double tangent = 2 * xy / (gap + std::copysign(std::sqrt(gap * gap + 4 * xy * xy), gap));
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    rotate_both(matrix, p, q, static_cast<T>(cosine), static_cast<T>(cosine * tangent));
    return true;
  }

  ND4J_BODY void operator()(int64_t matrix) const {
    constexpr int kMostSweeps = 30;
    const int64_t n = a.columns;
    T* const elements = a.column(matrix, 0);
    const T scale = scale_of(elements, 0, a.rows() * n);
    for (int64_t i = 0; scale > 0 && i < a.rows() * n; ++i) elements[i] /= scale;
    if (v.data != nullptr) set_identity(v, matrix);
    bool moved = true;
    for (int sweep = 0; moved && sweep < kMostSweeps; ++sweep) {
      moved = false;
      // Pairs at one distance mostly share no column, so their rotations overlap in time.
      for (int64_t distance = 1; distance < n; ++distance) {
        for (int64_t p = 0; p + distance < n; ++p) moved |= orthogonalize(matrix, p, p + distance);
      }
    }
    T* const found = norms + matrix * n;
    for (int64_t j = 0; j < n; ++j)
      found[j] = scale * std::sqrt(dot(a.column(matrix, j), a.column(matrix, j), 0, a.rows()));
    for (int64_t p = 0; p < n; ++p) {
      int64_t largest = p;
      for (int64_t q = p + 1; q < n; ++q) largest = found[q] > found[largest] ? q : largest;
      if (largest == p) continue;
      exchange(found[p], found[largest]);
      rotate_both(matrix, p, largest, 0, 1);
    }
  }
};

// Runs Body, made from the fields, `count` times. `a` sets the element type and the rows.
template <template <class, int> class Body, class... Fields>
void launch(int64_t count, double nanoseconds_each, const View& a, const Fields&... fields) {
  const auto run = [&]<class T>(T) {
    if (a.shape(1) == 3) return backend::for_each(count, nanoseconds_each, Body<T, 3>{a, fields...});
    if (a.shape(1) == 4) return backend::for_each(count, nanoseconds_each, Body<T, 4>{a, fields...});
    backend::for_each(count, nanoseconds_each, Body<T, 0>{a, fields...});
  };
  a.dtype() == DType::Float32 ? run(float{}) : run(double{});
}

// The time for a pass over each matrix for each of its columns.
double cubic_time(const View& a) { return 10 + 0.4 * static_cast<double>(a.shape(1) * a.shape(2) * a.shape(2)); }

}  // namespace

void transpose(const View& from, int64_t rows, int64_t columns, const View& to) {
  const auto run = [&]<class T>(T) {
    backend::for_each(from.size() / (rows * columns), 0.5 * static_cast<double>(rows * columns),
                      Transpose<T>{backend::elements(&from), backend::elements(&to), rows, columns});
  };
  from.dtype() == DType::Float32 ? run(float{}) : run(double{});
}

void factor_lu(const View& a, const View& pivots) {
  launch<Lu>(a.shape(0), cubic_time(a), a, backend::elements(&pivots));
}

void swap_rows(const View& pivots, const View& b) {
  launch<SwapRows>(b.shape(0) * b.shape(2), static_cast<double>(b.shape(1)), b, backend::elements(&pivots));
}

void factor_cholesky(const View& a) { launch<Cholesky>(a.shape(0), cubic_time(a), a); }

void solve_triangular(const View& a, backend::Triangle triangle, bool unit_diagonal, const View& b) {
  launch<Substitute>(a.shape(0), cubic_time(a), a, b, triangle == backend::Triangle::Lower, unit_diagonal);
}

void factor_qr(const View& a, const View& tau) {
  launch<Householder>(a.shape(0), 2 * cubic_time(a), a, backend::elements(&tau), tau.shape(1));
}

void expand_qr(const View& a, const View& tau, const View& q) {
  launch<ExpandReflectors>(a.shape(0), cubic_time(q), a, q, backend::elements(&tau), tau.shape(1));
}

void orthogonalize(const View& a, const View& norms, const View* v) {
  const View none(nullptr, a.dtype(), {0, 0, 0}, {1, 1, 1});
  launch<Jacobi>(a.shape(0), 20 * cubic_time(a), a, v != nullptr ? *v : none, backend::elements(&norms));
}

}  // namespace nd4j::linalg::small
