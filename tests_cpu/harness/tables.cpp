#include "harness/tables.h"

#include <algorithm>
#include <cmath>

#include "harness/valid_calls.h"

namespace nd4j::test {
namespace {

struct Placement {
  Layout first_input;
  Layout other_inputs;
  Layout outputs;
  bool in_place;
};

constexpr Placement kPlacements[] = {
    {Layout::C, Layout::C, Layout::C, false},
    {Layout::C, Layout::C, Layout::C, true},
    {Layout::F, Layout::F, Layout::F, false},
    {Layout::F, Layout::C, Layout::Strided, false},
    {Layout::Strided, Layout::F, Layout::C, true},
    {Layout::Strided, Layout::Reversed, Layout::F, false},
    {Layout::Reversed, Layout::Strided, Layout::Reversed, false},
};
// Around the vector widths of every level, for one-byte to eight-byte elements.
constexpr int64_t kTailLengths[] = {1, 7, 16, 33, 131};

std::vector<Guarded> place_inputs(const Case& row, DType dtype, const Placement& placement) {
  std::vector<Guarded> placed;
  placed.reserve(row.inputs.size());
  for (const Values& input : row.inputs) {
    placed.emplace_back(input, input.dtype.value_or(dtype),
                        placed.empty() ? placement.first_input : placement.other_inputs);
  }
  return placed;
}

std::vector<NDArray> arrays_of(const std::vector<Guarded>& placed) {
  std::vector<NDArray> arrays(placed.size());
  std::ranges::transform(placed, arrays.begin(), &Guarded::array);
  return arrays;
}

void check_once(const Runner& runner, const Case& row, DType dtype, const Placement& placement) {
  SCOPED_TRACE(testing::Message() << dtype << ", inputs " << name_of(placement.first_input) << " and "
                                  << name_of(placement.other_inputs) << ", outputs "
                                  << (placement.in_place ? "in place" : name_of(placement.outputs)));
  const std::vector<Guarded> inputs = place_inputs(row, dtype, placement);
  std::vector<Guarded> outputs;
  std::vector<bool> is_overwritten(inputs.size());
  for (size_t i = 0; i < row.expect.size(); ++i) {
    const Values& expected = row.expect[i];
    const DType type = expected.dtype.value_or(dtype);
    if (placement.in_place && row.initial.empty() && i < inputs.size() && inputs[i].array().shape() == expected.shape &&
        inputs[i].array().dtype() == type) {
      outputs.push_back(inputs[i]);
      is_overwritten[i] = true;
    } else {
      outputs.emplace_back(row.initial.empty() ? Values{expected.shape} : row.initial[i], type, placement.outputs);
    }
  }

  std::vector<NDArray> results = arrays_of(outputs);
  const auto run = [&] { runner(row, arrays_of(inputs), results); };
  if (!row.error.empty()) {
    ASSERT_TRUE(fails_with(run, row.error));
    for (const Guarded& output : outputs) ASSERT_TRUE(output.unchanged()) << "a refused call wrote an output";
    return;
  }
  run();
  for (size_t i = 0; i < outputs.size(); ++i) {
    ASSERT_TRUE(matches(results[i], row.expect[i], row.tolerance)) << "in output " << i;
    ASSERT_TRUE(outputs[i].guards_intact()) << "around output " << i;
  }
  for (size_t i = 0; i < inputs.size(); ++i)
    ASSERT_TRUE(is_overwritten[i] || inputs[i].unchanged()) << "input " << i << " was written";
}

// The row with its full-size arrays repeated to vectors of `length`, if the rest are single elements.
std::optional<Case> stretched(Case row, int64_t length) {
  const Dims shape = row.expect[0].shape;
  for (auto* list : {&row.inputs, &row.expect, &row.initial}) {
    for (Values& values : *list) {
      if (values.shape.empty() && !shape.empty()) continue;
      if (values.shape != shape || shape.empty() || values.elements.empty()) return std::nullopt;
      const std::vector<Number> elements = values.elements;
      values.shape = {length};
      values.elements = generated({length}, [&](int64_t i) { return elements[i % elements.size()]; }).elements;
    }
  }
  return row;
}

void check_row(const Runner& runner, Form form, const Case& row) {
  ASSERT_FALSE(row.dtypes.empty() || (row.expect.empty() && row.error.empty())) << "the row checks nothing";
  std::vector<Case> longer;
  for (const int64_t length : kTailLengths) {
    if (form != Form::Elementwise || !row.error.empty()) break;
    if (std::optional<Case> repeated = stretched(row, length)) longer.push_back(std::move(*repeated));
  }
  for_each_simd_level([&] {
    for (const DType dtype : row.dtypes) {
      for (const Placement& placement : kPlacements) {
        if (!testing::Test::HasFailure()) check_once(runner, row, dtype, placement);
      }
      for (size_t i = 0; i < longer.size(); ++i) {
        if (!testing::Test::HasFailure()) check_once(runner, longer[i], dtype, kPlacements[i % 2]);
      }
    }
  });
}

class RowTest : public testing::Test {
 public:
  explicit RowTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

void run_named_op(const std::string& name, const Case& row, const std::vector<NDArray>& inputs,
                  std::span<NDArray> outputs) {
  const OpArguments& arguments = row.arguments;
  if (row.error.empty()) {
    const Shapes shapes =
        infer_shapes(find_op(name), {inputs, {}, arguments.ints, arguments.floats, arguments.bools, arguments.dtypes});
    ASSERT_EQ(shapes.size(), outputs.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      EXPECT_EQ(shapes[i].dims, outputs[i].shape()) << "inferred for output " << i;
      EXPECT_EQ(shapes[i].dtype, outputs[i].dtype()) << "inferred for output " << i;
    }
  }
  // Every run of a row starts from the same state.
  OpArguments fresh = arguments;
  Random random = arguments.random != nullptr ? *arguments.random : Random(1);
  if (arguments.random != nullptr) fresh.random = &random;
  call_into(name, inputs, outputs, fresh);
}

}  // namespace

Table::Table(const std::string& suite, const std::string& name, Form form, const Runner& runner,
             const std::vector<Case>& rows) {
  for (const Case& row : rows) {
    testing::RegisterTest(suite.c_str(), (name + "_" + row.name).c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [=] { return new RowTest([=] { check_row(runner, form, row); }); });
  }
}

OpTable::OpTable(const std::string& op, Form form, const std::vector<Case>& rows) {
  for (const Case& row : rows) (row.error.empty() ? ops_with_value_rows() : ops_with_error_rows()).insert(op);
  add_valid_calls(op, {.rows = rows});
  const Table table("Ops", op, form, std::bind_front(run_named_op, op), rows);
}

std::set<std::string>& OpTable::ops_with_value_rows() {
  static std::set<std::string> names;
  return names;
}

std::set<std::string>& OpTable::ops_with_error_rows() {
  static std::set<std::string> names;
  return names;
}

void check_gradient(const std::string& op, const std::vector<Values>& inputs, const OpArguments& arguments) {
  SCOPED_TRACE(op + "_bp");
  constexpr Number kStep = 1e-6;
  const auto arrays = [](const std::vector<Values>& all) {
    std::vector<NDArray> made(all.size());
    std::ranges::transform(all, made.begin(), [](const Values& values) { return make(values, DType::Float64); });
    return made;
  };
  const Values weights =
      generated(call(op, arrays(inputs), arguments)[0].shape(), [](int64_t i) { return std::sin(Number(i + 1)); });
  const auto loss = [&](size_t input, int64_t element, Number step) {
    std::vector<Values> moved = inputs;
    moved[input].elements[element] += step;
    const Values output = read(call(op, arrays(moved), arguments)[0]);
    Number total = 0;
    for (size_t i = 0; i < output.elements.size(); ++i) total += output.elements[i] * weights.elements[i];
    return total;
  };

  std::vector<NDArray> operands = arrays(inputs);
  operands.push_back(make(weights, DType::Float64));
  const std::vector<NDArray> gradients = call(op + "_bp", operands, arguments);
  for (size_t input = 0; input < gradients.size(); ++input) {
    const Values slopes = generated(
        inputs[input].shape, [&](int64_t i) { return (loss(input, i, kStep) - loss(input, i, -kStep)) / (2 * kStep); });
    EXPECT_TRUE(matches(gradients[input], slopes, {.ulps = 1e-6 / 0x1p-52, .scale = 1})) << "for input " << input;
  }
}

}  // namespace nd4j::test
