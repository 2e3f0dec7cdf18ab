#include "harness/tables.h"

namespace nd4j::test {
namespace {

// The bits of 1 as a float32.
constexpr Number kOne = 0x3f800000;

Values words(std::vector<Number> values) { return row(std::move(values)).as(DType::Int32); }

const Values kGradient = matrix({{1.5, -0.75, 0.75}, {-3, 0, 1}});
const Values kEntries = words({3, 6, kOne, 0, 1, -4, 6});

// Elements 0 and 15 are in the first word, and 16 to 18 in the second.
Values long_vector(Number first, Number fifteenth, Number sixteenth, Number seventeenth, Number last) {
  Values values = filled({19}, 0);
  values.elements[0] = first;
  std::ranges::copy(std::array{fifteenth, sixteenth, seventeenth, last}, values.elements.begin() + 15);
  return values;
}
const Values kBitmap = words({19, 19, kOne, 1, Number{INT32_MIN} + 0x8001, 0x10004});

const OpTable kTables[] = {
    {"encode_threshold",
     Form::General,
     {{.name = "lists_signed_positions",
       .inputs = {kGradient},
       .arguments = {.floats = {1}},
       .expect = {matrix({{0.5, -0.75, 0.75}, {-2, 0, 0}}), kEntries}},
      {.name = "stops_at_the_limit",
       .inputs = {kGradient},
       .arguments = {.ints = {2}, .floats = {1}},
       .expect = {matrix({{0.5, -0.75, 0.75}, {-2, 0, 1}}), words({2, 6, kOne, 0, 1, -4})}},
      {.name = "keeps_a_single_element",
       .inputs = {row({2, 0})},
       .arguments = {.floats = {1}},
       .expect = {row({2, 0}), words({0, 2, kOne, 0})}},
      {.name = "needs_a_threshold", .inputs = {kGradient}, .error = "(threshold) is missing"}}},
    {"decode_threshold",
     Form::General,
     {{.name = "adds_steps", .inputs = {filled({2, 3}, 2), kEntries}, .expect = {matrix({{3, 2, 2}, {1, 2, 3}})}},
      {.name = "rejects_another_length", .inputs = {row({1, 2}), kEntries}, .error = "the encoding is of 6 elements"},
      {.name = "rejects_a_bitmap", .inputs = {filled({19}, 0), kBitmap}, .error = "must be of kind 0"},
      {.name = "rejects_missing_entries", .inputs = {row({1}), words({2, 1, kOne, 0, 1})}, .error = "claims 2 entries"},
      {.name = "rejects_an_entry_out_of_range",
       .inputs = {row({1}), words({2, 1, kOne, 0, 1, -2})},
       .expect = {row({0})},
       .error = "out of range"}}},
    {"encode_bitmap",
     Form::General,
     {{.name = "takes_whole_and_half_steps",
       .inputs = {long_vector(1.5, -3, -0.75, 0.75, 1)},
       .arguments = {.floats = {1}},
       .expect = {long_vector(0.5, -2, -0.25, 0.75, 0), kBitmap, single(4).as(DType::Int32)}},
      {.name = "needs_a_threshold", .inputs = {kGradient}, .error = "(threshold) is missing"}}},
    {"decode_bitmap",
     Form::General,
     {{.name = "adds_steps",
       .inputs = {long_vector(1, 0, 0, 4, 0), kBitmap},
       .expect = {long_vector(2, -1, -0.5, 4, 1)}},
      {.name = "rejects_a_short_bitmap",
       .inputs = {filled({40}, 0), kBitmap},
       .error = "must have 7 values, but has 6"}}},
};

}  // namespace
}  // namespace nd4j::test
