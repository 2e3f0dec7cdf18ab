// The formula headers have no guard and include nothing. They are included once for each SIMD target, after its
// vocabulary, and their text can go to a run-time compiler as it is.
//
// A formula maps up to three values of one compute type to a value of that type. V is the backend's vector, with:
//   V::Lane, V::kFloat, V::kSigned, V(number), + - * / and comparisons, which give masks with & | and !
//   select, min, max (NaN wins), abs, and per_lane(scalar function, vectors...)
//   for integers: % & | ^, shift_left, shift_right (logical or arithmetic, as V is), count_ones
//   for floats: fma, copysign, and the functions of <cmath> that the formulas name
// Integer arithmetic wraps. Integer / and % truncate, and give 0 for a zero divisor.

enum class Domain : unsigned char {
  Numbers,   // Every compute type.
  Integers,  // The eight integer types.
  Reals,     // float32 and float64.
  Words,     // uint32.
};

// kCost is the rough time for one element, in additions. It decides when threads pay off.
template <Domain kDomainValue, int kArityValue, int kCostValue = 1>
struct Formula {
  static constexpr Domain kDomain = kDomainValue;
  static constexpr int kArity = kArityValue;
  static constexpr int kCost = kCostValue;
  static constexpr bool kPredicate = false;
};

// Gives 1 or 0 in its arguments' type.
template <int kArityValue>
struct Predicate : Formula<Domain::Numbers, kArityValue> {
  static constexpr bool kPredicate = true;
};

template <int kArity, int kCost = 1>
using OnNumbers = Formula<Domain::Numbers, kArity, kCost>;
template <int kArity, int kCost = 1>
using OnIntegers = Formula<Domain::Integers, kArity, kCost>;
template <int kArity, int kCost = 1>
using OnReals = Formula<Domain::Reals, kArity, kCost>;

template <class... Formulas>
struct List {
  template <class... More>
  constexpr List<Formulas..., More...> operator+(List<More...> /*more*/) const {
    return {};
  }
};

template <class V, class Mask>
V indicator(Mask mask) {
  return select(mask, V(1), V(0));
}
