#include <cmath>
#include <numbers>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

constexpr Number kPi = std::numbers::pi_v<Number>;
constexpr Number kEuler = std::numbers::egamma_v<Number>;
constexpr Number kLog2 = std::numbers::ln2_v<Number>;
constexpr Number kApery = 1.2020569031595942854L;  // zeta(3)

OpTable function(const std::string& op, std::vector<Values> inputs, const Values& expected, Tolerance tolerance = {}) {
  return {op,
          Form::Elementwise,
          {{.name = "gives_known_values", .inputs = std::move(inputs), .expect = {expected}, .tolerance = tolerance},
           {.name = "needs_its_inputs", .error = "is missing"}}};
}

const OpTable kFunctions[] = {
    function("Floor", {row({-1.5, 2.5})}, row({-2, 2})),
    function("rint", {row({-1.5, 2.5, 2.75})}, row({-2, 2, 3})),
    function("square", {row({-3, 0.5})}, row({9, 0.25})),
    function("Log1p", {row({0, 1, -1})}, row({0, kLog2, -kInf})),
    function("lgamma", {row({1, 3, 0.5})}, row({0, kLog2, std::log(kPi) / 2})),
    function("digamma", {row({1, 0.5, 3, -0.5, 0.25, -0.75, 0, -2, kInf})},
             row({-kEuler, -kEuler - 2 * kLog2, 1.5L - kEuler, 2 - kEuler - 2 * kLog2, -kEuler - kPi / 2 - 3 * kLog2,
                  4.0L / 3 - kEuler - kPi / 2 - 3 * kLog2, -kInf, kNaN, kInf}),
             {8, 1}),
    function(
        "polygamma", {row({0, 1, 2, 1, 3, -1, 0.5}), row({1, 0.5, 1, -0.5, 1, 1, 1})},
        row({-kEuler, std::pow(kPi, 2) / 2, -2 * kApery, std::pow(kPi, 2) / 2 + 4, std::pow(kPi, 4) / 15, kNaN, kNaN}),
        {8, 1}),
    function("zeta", {row({2, 3, 1.5, 3, 1, 0.5, 2, 40}), row({1, 2, 1, -1.5, 1, 1, -1, 1})},
             row({std::pow(kPi, 2) / 6, kApery - 1, 2.6123753486854883433L, 7 * kApery - 8 - 8.0L / 27, kInf, kNaN,
                  kInf, 1 + 0x1p-40L}),
             {8, 1}),
    function("betainc",
             {row({1, 2, 2, 0.5, 1, 1, -1, 16}), row({1, 3, 3, 0.5, 2, 2, 1, 16}),
              row({0.25, 0.25, 0.75, 0.25, 0, 1, 0.5, 0.5})},
             row({0.25, 67.0L / 256, 243.0L / 256, 1.0L / 3, 0, 1, kNaN, 0.5}), {100}),
    function("axpy", {row({1, 2}), row({3, 4}), single(2)}, row({7, 10})),
    function("boolean_not", {row({0, 2})}, row({1, 0}).as(DType::Bool)),
    function("to_double", {row({-2.5, 3})}, row({-2.5, 3}).as(DType::Float64)),
    function("to_float16", {row({-2.5, 3})}, row({-2.5, 3}).as(DType::Float16)),
    function("to_float32", {row({-2.5, 3})}, row({-2.5, 3}).as(DType::Float32)),
    function("to_int32", {row({-2.5, 3})}, row({-2, 3}).as(DType::Int32)),
    function("to_int64", {row({-2.5, 3})}, row({-2, 3}).as(DType::Int64)),
    function("to_uint32", {row({2.5, 3})}, row({2, 3}).as(DType::UInt32)),
    function("to_uint64", {row({2.5, 3})}, row({2, 3}).as(DType::UInt64)),
};

const OpTable kQuantization[] = {
    {"fake_quant_with_min_max_vars",
     Form::General,
     {{.name = "moves_zero_onto_a_level",
       .inputs = {row({-3, -0.25, 0.5, 1.25, 9})},
       .arguments = {.ints = {2}, .floats = {-0.75, 2.25}},
       .expect = {row({-1, 0, 1, 1, 2})}},
      {.name = "narrows_the_range",
       .inputs = {single(9), single(0), single(4)},
       .arguments = {.ints = {2}, .bools = {true}},
       .expect = {single(4)}},
      {.name = "takes_an_empty_range", .inputs = {row({1, 2}), single(0), single(0)}, .expect = {row({0, 0})}},
      {.name = "refuses_one_bit",
       .inputs = {row({1})},
       .arguments = {.ints = {1}, .floats = {0, 1}},
       .error = "numBits is 1"}}},
    {"fake_quant_with_min_max_vars_per_channel",
     Form::General,
     {{.name = "has_a_range_for_each_column",
       .inputs = {matrix({{1.25, 1.25}, {9, 9}}), row({0, 0}), row({3, 6})},
       .arguments = {.ints = {2}},
       .expect = {matrix({{1, 2}, {3, 6}})}},
      {.name = "refuses_too_few_ranges", .inputs = {row({1, 2}), row({0}), row({1})}, .error = "each need 2 values"}}},
};

const OpTable kBits[] = {
    {"bitcast",
     Form::General,
     {{.name = "keeps_the_width",
       .inputs = {row({1, -2})},
       .arguments = {.ints = {13}},
       .expect = {row({0x3f800000, 0xc0000000}).as(DType::UInt32)},
       .dtypes = {DType::Float32}},
      {.name = "splits",
       .inputs = {row({0x0102, 0x0304})},
       .arguments = {.ints = {11}},
       .expect = {matrix({{2, 1}, {4, 3}}).as(DType::UInt8)},
       .dtypes = {DType::Int16}},
      {.name = "joins",
       .inputs = {matrix({{2, 1}, {4, 3}})},
       .arguments = {.ints = {8}},
       .expect = {row({0x0102, 0x0304}).as(DType::Int16)},
       .dtypes = {DType::UInt8}},
      {.name = "refuses_a_wrong_extent",
       .inputs = {row({1, 2, 3})},
       .arguments = {.ints = {6}},
       .error = "needs a last axis of extent 2",
       .dtypes = {DType::Float32}}}},
    {"min_max_datatype",
     Form::General,
     {{.name = "gives_an_integer_minimum",
       .arguments = {.ints = {10, 0}},
       .expect = {single(-0x1p63L).as(DType::Int64)}},
      {.name = "gives_a_float_minimum",
       .arguments = {.ints = {5, 0}},
       .expect = {single(0x1p-126L).as(DType::Float32)}},
      {.name = "gives_a_maximum", .arguments = {.ints = {3, 1}}, .expect = {single(65504).as(DType::Float16)}},
      {.name = "refuses_strings", .arguments = {.ints = {50, 1}}, .error = "is not a number"}}},
    {"compare_and_bitpack",
     Form::General,
     {{.name = "puts_the_first_bit_highest",
       .inputs = {row({2, 1, 0, 0, 0, 0, 3, 3, 2, 2, 2, 2, 2, 2, 2, 2}), single(1)},
       .expect = {row({131, 255}).as(DType::UInt8)},
       .dtypes = kNumberTypes},
      {.name = "refuses_a_part_of_a_byte", .inputs = {row({1, 2}), single(1)}, .error = "a multiple of 8"}}},
};

}  // namespace
}  // namespace nd4j::test
