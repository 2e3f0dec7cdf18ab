// Arithmetic on two arrays that broadcast against each other.

#include "array/expr_builder.h"
#include "ops/families.h"

namespace nd4j::ops {

void add_arithmetic(OpList& ops) {
  ops.push_back({.name = "add",
                 .summary = "x + y",
                 .inputs = {{"x"}, {"y"}},
                 .outputs = {{"z"}},
                 .listing = {2, 1},
                 .expressions = [](const OpContext& op, Exprs& out) {
                   out.push_back(apply<formulas::Add>(op.input(0), op.input(1)));
                 }});
}

}  // namespace nd4j::ops
