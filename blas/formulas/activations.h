// Activations and their derivatives, right at any magnitude. traits.h has the rules for this folder.

template <class V>
V sigmoid(V x) {
  return V(1) / (V(1) + exp(-x));
}

// s * (1 - s) for s = sigmoid(x), without the cancellation in 1 - s.
template <class V>
V sigmoid_slope(V x) {
  const V small = exp(-abs(x));
  return small / ((V(1) + small) * (V(1) + small));
}

// log(1 + e^x), arranged so that the exponential cannot overflow.
template <class V>
V softplus(V x) {
  return max(x, V(0)) + log1p(exp(-abs(x)));
}

// x * factor, for a factor that decays faster than x grows: infinity times 0 is then 0.
template <class V>
V gated(V x, V factor) {
  return select(factor == V(0), factor, x * factor);
}

struct Sigmoid : OnReals<1, 9> {
  template <class V>
  V operator()(V x) const {
    return sigmoid(x);
  }
};

struct SigmoidDerivative : OnReals<1, 9> {
  template <class V>
  V operator()(V x) const {
    return sigmoid_slope(x);
  }
};

struct TanhDerivative : OnReals<1, 9> {
  template <class V>
  V operator()(V x) const {
    return V(4) * sigmoid_slope(x + x);
  }
};

struct Softplus : OnReals<1, 20> {
  template <class V>
  V operator()(V x) const {
    return softplus(x);
  }
};

// x * sigmoid(beta * x). With beta 1.702 this is ND4J's GELU.
struct Swish : OnReals<2, 10> {
  template <class V>
  V operator()(V x, V beta) const {
    return gated(x, sigmoid(beta * x));
  }
};

struct SwishDerivative : OnReals<2, 18> {
  template <class V>
  V operator()(V x, V beta) const {
    const V scaled = beta * x;
    return sigmoid(scaled) + gated(scaled, sigmoid_slope(scaled));
  }
};

// The tanh form of GELU is x * sigmoid(kGeluScale * (x + kGeluCubic * x^3)), since 1 + tanh(v) = 2 * sigmoid(2 * v).
inline constexpr double kGeluScale = 1.5957691216057308;  // 2 * sqrt(2 / pi)
inline constexpr double kGeluCubic = 0.044715;

template <class V>
V gelu_logit(V x) {
  return V(kGeluScale) * x * fma(V(kGeluCubic) * x, x, V(1));
}

struct TanhGelu : OnReals<1, 11> {
  template <class V>
  V operator()(V x) const {
    return gated(x, sigmoid(gelu_logit(x)));
  }
};

struct TanhGeluDerivative : OnReals<1, 20> {
  template <class V>
  V operator()(V x) const {
    const V logit = gelu_logit(x);
    return sigmoid(logit) + gated(V(kGeluScale) * x * fma(V(3 * kGeluCubic) * x, x, V(1)), sigmoid_slope(logit));
  }
};

struct ErfGelu : OnReals<1, 60> {
  template <class V>
  V operator()(V x) const {
    return gated(x, V(0.5) * erfc(x * V(-0.7071067811865476)));
  }
};

// tanh(softplus(x)) = n / (n + 2) with n = e^x * (e^x + 2). It is 1 long before the cap that keeps n finite.
template <class V>
V mish_gate(V x) {
  const V grown = exp(min(x, V(40)));
  const V n = grown * (grown + V(2));
  return n / (n + V(2));
}

struct Mish : OnReals<1, 10> {
  template <class V>
  V operator()(V x) const {
    return gated(x, mish_gate(x));
  }
};

struct MishDerivative : OnReals<1, 20> {
  template <class V>
  V operator()(V x) const {
    const V gate = mish_gate(x);
    return gate + gated(x, (V(1) - gate * gate) * sigmoid(x));
  }
};

// Both arms are evaluated. NaN fails the comparison and so passes through.
struct Elu : OnReals<2, 9> {
  template <class V>
  V operator()(V x, V alpha) const {
    return select(x < V(0), alpha * expm1(x), x);
  }
};

struct EluDerivative : OnReals<2, 7> {
  template <class V>
  V operator()(V x, V alpha) const {
    return select(x >= V(0), V(1), alpha * exp(x));
  }
};

inline constexpr double kSeluScale = 1.0507009873554805;
inline constexpr double kSeluAlpha = 1.6732632423543773;

struct Selu : OnReals<1, 9> {
  template <class V>
  V operator()(V x) const {
    return V(kSeluScale) * Elu()(x, V(kSeluAlpha));
  }
};

struct SeluDerivative : OnReals<1, 7> {
  template <class V>
  V operator()(V x) const {
    return select(x > V(0), V(kSeluScale), V(kSeluScale * kSeluAlpha) * exp(x));
  }
};

