// sort, argsort and take, and the entry points that sort.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "legacy/calls.h"

namespace nd4j::test {
namespace {

using N = Number;

// With many repeats, and every awkward value of the dtype.
Values shuffled(const Dims& shape, DType dtype) {
  const std::vector<N> special = is_float(dtype) ? std::vector<N>{kNaN, -kNaN, kInf, -kInf, -0.0L, 0, 1e-6, -1e-6}
                                                 : std::vector<N>{lowest_of(dtype), highest_of(dtype)};
  std::mt19937 engine(1);  // NOLINT(cert-msc51-cpp): the test must repeat
  return generated(shape, [&](int64_t) {
    const size_t pick = engine() % 40;
    return stored(pick < special.size() ? special[pick] : N(engine() % 99) - 49, dtype);
  });
}

void check_against_stable_sort(DType dtype, Layout layout, int axis, Direction direction) {
  SCOPED_TRACE(testing::Message() << dtype << " " << name_of(layout) << ", axis " << axis);
  const Values x = shuffled({5, 150}, dtype);
  const int64_t step = axis == 0 ? 150 : 1;
  Values sorted = x;
  Values indices{x.shape, x.elements, DType::Int64};
  for (int64_t line = 0; line < x.shape[1 - axis]; ++line) {
    const auto at = [&](int64_t i) { return line * (151 - step) + i * step; };
    std::vector<int64_t> order(x.shape[axis]);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int64_t i) {
      const N value = x.elements[at(i)];
      return std::pair(std::isnan(value), std::isnan(value) ? 0 : direction == Direction::Ascending ? value : -value);
    });
    for (int64_t i = 0; i < x.shape[axis]; ++i) {
      sorted.elements[at(i)] = x.elements[at(order[i])];
      indices.elements[at(i)] = order[i];
    }
  }
  const Guarded placed(x, dtype, layout);
  EXPECT_TRUE(matches(argsort(placed.array(), axis, direction), indices));
  EXPECT_TRUE(matches(nd4j::sort(placed.array(), axis, direction), sorted, kExact));
  EXPECT_TRUE(placed.unchanged());
  nd4j::sort(placed.array(), axis, direction, placed.array());
  EXPECT_TRUE(matches(placed.array(), sorted, kExact));
  EXPECT_TRUE(placed.guards_intact());
}

TEST(Sorting, AgreesWithAStableSort) {
  for (const DType dtype : kAllTypes) {
    for (const Layout layout : kLayouts) {
      for (const int axis : {0, 1}) {
        check_against_stable_sort(dtype, layout, axis, Direction::Ascending);
        check_against_stable_sort(dtype, layout, axis, Direction::Descending);
      }
    }
  }
}

TEST(Sorting, ReadsAnOverlappingInputFirst) {
  const NDArray v = make(row({4, 3, 2, 1, 9}));
  nd4j::sort(v.slice(0, 0, 4), 0, Direction::Ascending, v.slice(0, 1, 5));
  EXPECT_TRUE(matches(v, row({4, 1, 2, 3, 4})));
}

TEST(Sorting, KeepsEmptyShapesAndRefusesBadArguments) {
  EXPECT_EQ(nd4j::sort(zeros({3, 0})).shape(), (Dims{3, 0}));
  EXPECT_EQ(argsort(zeros({0, 3})).shape(), (Dims{0, 3}));
  EXPECT_TRUE(fails_with([] { nd4j::sort(zeros({3}), 1); }, "sort: axis 1 is out of range"));
  EXPECT_TRUE(fails_with([] { argsort(strings({"a"})); }, "argsort: needs numbers"));
  EXPECT_TRUE(fails_with([] { nd4j::sort(zeros({3}), 0, Direction::Ascending, zeros({4})); }, "output is float32 [4]"));
}

Case taking(const char* name, const Values& indices, int axis, const Values& expect, const char* error = "") {
  const Values x = matrix({{1, 2, 3}, {4, 5, 6}});
  const Values typed = indices.as(indices.dtype.value_or(DType::Int32));
  return {name,     {x, typed}, {.ints = {axis}},
          {expect}, error,      {DType::Int8, DType::Float16, DType::Float32, DType::Int64}};
}

const Table kTake(
    "SortingRows", "take", Form::General,
    [](const Case& row, const std::vector<NDArray>& inputs, std::span<NDArray> outputs) {
      take(inputs[0], inputs[1], row.arguments.ints[0], outputs[0]);
    },
    {taking("rows", row({1, -2, 1}), 0, matrix({{4, 5, 6}, {1, 2, 3}, {4, 5, 6}})),
     taking("permutes_columns", row({2, 0, 1}), -1, matrix({{3, 1, 2}, {6, 4, 5}})),
     taking("one_index", single(1), 1, row({2, 5})),
     taking("a_matrix_of_indices", matrix({{0, 2}, {1, 1}}), 1, tensor({2, 2, 2}, {1, 3, 2, 2, 4, 6, 5, 5})),
     taking("no_indices", row({}), 0, filled({0, 3}, 0)),
     taking("refuses_a_high_index", row({0, 2}), 0, filled({2, 3}, 0), "take: index 2 is out of range"),
     taking("refuses_a_low_index", row({0, -3}), 0, filled({2, 3}, 0), "take: index -3 is out of range"),
     taking("refuses_a_huge_index", row({0x1p64L - 1}).as(DType::UInt64), 0, filled({1, 3}, 0), "is out of range"),
     taking("refuses_float_indices", row({0}).as(DType::Float32), 0, filled({1, 3}, 0), "need an integer dtype")});

