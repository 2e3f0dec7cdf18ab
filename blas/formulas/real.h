// Rounding, elementary and special functions. traits.h has the rules for this folder.

struct Floor : OnReals<1> {
  template <class V>
  V operator()(V x) const {
    return floor(x);
  }
};

struct Ceil : OnReals<1> {
  template <class V>
  V operator()(V x) const {
    return ceil(x);
  }
};

struct Trunc : OnReals<1> {
  template <class V>
  V operator()(V x) const {
    return trunc(x);
  }
};

struct Rint : OnReals<1> {
  template <class V>
  V operator()(V x) const {
    return rint(x);
  }
};

// Halves go away from zero.
struct Round : OnReals<1, 2> {
  template <class V>
  V operator()(V x) const {
    const V whole = trunc(x);
    return select(abs(x - whole) >= V(0.5), whole + copysign(V(1), x), whole);
  }
};

struct Sqrt : OnReals<1, 3> {
  template <class V>
  V operator()(V x) const {
    return sqrt(x);
  }
};

struct Cbrt : OnReals<1, 30> {
  template <class V>
  V operator()(V x) const {
    return cbrt(x);
  }
};

struct Exp : OnReals<1, 6> {
  template <class V>
  V operator()(V x) const {
    return exp(x);
  }
};

struct Exp2 : OnReals<1, 10> {
  template <class V>
  V operator()(V x) const {
    return exp2(x);
  }
};

struct Expm1 : OnReals<1, 8> {
  template <class V>
  V operator()(V x) const {
    return expm1(x);
  }
};

struct Log : OnReals<1, 8> {
  template <class V>
  V operator()(V x) const {
    return log(x);
  }
};

struct Log2 : OnReals<1, 12> {
  template <class V>
  V operator()(V x) const {
    return log2(x);
  }
};

struct Log10 : OnReals<1, 20> {
  template <class V>
  V operator()(V x) const {
    return log10(x);
  }
};

struct Log1p : OnReals<1, 12> {
  template <class V>
  V operator()(V x) const {
    return log1p(x);
  }
};

struct Sin : OnReals<1, 12> {
  template <class V>
  V operator()(V x) const {
    return sin(x);
  }
};

struct Cos : OnReals<1, 12> {
  template <class V>
  V operator()(V x) const {
    return cos(x);
  }
};

struct Tan : OnReals<1, 16> {
  template <class V>
  V operator()(V x) const {
    return tan(x);
  }
};

struct Asin : OnReals<1, 12> {
  template <class V>
  V operator()(V x) const {
    return asin(x);
  }
};

struct Acos : OnReals<1, 12> {
  template <class V>
  V operator()(V x) const {
    return acos(x);
  }
};

struct Atan : OnReals<1, 12> {
  template <class V>
  V operator()(V x) const {
    return atan(x);
  }
};

struct Sinh : OnReals<1, 30> {
  template <class V>
  V operator()(V x) const {
    return sinh(x);
  }
};

struct Cosh : OnReals<1, 30> {
  template <class V>
  V operator()(V x) const {
    return cosh(x);
  }
};

struct Tanh : OnReals<1, 10> {
  template <class V>
  V operator()(V x) const {
    return tanh(x);
  }
};

struct Asinh : OnReals<1, 50> {
  template <class V>
  V operator()(V x) const {
    return asinh(x);
  }
};

struct Acosh : OnReals<1, 50> {
  template <class V>
  V operator()(V x) const {
    return acosh(x);
  }
};

struct Atanh : OnReals<1, 40> {
  template <class V>
  V operator()(V x) const {
    return atanh(x);
  }
};

struct Erf : OnReals<1, 30> {
  template <class V>
  V operator()(V x) const {
    return erf(x);
  }
};

struct Erfc : OnReals<1, 60> {
  template <class V>
  V operator()(V x) const {
    return erfc(x);
  }
};

struct Lgamma : OnReals<1, 200> {
  template <class V>
  V operator()(V x) const {
    return lgamma(x);
  }
};

struct Atan2 : OnReals<2, 20> {
  template <class V>
  V operator()(V y, V x) const {
    return atan2(y, x);
  }
};

// The regularised incomplete gamma function: P(a, x), or with kUpper its complement Q. Whichever is the smaller is
// summed directly, P as a power series and Q as a continued fraction, so both keep their relative accuracy.
template <bool kUpper>
double incomplete_gamma(double a, double x) {
  constexpr double kPrecision = 0x1p-53;
  constexpr double kLargest = 0x1.fffffffffffffp1023;
  constexpr double kTwoPi = 6.283185307179586;
  // Near x = a both forms take some sqrt(a) steps. Past this, Wilson and Hilferty's normal limit is as accurate.
  constexpr double kLargeShape = 1e10;
  if (!(a > 0 && x >= 0)) return ::sqrt(-1.0);
  if (x == 0 || (a > kLargest && x <= kLargest)) return kUpper ? 1 : 0;
  if (x > kLargest) return kUpper ? 0 : 1;
  if (a > kLargeShape) {
    const double score = (::expm1(::log1p((x - a) / a) / 3) + 1 / (9 * a)) * 3 * ::sqrt(a / 2);
    return ::erfc(kUpper ? score : -score) / 2;
  }

  // x^a e^-x / Gamma(a). For large a, Stirling's series avoids the difference of huge logarithms.
  const double excess = (x - a) / a;
  const double weight = a < 100 ? ::exp(a * ::log(x) - x) * (a / ::tgamma(a + 1))
                                : ::sqrt(a / kTwoPi) * ::exp(a * (::log1p(excess) - excess) -
                                                             (1 - (1 - 2 / (7 * a * a)) / (30 * a * a)) / (12 * a));
  if (weight == 0) return (x < a) == kUpper ? 1 : 0;

  if (x < a + 1) {
    double term = 1;
    double sum = 1;
    for (int k = 1; term > sum * kPrecision; ++k) {
      term *= x / (a + k);
      sum += term;
    }
    return kUpper ? 1 - weight / a * sum : weight / a * sum;
  }

  // Steed's method sums the differences between successive convergents.
  double denominator = x + 1 - a;
  double ratio = 1 / denominator;
  double difference = ratio;
  double sum = ratio;
  for (int k = 1; ::fabs(difference) > sum * kPrecision; ++k) {
    denominator += 2;
    const double numerator = k * (a - k);
    const double next = 1 / (denominator + numerator * ratio);
    difference *= -numerator * ratio * next;
    ratio = next;
    sum += difference;
  }
  return kUpper ? weight * sum : 1 - weight * sum;
}

struct Igamma : OnReals<2, 2000> {
  template <class V>
  V operator()(V a, V x) const {
    return per_lane([](double shape, double limit) { return incomplete_gamma<false>(shape, limit); }, a, x);
  }
};

struct Igammac : OnReals<2, 2000> {
  template <class V>
  V operator()(V a, V x) const {
    return per_lane([](double shape, double limit) { return incomplete_gamma<true>(shape, limit); }, a, x);
  }
};

using RealFormulas =
    List<Floor, Ceil, Trunc, Rint, Round, Sqrt, Cbrt, Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Sin, Cos, Tan, Asin,
         Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Erfc, Lgamma, Atan2, Igamma, Igammac>;
