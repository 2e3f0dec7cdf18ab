#include "harness/tables.h"

namespace nd4j::test {
namespace {

Values integers(std::vector<Number> values) { return row(std::move(values)).as(DType::Int32); }

const Values kImages = tensor({2, 2, 2, 1}, {0, 4, 8, 12, 1, 2, 3, 4});
const Values kNine = generated({1, 3, 3, 1}, [](int64_t i) { return i + 1; });

const OpTable kCropAndResize(
    "crop_and_resize", Form::General,
    {
        {.name = "interpolates_flips_and_extrapolates",
         .inputs = {kImages, matrix({{0, 1, 0.5, 0}, {0, 0, 1, 2}}), integers({0, 1}), integers({2, 3})},
         .arguments = {.floats = {-1}},
         .expect = {tensor({2, 2, 3, 1}, {4, 2, 0, 8, 6, 4, 1, 2, -1, 3, 4, -1})}},
        {.name = "takes_the_middle_of_each_channel",
         .inputs = {tensor({1, 1, 2, 3}, {0, 2, 4, 2, 6, 10}), matrix({{0, 0, 1, 1}}), integers({0}), integers({1, 1})},
         .expect = {tensor({1, 1, 1, 3}, {1, 4, 7})}},
        {.name = "rounds_to_the_nearest",
         .inputs = {kImages, matrix({{0.25, 0.25, 0.5, 0.75}, {kNaN, 0, 1, 1}}), integers({0, 0}), integers({2, 2})},
         .arguments = {.ints = {1}},
         .expect = {tensor({2, 2, 2, 1}, {0, 4, 8, 12, 0, 0, 0, 0})}},
        {.name = "refuses_a_box_index",
         .inputs = {kImages, matrix({{0, 0, 1, 1}}), integers({2}), integers({1, 1})},
         .expect = {filled({1, 1, 1, 1}, 0)},
         .error = "box index 2 is out of range"},
    });

const OpTable kPatches("extract_image_patches", Form::General,
                       {
                           {.name = "keeps_channels_innermost",
                            .inputs = {tensor({1, 1, 3, 2}, {1, 2, 3, 4, 5, 6})},
                            .arguments = {.ints = {1, 2, 1, 1, 1, 1, 0}},
                            .expect = {tensor({1, 1, 2, 4}, {1, 2, 3, 4, 3, 4, 5, 6})},
                            .dtypes = kNumberTypes},
                           {.name = "pads_after",
                            .inputs = {kNine},
                            .arguments = {.ints = {2, 2, 2, 2, 1, 1, 1}},
                            .expect = {tensor({1, 2, 2, 4}, {1, 2, 4, 5, 3, 0, 6, 0, 7, 8, 0, 0, 9, 0, 0, 0})}},
                           {.name = "dilates",
                            .inputs = {kNine},
                            .arguments = {.ints = {2, 2, 1, 1, 2, 2, 0}},
                            .expect = {tensor({1, 1, 1, 4}, {1, 3, 7, 9})}},
                           {.name = "needs_every_argument",
                            .inputs = {kNine},
                            .arguments = {.ints = {2, 2}},
                            .error = "(same) is missing"},
                       });

}  // namespace
}  // namespace nd4j::test