TEST(Sorting, TakesManyLongRowsOnSeveralThreads) {
  const WithThreads team(3);
  const NDArray x = NDArray(positions({40, 5000}, DType::Int32));
  const NDArray reversed = 39 - positions({40});
  EXPECT_TRUE(
      matches(take(x, reversed), generated({40, 5000}, [](int64_t i) { return (39 - i / 5000) * 5000 + i % 5000; })));
}

void sort_whole(const NDArray& x, bool descending) {
  ::sort(nullptr, x.data(), Handle(x).shape_info(), x.data(), nullptr, descending);
  throw_last_error();
}

TEST(LegacySort, PutsNanLast) {
  const NDArray x = make(row({1, 3, 5, -50, kNaN, -80, 100, 200}), DType::Float64);
  sort_whole(x, false);
  EXPECT_TRUE(matches(x, row({-80, -50, 1, 3, 5, 100, 200, kNaN})));
  sort_whole(x, true);
  EXPECT_TRUE(matches(x, row({200, 100, 5, 3, 1, -50, -80, kNaN})));
}

TEST(LegacySort, FollowsMemoryWhereElementsAreEvenlySpaced) {
  for (const Layout layout : {Layout::C, Layout::F, Layout::Strided}) {
    const Guarded x(matrix({{6, 1, 4}, {3, 5, 2}}), DType::Int16, layout);
    sort_whole(x.array(), false);
    EXPECT_TRUE(
        matches(x.array(), layout == Layout::F ? matrix({{1, 3, 5}, {2, 4, 6}}) : matrix({{1, 2, 3}, {4, 5, 6}})));
    EXPECT_TRUE(x.guards_intact());
  }
}

TEST(LegacySort, SortsEachTad) {
  const auto check = [](std::vector<int> axes, const std::vector<N>& expect) {
    for (const Layout layout : kLayouts) {
      const NDArray x = make(tensor({2, 2, 2}, {8, 1, 6, 3, 4, 7, 2, 5}), DType::Float32, layout);
      sortTad(nullptr, x.data(), Handle(x).shape_info(), x.data(), nullptr, axes.data(), static_cast<int>(axes.size()),
              nullptr, nullptr, false);
      throw_last_error();
      EXPECT_TRUE(matches(x, tensor({2, 2, 2}, expect)));
    }
  };
  check({0}, {4, 1, 2, 3, 8, 7, 6, 5});
  check({-1}, {1, 8, 3, 6, 4, 7, 2, 5});
  check({0, 2}, {1, 4, 2, 3, 7, 8, 5, 6});
  EXPECT_TRUE(fails_with([&] { check({3}, {}); }, "sortTad: axis 3 is out of range"));
}

struct KeysAndValues {
  Handle keys{make(matrix({{3, 1, 2}, {0, 5, 4}}), DType::Int64, Layout::F)};
  Handle values{make(matrix({{30, 10, 20}, {0, 50, 40}}), DType::Float16, Layout::Strided)};

  template <class... Rest>
  void call(auto* function, bool keys_first, Rest... rest) const {
    const Handle& x = keys_first ? keys : values;
    const Handle& y = keys_first ? values : keys;
    function(nullptr, x.array().data(), x.shape_info(), x.array().data(), nullptr, y.array().data(), y.shape_info(),
             y.array().data(), nullptr, rest...);
    throw_last_error();
  }
};

TEST(LegacySort, CarriesValuesWithTheirKeys) {
  const auto check = [](const Values& sorted_keys, auto... arguments) {
    const KeysAndValues arrays;
    // Sorting by these would give the opposite order.
    arrays.values.array() *= -1;
    arrays.call(arguments...);
    EXPECT_TRUE(matches(arrays.keys.array(), sorted_keys));
    EXPECT_TRUE(
        matches(arrays.values.array(), generated({2, 3}, [&](int64_t i) { return -10 * sorted_keys.elements[i]; })));
  };
  int rows = 1;
  int columns = 0;
  check(matrix({{0, 1, 2}, {3, 4, 5}}), sortByKey, true, false);
  check(matrix({{5, 4, 3}, {2, 1, 0}}), sortByValue, false, true);
  check(matrix({{3, 2, 1}, {5, 4, 0}}), sortTadByKey, true, &rows, 1, true);
  check(matrix({{0, 1, 2}, {3, 5, 4}}), sortTadByValue, false, &columns, 1, false);

  const KeysAndValues unequal{.values = Handle(zeros({5}))};
  EXPECT_TRUE(fails_with([&] { unequal.call(sortByKey, true, false); }, "need as many TADs, of one length"));
}

}  // namespace
}  // namespace nd4j::test