// This gradient and the next select, rather than multiply by a mask, so that an infinite g does not leak through as
// NaN.
struct ReluGradient : OnReals<3> {
  template <class V>
  V operator()(V x, V cutoff, V g) const {
    return select(x > cutoff, g, V(0));
  }
};

struct Relu6Gradient : OnReals<3> {
  template <class V>
  V operator()(V x, V cutoff, V g) const {
    return select(x > cutoff, select(x < V(6), g, V(0)), V(0));
  }
};

struct Relu6 : OnNumbers<2> {
  template <class V>
  V operator()(V x, V cutoff) const {
    return min(max(x, cutoff), V(6));
  }
};

struct ThresholdedRelu : OnReals<2> {
  template <class V>
  V operator()(V x, V threshold) const {
    return select(x <= threshold, V(0), x);
  }
};

struct Cube : OnNumbers<1> {
  template <class V>
  V operator()(V x) const {
    return x * x * x;
  }
};

struct LeakyRelu : OnReals<2> {
  template <class V>
  V operator()(V x, V slope) const {
    return select(x < V(0), slope * x, x);
  }
};

struct LeakyReluDerivative : OnReals<2> {
  template <class V>
  V operator()(V x, V slope) const {
    return select(x >= V(0), V(1), slope);
  }
};

// The bound turns infinity over infinity into 1.
struct Softsign : OnReals<1, 3> {
  template <class V>
  V operator()(V x) const {
    const V bounded = min(max(x, V(-1e30)), V(1e30));
    return bounded / (V(1) + abs(bounded));
  }
};

struct SoftsignDerivative : OnReals<1, 3> {
  template <class V>
  V operator()(V x) const {
    const V inverse = V(1) / (V(1) + abs(x));
    return inverse * inverse;
  }
};

struct HardTanh : OnReals<1> {
  template <class V>
  V operator()(V x) const {
    return min(max(x, V(-1)), V(1));
  }
};

struct HardTanhDerivative : OnReals<1> {
  template <class V>
  V operator()(V x) const {
    return indicator<V>(abs(x) <= V(1));
  }
};

struct HardSigmoid : OnReals<1> {
  template <class V>
  V operator()(V x) const {
    return min(max(V(0.2) * x + V(0.5), V(0)), V(1));
  }
};

struct HardSigmoidDerivative : OnReals<1> {
  template <class V>
  V operator()(V x) const {
    return select(abs(x) <= V(2.5), V(0.2), V(0));
  }
};

struct RectifiedTanh : OnReals<1, 10> {
  template <class V>
  V operator()(V x) const {
    return max(tanh(x), V(0));
  }
};

struct RectifiedTanhDerivative : OnReals<1, 9> {
  template <class V>
  V operator()(V x) const {
    return select(x > V(0), TanhDerivative()(x), V(0));
  }
};

inline constexpr double kRationalScale = 1.7159;
inline constexpr double kRationalQuartic = 1.41645;

// v + v^2 + c * v^4
template <class V>
V rational_growth(V v) {
  return v + v * v * fma(V(kRationalQuartic) * v, v, V(1));
}

// Saturated well before the cap that keeps the powers finite.
struct RationalTanh : OnReals<1, 4> {
  template <class V>
  V operator()(V x) const {
    const V growth = rational_growth(min(abs(x) * V(2.0 / 3), V(1e6)));
    return copysign(V(kRationalScale) * growth / (V(1) + growth), x);
  }
};

struct RationalTanhDerivative : OnReals<1, 4> {
  template <class V>
  V operator()(V x) const {
    const V v = abs(x) * V(2.0 / 3);
    const V inverse = V(1) / (V(1) + rational_growth(v));
    const V slope = V(1) + v * fma(V(4 * kRationalQuartic) * v, v, V(2));
    return V(kRationalScale * 2 / 3) * gated(slope, inverse) * inverse;
  }
};

using ActivationFormulas =
    List<Sigmoid, SigmoidDerivative, TanhDerivative, Softplus, Swish, SwishDerivative, TanhGelu, TanhGeluDerivative,
         ErfGelu, Mish, MishDerivative, Elu, EluDerivative, Selu, SeluDerivative, LeakyRelu, LeakyReluDerivative,
         Softsign, SoftsignDerivative, HardTanh, HardTanhDerivative, HardSigmoid, HardSigmoidDerivative, RectifiedTanh,
         RectifiedTanhDerivative, RationalTanh, RationalTanhDerivative, ReluGradient, Relu6Gradient, Relu6,
         ThresholdedRelu, Cube>;
