// Ops that test a condition, or pick elements by one.

#include "backend/gather.h"
#include "backend/scan.h"
#include "core/require.h"
#include "legacy/condition.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/maths/indexing.h"
#include "ops/maths/reducing.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

using Comparison = Expr (*)(const Operand&, const Operand&);

NDArray first_element(const NDArray& x) {
  require(x.size() > 0, "{} has no element to compare", x);
  return x.restrided({}, {});
}

OpDef scalar_test(std::string name, std::vector<std::string> synonyms, const std::string& sign, Comparison compare) {
  return {.name = std::move(name),
          .synonyms = std::move(synonyms),
          .summary = "Whether x " + sign + " y for their first elements",
          .inputs = {{"x"}, {"y"}},
          .outputs = {{"z"}},
          .listing = {2, 1, true},
          .expressions = [compare](const OpContext& op, Exprs& out) {
            out.push_back(compare(first_element(op.input(0)), first_element(op.input(1))));
          }};
}

OpDef order_test(std::string name, const std::string& relation, Comparison compare) {
  return {.name = std::move(name),
          .summary = "Whether each element is " + relation + " the next, in row-major order",
          .inputs = {{"x"}},
          .outputs = {{"z"}},
          .listing = {1, 1, true},
          .shape = [](const OpContext&) { return scalar_shape(DType::Bool); },
          .run =
              [compare](const OpContext& op) {
                const NDArray x = op.input(0).flatten();
                op.output(0).assign(Reduction::all(compare(x[Slice{0, -1}], x[Slice{1}])));
              }};
}

Expr selection(const OpContext& op) {
  NDArray condition = op.input(0);
  const NDArray& x = op.input(1);
  if (condition.rank() == 1 && x.rank() > 1 && condition.size() == x.shape(0)) {
    while (condition.rank() < x.rank()) condition = condition.expand_dims(-1);
  }
  return where(condition, x, cast(op.input(2), x.dtype()));
}

int64_t count_true(const Expr& flags) { return sum(flags).item<int64_t>(); }

NDArray true_positions(const Expr& flags) {
  const NDArray dense = empty(flags.shape(), DType::Bool);
  dense.assign(flags);
  return backend::true_positions(dense);
}

Shapes where_shape(const OpContext& op) {
  if (op.has_input(1)) return {{selection(op).shape(), op.input(1).dtype()}};
  return {{{count_true(cast(op.input(0), DType::Bool)), op.input(0).rank()}, DType::Int64}};
}

void run_where(const OpContext& op) {
  if (op.has_input(1)) return op.output(0).assign(selection(op));
  if (op.output(0).size() == 0) return;
  write_coordinates(true_positions(cast(op.input(0), DType::Bool)), op.input(0).shape(), op.output(0));
}

// A single x is the value to compare with, and the candidates are then the other input's elements.
size_t candidates_input(const OpContext& op) {
  return op.has_input(1) && op.input(0).size() == 1 && op.input(1).size() != 1 ? 1 : 0;
}

Expr is_chosen(const OpContext& op) {
  constexpr double kEpsilon = 1e-5;
  const int64_t mode = op.int_arg(0, "mode");
  const NDArray& x = op.input(candidates_input(op));
  if (!op.has_input(1)) return legacy::meets_condition(x, op.float_arg(0, "value"), kEpsilon, mode);
  const NDArray& other = op.input(1 - candidates_input(op));
  require(other.size() == 1 || other.size() == x.size(), "other {} needs one element, or as many as x {}", other, x);
  return legacy::meets_condition(x, other.size() == 1 ? other.squeeze() : other.reshape(x.shape()), kEpsilon, mode);
}

void choose(const OpContext& op) {
  const NDArray& values = op.output(0);
  if (values.size() > 0)
    backend::gather(op.input(candidates_input(op)).flatten(), 0, true_positions(is_chosen(op)), values);
  op.output(1).assign(values.size());
}

Shapes like_first_input(const OpContext& op) { return {shape_like(op.input(0))}; }

