#include "harness/tables.h"

namespace nd4j::test {
namespace {

Values indices(std::vector<Number> values) { return row(std::move(values)).as(DType::Int32); }

const OpTable kDraw("draw_bounding_boxes", Form::General,
                    {
                        {.name = "later_boxes_cover_earlier",
                         .inputs = {filled({1, 3, 5, 1}, 0),
                                    tensor({1, 3, 4}, {0, 0, 1, 0.5, 0.5, 0.5, 9, 9, 1, 1, 0, 0}), matrix({{1}, {2}})},
                         .expect = {tensor({1, 3, 5, 1}, {1, 1, 1, 0, 0, 1, 0, 2, 2, 2, 1, 1, 2, 0, 0})}},
                        {.name = "starts_with_yellow",
                         .inputs = {filled({1, 1, 1, 3}, 7), tensor({1, 1, 4}, {0, 0, 1, 1})},
                         .expect = {tensor({1, 1, 1, 3}, {1, 1, 0})}},
                        {.name = "needs_boxes_for_each_image",
                         .inputs = {filled({2, 3, 3, 1}, 0), filled({1, 1, 4}, 0)},
                         .error = "boxes must be [2, count, 4]"},
                    });

// Box 1, whose corners are swapped, has 0.6 of its union with box 0 in common. Box 3 ties with box 2.
const Values kBoxes = matrix({{0, 0, 1, 4}, {1, 5, 0, 1}, {0, 9, 1, 10}, {5, 5, 6, 6}});
const Values kOverlaps = matrix({{1, 0.6, 0, 0}, {0.6, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}});
const Values kScores = row({0.75, 1, 0.25, 0.25});

OpTable suppression(const std::string& op, const Values& boxes) {
  return {
      op,
      Form::General,
      {{.name = "drops_overlaps",
        .inputs = {boxes, kScores},
        .arguments = {.ints = {9}},
        .expect = {indices({1, 2, 3})}},
       {.name = "stops_at_the_limit",
        .inputs = {boxes, kScores},
        .arguments = {.ints = {2}, .floats = {0.7}},
        .expect = {indices({1, 0})}},
       {.name = "needs_scores_above_the_threshold",
        .inputs = {boxes, kScores, single(9).as(DType::Int32), single(0.75), single(0.25)},
        .expect = {indices({1, 0})}},
       {.name = "takes_no_boxes", .inputs = {row({}), row({})}, .arguments = {.ints = {2}}, .expect = {indices({})}},
       {.name = "needs_a_score_for_each",
        .inputs = {boxes, row({1})},
        .arguments = {.ints = {2}},
        .error = "for each score"}}};
}

const OpTable kSuppressions[] = {suppression("non_max_suppression", kBoxes),
                                 suppression("non_max_suppression_v3", kBoxes),
                                 suppression("non_max_suppression_overlaps", kOverlaps)};

}  // namespace
}  // namespace nd4j::test
