#include "harness/tables.h"

namespace nd4j::test {
namespace {

const OpTable kAdd("add", Form::Elementwise,
                   {
                       {.name = "adds_elements",
                        .inputs = {row({1, 2, 3}), row({10, 20, 30})},
                        .expect = {row({11, 22, 33})},
                        .dtypes = kNumberTypes},
                       {.name = "broadcasts",
                        .inputs = {matrix({{1}, {2}}), row({10, 20, 30})},
                        .expect = {matrix({{11, 21, 31}, {12, 22, 32}})},
                        .dtypes = kNumberTypes},
                       {.name = "refuses_mismatched_shapes",
                        .inputs = {row({1, 2}), row({1, 2, 3})},
                        .expect = {row({0, 0})},
                        .error = "add: shapes [2] and [3] do not broadcast"},
                   });

}  // namespace
}  // namespace nd4j::test