// The strings among the later inputs, for an error.
std::string message_of(const OpContext& op) {
  std::string message;
  for (const NDArray& input : op.inputs.subspan(1)) {
    if (input.dtype() != DType::Utf8) continue;
    for (const std::string& text : input.to_strings()) message += ": " + text;
  }
  return message;
}

void check_numerics(const OpContext& op) {
  if (!all(isfinite(op.input(0))).item<bool>()) fail("x holds NaN or infinity{}", std::string_view(message_of(op)));
  op.output(0).assign(op.input(0));
}

void check_assertion(const OpContext& op) {
  if (!all(op.input(0)).item<bool>()) fail("the condition is false{}", std::string_view(message_of(op)));
  op.output(0).assign(op.input(0));
}

}  // namespace

void add_conditions(OpList& ops) {
  ops.push_back(scalar_test("eq_scalar", {"Equals"}, "==", operator==));
  ops.push_back(scalar_test("neq_scalar", {"NotEquals", "notequals"}, "!=", operator!=));
  ops.push_back(scalar_test("gt_scalar", {}, ">", operator>));
  ops.push_back(scalar_test("gte_scalar", {"GreaterOrEquals", "greaterOrEquals"}, ">=", operator>=));
  ops.push_back(scalar_test("lt_scalar", {}, "<", operator<));
  ops.push_back(scalar_test("lte_scalar", {"LessOrEquals", "lessorequals"}, "<=", operator<=));
  ops.push_back(order_test("is_non_decreasing", "at most", operator<=));
  ops.push_back(order_test("is_strictly_increasing", "less than", operator<));
  ops.push_back({.name = "is_numeric_tensor",
                 .summary = "Whether x holds integers or floats",
                 .inputs = {{"x", kAnyType}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, true},
                 .expressions = [](const OpContext& op, Exprs& out) {
                   out.push_back(Expr(is_float(op.input(0).dtype()) || is_integer(op.input(0).dtype())));
                 }});
  ops.push_back({.name = "boolean_not",
                 .summary = "Whether x is false or 0",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, true},
                 .expressions = [](const OpContext& op, Exprs& out) { out.push_back(!op.input(0)); }});
  ops.push_back({.name = "select",
                 .summary = "x where the condition holds, else y. All broadcast, but a vector as long as x's first "
                            "axis picks along that",
                 .inputs = {{"condition"}, {"x"}, {"y"}},
                 .outputs = {{"z"}},
                 .listing = {3, 1},
                 .expressions = [](const OpContext& op, Exprs& out) { out.push_back(selection(op)); }});
  ops.push_back({.name = "Where",
                 .summary = "As `select`; with no x and y, an int64 row of coordinates for each true element",
                 .inputs = {{"condition", kNumbers, Presence::Required, true},
                            {"x", kNumbers, Presence::Optional},
                            {"y", kNumbers, Presence::Optional}},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .shape = where_shape,
                 .run = run_where});
  ops.push_back({.name = "choose",
                 .summary = "The elements of x that meet an ND4J `Condition` against other, and their count",
                 .arguments = "ints: mode; floats: the value to compare with, if there is no other",
                 .inputs = {{"x", kNumbers, Presence::Required, true}, {"other", kNumbers, Presence::Optional, true}},
                 .outputs = {{"values"}, {"count"}},
                 .listing = {-1, 2, false, -2, -1},
                 .shape = [](const OpContext& op) -> Shapes {
                   return {{{count_true(is_chosen(op))}, op.input(candidates_input(op)).dtype()}, {{}, DType::Int64}};
                 },
                 .run = choose});
  ops.push_back({.name = "check_numerics",
                 .summary = "x, or an error with the message if it holds NaN or infinity",
                 .inputs = {{"x"}, {"message", kAnyType, Presence::Optional}},
                 .outputs = {{"z"}},
                 .listing = {2, 1, true},
                 .shape = like_first_input,
                 .run = check_numerics,
                 .handles_overlap = true});
  ops.push_back({.name = "Assert",
                 .summary = "The first input, or an error with any strings that follow if an element is false",
                 .inputs = {{"condition", kAnyType, Presence::Repeated}},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .shape = like_first_input,
                 .run = check_assertion});
}

}  // namespace nd4j::ops
