// The digamma, zeta and beta functions. traits.h has the rules for this folder.

// Steps up to where the asymptotic series holds, after reflecting a negative argument. The poles give NaN, except that
// 0 gives an infinity.
struct Digamma : OnReals<1, 40> {
  template <class V>
  V operator()(V x) const {
    constexpr int kSteps = sizeof(typename V::Lane) == 4 ? 4 : 12;
    const V pi(3.141592653589793);
    const auto reflects = x < V(0);
    const V start = select(reflects, V(1) - x, x);
    V steps(0);
    for (int k = kSteps - 1; k >= 0; --k) steps = steps + V(1) / (start + V(k));
    const V far = start + V(kSteps);
    const V inverse = V(1) / far;
    const V z = inverse * inverse;
    V series = fma(z, V(-691.0 / 32760), V(1.0 / 132));
    series = fma(z, series, V(-1.0 / 240));
    series = fma(z, series, V(1.0 / 252));
    series = fma(z, series, V(-1.0 / 120));
    series = fma(z, series, V(1.0 / 12));
    const V positive = log(far) - fma(z, series, V(0.5) * inverse) - steps;
    const V fraction = x - rint(x);
    const V cotangent = select(fraction == V(0), V(0) / fraction, pi / tan(pi * fraction));
    return select(reflects, positive - cotangent, positive);
  }
};

// base^-exponent. Small whole exponents, which are the usual ones, take a tenth of pow's time.
inline double inverse_power(double base, double exponent) {
  if (exponent > 16 || exponent != ::floor(exponent)) return ::pow(base, -exponent);
  double factor = 1 / base;
  double result = 1;
  for (auto bits = static_cast<int>(exponent); bits > 0; bits >>= 1) {
    if ((bits & 1) != 0) result *= factor;
    factor *= factor;
  }
  return result;
}

// The sum of (q + k)^-s over all k >= 0, for s > 1 and q > 0: ten terms, and the Euler-Maclaurin formula for the rest.
inline double zeta_series(double s, double q) {
  constexpr int kTerms = 10;
  // The even Bernoulli numbers, each over its index's factorial.
  constexpr double kWeights[] = {1.0 / 12,
                                 -1.0 / 720,
                                 1.0 / 30240,
                                 -1.0 / 1209600,
                                 1.0 / 47900160,
                                 -691.0 / 1307674368000,
                                 1.0 / 74724249600,
                                 -3617.0 / 10670622842880000.0,
                                 43867.0 / 5109094217170944000.0};
  double sum = 0;
  for (int k = kTerms - 1; k >= 0; --k) sum += inverse_power(q + k, s);
  const double edge = q + kTerms;
  const double scale = ::pow(edge, 1 - s);
  if (scale == 0) return sum;
  const double inverse = 1 / edge;
  double rest = 1 / (s - 1) + inverse / 2;
  double derivative = s * inverse * inverse;
  double order = s;
  for (const double weight : kWeights) {
    rest += weight * derivative;
    derivative *= (order + 1) * (order + 2) * inverse * inverse;
    order += 2;
  }
  return sum + scale * rest;
}

inline double hurwitz_zeta(double s, double q) {
  if (s == 1) return -::log(0.0);
  if (!(s > 1)) return ::sqrt(-1.0);
  if (!(q <= 0)) return zeta_series(s, q);
  const double fraction = q - ::floor(q);
  if (fraction == 0) return -::log(0.0);
  if (s != ::floor(s)) return ::sqrt(-1.0);
  // The terms below zero mirror a difference of two series.
  const double below = zeta_series(s, 1 - fraction) - zeta_series(s, 1 - q);
  return zeta_series(s, fraction) + (::fmod(s, 2.0) == 0 ? below : -below);
}

struct Zeta : OnReals<2, 1500> {
  template <class V>
  V operator()(V s, V q) const {
    return per_lane([](double power, double start) { return hurwitz_zeta(power, start); }, s, q);
  }
};

// Derivative n of the digamma function. NaN unless n is a whole number from 1 up.
inline double digamma_derivative(double n, double x) {
  if (!(n >= 1) || n != ::floor(n)) return ::sqrt(-1.0);
  const double series = hurwitz_zeta(n + 1, x);
  const double sign = ::floor(n / 2) == n / 2 ? -1 : 1;
  if (n > 170) return sign * ::copysign(::exp(::lgamma(n + 1) + ::log(::fabs(series))), series);
  double factorial = 1;
  for (int k = 2; k <= n; ++k) factorial *= k;
  return sign * factorial * series;
}

struct Polygamma : OnReals<2, 800> {
  template <class V>
  V operator()(V n, V x) const {
    return per_lane([](double order, double at) { return digamma_derivative(order, at); }, n, x);
  }
};

// The continued fraction 1 / (1 + d1 / (1 + d2 / ...)) of DLMF 8.17.22, by the recurrence for its convergents. Below
// the distribution's mean it takes some sqrt(max(a, b)) steps at most.
inline double beta_fraction(double a, double b, double x) {
  constexpr int kMostSteps = 100000;
  double previous_top = 0;
  double previous_bottom = 1;
  double value = 1;  // The latest convergent, whose denominator is scaled to 1.
  for (int m = 0; m < kMostSteps; ++m) {
    const double middle = a + 2 * m + 1;
    const double odd = -(a + m) * (a + b + m) * x / ((middle - 1) * middle);
    const double even = (m + 1) * (b - m - 1) * x / (middle * (middle + 1));
    const double top = value + odd * previous_top;
    const double bottom = 1 + odd * previous_bottom;
    const double scale = 1 / (bottom + even);
    const double next = (top + even * value) * scale;
    if (!(::fabs(next - value) > 0x1p-51 * ::fabs(next))) return next;
    previous_top = top * scale;
    previous_bottom = bottom * scale;
    value = next;
  }
  return value;
}

inline double incomplete_beta(double a, double b, double x) {
  if (!(a > 0 && b > 0 && x >= 0 && x <= 1)) return ::sqrt(-1.0);
  if (x == 0 || x == 1) return x;
  const double weight = ::exp(::lgamma(a + b) - ::lgamma(a) - ::lgamma(b) + a * ::log(x) + b * ::log1p(-x));
  return x * (a + b + 2) < a + 1 ? weight * beta_fraction(a, b, x) / a : 1 - weight * beta_fraction(b, a, 1 - x) / b;
}

// The regularised incomplete beta function.
struct Betainc : OnReals<3, 2000> {
  template <class V>
  V operator()(V a, V b, V x) const {
    return per_lane([](double p, double q, double limit) { return incomplete_beta(p, q, limit); }, a, b, x);
  }
};

using SpecialFormulas = List<Digamma, Zeta, Polygamma, Betainc>;
