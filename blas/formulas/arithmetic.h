// Arithmetic, comparisons and bit operations. traits.h has the rules for this folder.

struct Identity : OnNumbers<1> {
  template <class V>
  V operator()(V x) const {
    return x;
  }
};

struct Add : OnNumbers<2> {
  template <class V>
  V operator()(V x, V y) const {
    return x + y;
  }
};

struct Subtract : OnNumbers<2> {
  template <class V>
  V operator()(V x, V y) const {
    return x - y;
  }
};

struct Multiply : OnNumbers<2> {
  template <class V>
  V operator()(V x, V y) const {
    return x * y;
  }
};

// Truncates for integers.
struct Divide : OnNumbers<2, 3> {
  template <class V>
  V operator()(V x, V y) const {
    return x / y;
  }
};

struct Negate : OnNumbers<1> {
  template <class V>
  V operator()(V x) const {
    return -x;
  }
};

struct Abs : OnNumbers<1> {
  template <class V>
  V operator()(V x) const {
    return abs(x);
  }
};

// 0 for NaN, as in ND4J.
struct Sign : OnNumbers<1> {
  template <class V>
  V operator()(V x) const {
    return indicator<V>(x > V(0)) - indicator<V>(x < V(0));
  }
};

struct Maximum : OnNumbers<2> {
  template <class V>
  V operator()(V x, V y) const {
    return max(x, y);
  }
};

struct Minimum : OnNumbers<2> {
  template <class V>
  V operator()(V x, V y) const {
    return min(x, y);
  }
};

struct Select : OnNumbers<3> {
  template <class V>
  V operator()(V condition, V x, V y) const {
    return select(condition == V(0), y, x);
  }
};

struct Equal : Predicate<2> {
  template <class V>
  V operator()(V x, V y) const {
    return indicator<V>(x == y);
  }
};

struct NotEqual : Predicate<2> {
  template <class V>
  V operator()(V x, V y) const {
    return indicator<V>(x != y);
  }
};

struct Less : Predicate<2> {
  template <class V>
  V operator()(V x, V y) const {
    return indicator<V>(x < y);
  }
};

struct LessEqual : Predicate<2> {
  template <class V>
  V operator()(V x, V y) const {
    return indicator<V>(x <= y);
  }
};

// Whether a truncated remainder lies on the other side of zero from its divisor.
template <class V>
auto opposes(V remainder, V y) {
  return ((remainder < V(0)) & (y > V(0))) | ((remainder > V(0)) & (y < V(0)));
}

// The remainder with the sign of x.
struct TruncateMod : OnNumbers<2, 30> {
  template <class V>
  V operator()(V x, V y) const {
    if constexpr (V::kFloat) {
      return fmod(x, y);
    } else {
      return x % y;
    }
  }
};

// The remainder with the sign of y. x - floor(x / y) * y would lose every digit once x / y is large.
struct FloorMod : OnNumbers<2, 30> {
  template <class V>
  V operator()(V x, V y) const {
    const V remainder = TruncateMod()(x, y);
    return select(opposes(remainder, y), remainder + y, remainder);
  }
};

struct FloorDivide : OnNumbers<2, 10> {
  template <class V>
  V operator()(V x, V y) const {
    if constexpr (V::kFloat) {
      return floor(x / y);
    } else {
      const V quotient = x / y;
      return quotient - indicator<V>(opposes(x - quotient * y, y));
    }
  }
};

// IEEE remainder: x - n * y for the n nearest x / y, ties to even.
struct Remainder : OnNumbers<2, 40> {
  template <class V>
  V operator()(V x, V y) const {
    if constexpr (V::kFloat) {
      return remainder(x, y);
    } else {
      const V quotient = x / y;
      const V rest = x - quotient * y;
      const V other =
          select((rest < V(0)) & (y > V(0)), rest + y, select((rest > V(0)) & (y < V(0)), rest + y, rest - y));
      // Magnitudes compare as negatives where there are any, because the lowest integer has no positive.
      const auto nearer = V::kSigned ? -abs(other) > -abs(rest) : y - rest < rest;
      const auto tie = other == -rest;
      return select((y != V(0)) & (rest != V(0)) & (nearer | (tie & ((quotient & V(1)) == V(1)))), other,
                    select(y == V(0), V(0), rest));
    }
  }
};

