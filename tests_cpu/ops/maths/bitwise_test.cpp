#include "harness/tables.h"

namespace nd4j::test {
namespace {

const Case kRefusesFloats{
    .name = "refuses_floats", .inputs = {row({1}), row({1})}, .error = "input x must be an integer"};

OpTable bitwise(const std::string& op, const Values& y, const Values& z, std::vector<Case> rows = {}) {
  rows.push_back(
      {.name = "works_at_every_width", .inputs = {row({12, 8, 0}), y}, .expect = {z}, .dtypes = kIntegerTypes});
  rows.push_back(kRefusesFloats);
  return {op, Form::Elementwise, rows};
}

Case on_int8(const std::string& name, const Values& x, const Values& y, const Values& z) {
  return {.name = name, .inputs = {x, y}, .expect = {z}, .dtypes = {DType::Int8}};
}

const Values kWideCounts = row({1, 8, 257, -256}).as(DType::Int64);

const OpTable kTables[] = {
    bitwise("bitwise_and", row({10, 8, 1}), row({8, 8, 0})),
    bitwise("bitwise_or", row({10, 8, 1}), row({14, 8, 1})),
    bitwise("bitwise_xor", row({10, 8, 1}), row({6, 0, 1})),
    bitwise("shift_bits", single(2), row({48, 32, 0}),
            {on_int8("keeps_the_width_of_x", filled({4}, 65), kWideCounts, row({-126, 0, 0, 0}))}),
    bitwise("rshift_bits", single(2), row({3, 2, 0}),
            {on_int8("keeps_the_sign", filled({4}, -8), kWideCounts, row({-4, -1, -1, -1}))}),
    bitwise("cyclic_shift_bits", single(2), row({48, 32, 0}),
            {on_int8("wraps_the_sign_bit", filled({4}, -127), kWideCounts, row({3, -127, 3, -127}))}),
    bitwise("cyclic_rshift_bits", single(2), row({3, 2, 0}),
            {on_int8("wraps_the_low_bit", filled({4}, -127), kWideCounts, row({-64, -127, -64, -127}))}),
    {"toggle_bits",
     Form::General,
     {{.name = "inverts_each_input",
       .inputs = {row({0, -6}), matrix({{5}, {-1}})},
       .expect = {row({-1, 5}), matrix({{-6}, {0}})},
       .dtypes = kSignedTypes},
      {.name = "inverts_unsigned", .inputs = {row({0, 15})}, .expect = {row({255, 240})}, .dtypes = {DType::UInt8}},
      kRefusesFloats}},
    {"bits_hamming_distance",
     Form::General,
     {{.name = "counts_differing_bits",
       .inputs = {row({12, 7, 1}), row({10, 0, 1})},
       .expect = {single(5).as(DType::Int64)},
       .dtypes = kIntegerTypes},
      {.name = "counts_past_the_dtype",
       .inputs = {filled({40}, -1), filled({40}, 0)},
       .expect = {single(320).as(DType::Int64)},
       .dtypes = {DType::Int8}},
      {.name = "refuses_to_broadcast",
       .inputs = {row({1, 2}), single(1)},
       .error = "need one shape and dtype",
       .dtypes = {DType::Int32}}}},
    // The hashes are computed in Python's integers.
    {"hashcode",
     Form::General,
     {{.name = "hashes_integers_in_row_major_order",
       .inputs = {matrix({{1, 2, 3}, {4, 5, 6}})},
       .expect = {single(-2182282911633785812).as(DType::Int64)},
       .dtypes = kIntegerTypes},
      {.name = "hashes_floats_in_row_major_order",
       .inputs = {matrix({{1, 2, 3}, {4, 5, -0.5}})},
       .expect = {single(8474462277897544176).as(DType::Int64)},
       .dtypes = kFloatTypes},
      {.name = "extends_the_sign",
       .inputs = {single(-3)},
       .expect = {single(7570559488295128957).as(DType::Int64)},
       .dtypes = {DType::Int8, DType::Int64}},
      {.name = "hashes_flags",
       .inputs = {row({1, 0})},
       .expect = {single(-3440424459133754383).as(DType::Int64)},
       .dtypes = {DType::Bool}},
      {.name = "ignores_the_sign_of_zero_and_nan",
       .inputs = {row({0, -0.0L, kNaN, -kNaN})},
       .expect = {single(1300838977266533535).as(DType::Int64)},
       .dtypes = kFloatTypes},
      {.name = "sums_many_blocks",
       .inputs = {filled({300, 400}, 7)},
       .expect = {single(-7125574797918647275).as(DType::Int64)},
       .dtypes = {DType::Int32}},
      {.name = "gives_zero_for_nothing",
       .inputs = {row({})},
       .expect = {single(0).as(DType::Int64)},
       .dtypes = kFloatTypes},
      {.name = "refuses_two_inputs", .inputs = {row({1}), row({1})}, .error = "input"}}},
};

}  // namespace
}  // namespace nd4j::test
