#include "harness/tables.h"

namespace nd4j::test {
namespace {

Values integers(const Values& values) { return values.as(DType::Int32); }

const OpTable kDistance(
    "knn_mindistance", Form::General,
    {{.name = "counts_only_what_is_outside",
      .inputs = {row({-3, 1, 6}), filled({3}, 0), filled({3}, 2)},
      .expect = {single(5)}},
     {.name = "needs_equal_lengths", .inputs = {row({1, 2}), row({1}), row({1})}, .error = "an element for each"}});

Case cell(const std::string& name, int64_t dimensions, bool contains) {
  return {.name = name,
          .inputs = {row({1, 1}), row({2, 2}), row({3, -2})},
          .arguments = {.ints = {dimensions}},
          .expect = {single(contains).as(DType::Bool)},
          .error = dimensions > 2 ? "cannot compare 3 dimensions" : ""};
}

const OpTable kCell("cell_contains", Form::General,
                    {cell("includes_the_edge", 1, true), cell("checks_each_dimension", 2, false),
                     cell("refuses_too_many", 3, false)});

const OpTable kGains("barnes_gains", Form::Elementwise,
                     {{.name = "grows_shrinks_and_stops",
                       .inputs = {row({1, 1, 0}), row({1, -1, 1}), row({-1, -2, 1})},
                       .expect = {row({1.2, 0.8, 0.01})}},
                      {.name = "needs_three_inputs", .inputs = {row({1})}, .error = "input gradient is missing"}});

// Entries (0, 1), (0, 2) and (1, 0).
const Values kRows = integers(row({0, 2, 3, 3}));
const Values kColumns = integers(row({1, 2, 0}));
const Values kEntries = row({2, 10, 4});

Case forces(const std::string& name, int64_t dimensions) {
  const auto padded = [&](const std::vector<Number>& pairs) {
    return generated({3, dimensions},
                     [&](int64_t i) { return i % dimensions < 2 ? pairs[i / dimensions * 2 + i % dimensions] : 0; });
  };
  return {.name = name,
          .inputs = {kRows, kColumns, kEntries, padded({0, 0, 1, 0, 0, 2})},
          .arguments = {.ints = {3}},
          .expect = {padded({-1, -4, 2, 0, 0, 0})}};
}

const OpTable kForces("barnes_edge_forces", Form::General,
                      {forces("in_a_plane", 2),
                       forces("in_space", 3),
                       forces("in_many_dimensions", 17),
                       {.name = "refuses_a_column",
                        .inputs = {kRows, integers(row({1, 3, 0})), kEntries, filled({3, 2}, 0)},
                        .arguments = {.ints = {3}},
                        .expect = {filled({3, 2}, 0)},
                        .error = "columns must be from 0 to below 3"}});

const OpTable kSymmetrized("barnes_symmetrized", Form::General,
                           {{.name = "averages_with_the_transpose",
                             .inputs = {kRows, kColumns, kEntries},
                             .expect = {integers(matrix({{0, 2, 3, 4}})), integers(matrix({{1, 2, 0, 0}})),
                                        matrix({{3, 5, 3, 5}})}},
                            {.name = "keeps_the_diagonal",
                             .inputs = {integers(row({0, 1})), integers(row({0})), row({3})},
                             .expect = {integers(matrix({{0, 1}})), integers(matrix({{0}})), matrix({{3}})}},
                            {.name = "refuses_descending_rows",
                             .inputs = {integers(row({0, 3, 2})), kColumns, kEntries},
                             .error = "rows must ascend"}});

const OpTable kPairs("firas_sparse", Form::General,
                     {{.name = "sums_by_key",
                       .inputs = {matrix({{7, 1, 3, 2, 7, 4}, {3, 5, -1, 0, 7, 9}})},
                       .arguments = {.ints = {3, 7}},
                       .expect = {matrix({{2, 5}, {5, 0}})}},
                      {.name = "refuses_an_unlisted_key",
                       .inputs = {matrix({{4, 1}})},
                       .arguments = {.ints = {3}},
                       .error = "key 4 in row 0"}});

}  // namespace
}  // namespace nd4j::test