struct Power : OnNumbers<2, 60> {
  template <class V>
  V operator()(V x, V y) const {
    if constexpr (V::kFloat) {
      return pow(x, y);
    } else {
      return per_lane(
          [](auto base, auto exponent) {
            unsigned long long result = 1;
            auto factor = static_cast<unsigned long long>(+base);
            auto bits = static_cast<unsigned long long>(+exponent);
            if constexpr (V::kSigned) {
              if (exponent < 0 && base != 1 && base != -1) return decltype(base){0};
            }
            for (; bits != 0; bits >>= 1, factor *= factor) {
              if ((bits & 1) != 0) result *= factor;
            }
            return static_cast<decltype(base)>(result);
          },
          x, y);
    }
  }
};

// Rounds once.
struct MultiplyAdd : OnReals<3> {
  template <class V>
  V operator()(V x, V y, V z) const {
    return fma(x, y, z);
  }
};

struct BitAnd : OnIntegers<2> {
  template <class V>
  V operator()(V x, V y) const {
    return x & y;
  }
};

struct BitOr : OnIntegers<2> {
  template <class V>
  V operator()(V x, V y) const {
    return x | y;
  }
};

struct BitXor : OnIntegers<2> {
  template <class V>
  V operator()(V x, V y) const {
    return x ^ y;
  }
};

template <class V>
inline constexpr int kLastBit = 8 * sizeof(typename V::Lane) - 1;

// A count outside [0, width) shifts every bit out.
struct ShiftLeft : OnIntegers<2> {
  template <class V>
  V operator()(V x, V count) const {
    const V within = count & V(kLastBit<V>);
    return select(within == count, shift_left(x, within), V(0));
  }
};

struct ShiftRight : OnIntegers<2> {
  template <class V>
  V operator()(V x, V count) const {
    const V within = count & V(kLastBit<V>);
    return select(within == count, shift_right(x, within), -indicator<V>(x < V(0)));
  }
};

// The count is taken modulo the width, so a negative one rotates right.
struct RotateLeft : OnIntegers<2, 2> {
  template <class V>
  V operator()(V x, V count) const {
    const V left = count & V(kLastBit<V>);
    // The mask clears the sign bits that an arithmetic shift brings in.
    const V wrapped = shift_right(x, -count & V(kLastBit<V>)) & (shift_left(V(1), left) - V(1));
    return shift_left(x, left) | wrapped;
  }
};

struct CountOnes : OnIntegers<1, 2> {
  template <class V>
  V operator()(V x) const {
    return count_ones(x);
  }
};

// ND4J's generator. It is defined on 64-bit words, but only their low halves reach the result.
// It is constexpr so that nvcc lets a for_each body call it.
struct RandomBits : Formula<Domain::Words, 3, 4> {
  template <class V>
  constexpr V operator()(V position, V root, V node) const {
    const V counter = position + V(2);
    const V a = root | (counter * (node + V(24243287)));
    const V b = node ^ (counter * (a + V(723829)));
    const V mixed = (a ^ b) * V(0x9E3779BBU);
    return (shift_left(mixed, V(5)) | shift_right(mixed, V(27))) * V(5);
  }
};

using ArithmeticFormulas =
    List<Identity, Add, Subtract, Multiply, Divide, Negate, Abs, Sign, Maximum, Minimum, Select, Equal, NotEqual, Less,
         LessEqual, TruncateMod, FloorMod, FloorDivide, Remainder, Power, MultiplyAdd, BitAnd, BitOr, BitXor, ShiftLeft,
         ShiftRight, RotateLeft, CountOnes, RandomBits>;
