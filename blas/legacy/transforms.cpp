// The element-wise ops of one operand.

#include "legacy/condition.h"
#include "legacy/tables.h"

namespace nd4j::legacy {
namespace {

using namespace formulas;
using In = const Operands&;

// The slope with which ND4J's GELU approximates the normal distribution by a sigmoid.
constexpr double kGeluSlope = 1.702;

template <class Formula>
Expr of_x(In in) {
  return apply_as<Formula>(in.dtype(), in.x);
}

Expr copy(In in) { return in.x; }
Expr times_one_minus(In in) { return in.x * (1 - in.x); }

Expr compare_and_set(In in) {
  const Expr matches = meets_condition(in.x, in.params[0], in.params[2], in.params[3]);
  return apply_as<Select>(in.dtype(), matches, in.params[1], in.x);
}

Expr stabilize(In in) {
  constexpr double kCutoff = 3.79297773665;
  const double scale = in.params.real(0);
  const Expr scaled = cast(in.x, compute_type(in.dtype())) * scale;
  return where(scaled > kCutoff, kCutoff / scale, where(scaled < -kCutoff, -kCutoff / scale, in.x));
}

Expr set_range(In in) {
  const double low = in.params.real(0);
  const double high = in.params.real(1);
  const Expr outside = low == 0 && high == 1 ? floor(nd4j::sigmoid(in.x)) : floor(in.x * (high - low)) + low;
  return where((in.x >= low) & (in.x <= high), in.x, outside);
}

// Past the bound, 1 is lost beside x^2, which would go on to overflow.
Expr asinh_derivative(In in) { return 1 / where(abs(in.x) > 1e10, abs(in.x), sqrt(square(in.x) + 1)); }

}  // namespace

constinit const Table<MapOp> kTransformSame{
    {0, "Abs", of_x<Abs>},
    {1, "Sign", of_x<Sign>},
    {2, "Ones", [](In in) { return cast(1, in.dtype()); }},
    {3, "Neg", of_x<Negate>},
    {4, "Round", [](In in) { return is_float(in.dtype()) ? of_x<Round>(in) : copy(in); }},
    {5, "TimesOneMinus", times_one_minus},
    {6, "Cube", [](In in) { return square(in.x) * in.x; }},
    {7, "OneMinus", [](In in) { return 1 - in.x; }},
    {11, "Reciprocal", [](In in) { return apply_as<Divide>(in.dtype(), 1, in.x); }},
    {12, "Square", [](In in) { return square(in.x); }},
    {13, "CompareAndSetTransform", compare_and_set},
    {15, "Identity", copy},
    {17, "Ceiling", [](In in) { return ceil(in.x); }},
    {18, "Floor", [](In in) { return floor(in.x); }},
    {19, "ClipByValue", [](In in) { return clip(in.x, in.params[0], in.params[1]); }},
    {21, "Copy", copy},
};

constinit const Table<MapOp> kTransformFloat{
    {1, "Sqrt", [](In in) { return apply_as<Sqrt>(in.real_dtype, in.x); }},
    {3, "RSqrt", [](In in) { return rsqrt(in.real_x()); }},
};

constinit const Table<MapOp> kTransformStrict{
    {2, "ScaledTanh", [](In in) { return in.params[0] * tanh(in.params[1] * in.x); }},
    {3, "Affine", [](In in) { return apply_as<MultiplyAdd>(in.dtype(), in.params[0], in.x, in.params[1]); }},
    {4, "TanhDerivative", of_x<TanhDerivative>},
    {5, "HardTanhDerivative", of_x<HardTanhDerivative>},
    {6, "SigmoidDerivative", of_x<SigmoidDerivative>},
    {7, "SoftSignDerivative", of_x<SoftsignDerivative>},
    {8, "TanDerivative", [](In in) { return 1 / square(cos(in.x)); }},
    {9, "SELUDerivative", of_x<SeluDerivative>},
    {10, "HardSigmoidDerivative", of_x<HardSigmoidDerivative>},
    {11, "RationalTanhDerivative", of_x<RationalTanhDerivative>},
    {12, "RectifiedTanhDerivative", of_x<RectifiedTanhDerivative>},
    {13, "SwishDerivative", [](In in) { return apply_as<SwishDerivative>(in.dtype(), in.x, 1); }},
    {14, "ACoshDerivative", [](In in) { return 1 / sqrt(in.x - 1) / sqrt(in.x + 1); }},
    {15, "ASinhDerivative", asinh_derivative},
    {16, "SinhDerivative", of_x<Cosh>},
    {17, "LogSigmoidDerivative", [](In in) { return nd4j::sigmoid(-in.x); }},
    {18, "SpecialDerivative", times_one_minus},
    {19, "Stabilize", stabilize},
    {20, "StabilizeFP16", [](In in) { return where(in.x <= 0, 0x1p-14, in.x); }},
    {21, "CubeDerivative", [](In in) { return 3 * square(in.x); }},
    {22, "Cosine", of_x<Cos>},
    {23, "Exp", of_x<Exp>},
    {24, "Log", of_x<Log>},
    {25, "SetRange", set_range},
    {26, "Sigmoid", of_x<Sigmoid>},
    {27, "Sin", of_x<Sin>},
    {28, "SoftPlus", of_x<Softplus>},
    {29, "Tanh", of_x<Tanh>},
    {30, "ACos", of_x<Acos>},
    {31, "ASin", of_x<Asin>},
    {32, "ATan", of_x<Atan>},
    {33, "HardTanh", of_x<HardTanh>},
    {34, "SoftSign", of_x<Softsign>},
    {36, "HardSigmoid", of_x<HardSigmoid>},
    {37, "RationalTanh", of_x<RationalTanh>},
    {38, "RectifiedTanh", of_x<RectifiedTanh>},
    {39, "Sinh", of_x<Sinh>},
    {40, "Cosh", of_x<Cosh>},
    {41, "Tan", of_x<Tan>},
    {42, "SELU", of_x<Selu>},
    {43, "Swish", [](In in) { return silu(in.x); }},
    {44, "Log1p", of_x<Log1p>},
    {45, "Erf", of_x<Erf>},
    {46, "ACosh", of_x<Acosh>},
    {47, "ASinh", of_x<Asinh>},
    {48, "Rint", of_x<Rint>},
    {49, "LogSigmoid", [](In in) { return -nd4j::softplus(-in.x); }},
    {50, "Erfc", of_x<Erfc>},
    {51, "Expm1", of_x<Expm1>},
    {52, "ATanh", of_x<Atanh>},
    {53, "GELU", [](In in) { return apply_as<Swish>(in.dtype(), in.x, kGeluSlope); }},
    {54, "GELUDerivative", [](In in) { return apply_as<SwishDerivative>(in.dtype(), in.x, kGeluSlope); }},
    {55, "PreciseGELU", of_x<TanhGelu>},
    {56, "PreciseGELUDerivative", of_x<TanhGeluDerivative>},
    {57, "Mish", of_x<Mish>},
    {58, "MishDerivative", of_x<MishDerivative>},
};

constinit const Table<MapOp> kTransformBool{
    {1, "IsInf", [](In in) { return isinf(in.x); }},
    {2, "IsNan", [](In in) { return isnan(in.x); }},
    {3, "IsFinite", [](In in) { return isfinite(in.x); }},
    {4, "IsInfOrNan", [](In in) { return !isfinite(in.x); }},
    {5, "MatchConditionBool", [](In in) { return meets_condition(in.x, in.params[0], in.params[1], in.params[2]); }},
    {6, "IsPositive", [](In in) { return in.x > 0; }},
    {7, "Not", [](In in) { return !in.x; }},
    {8, "IsNegative", [](In in) { return in.x < 0; }},
};

constinit const Table<MapOp> kTransformAny{{0, "Assign", copy}};

}  // namespace nd4j::legacy
