// Matrices held as sparse rows. In the t-SNE ops, row n has the entries from rows[n] up to rows[n + 1].

#include <numeric>
#include <unordered_map>

#include "array/staging.h"
#include "backend/for_each.h"
#include "nd4j/functions.h"
#include "ops/argument_inputs.h"
#include "ops/data/topic.h"

namespace nd4j::ops {
namespace {

// The first count + 1 bounds, which are checked against the columns and the values.
std::vector<int64_t> row_bounds(const OpContext& op, int64_t count) {
  const NDArray& rows = input_with_values(op, 0, "rows");
  require(count >= 0 && count < rows.size(), "rows {} cannot bound {} rows", rows, count);
  std::vector<int64_t> bounds = rows.to_vector<int64_t>();
  bounds.resize(count + 1);
  const int64_t entries = std::min(op.input(1).size(), op.input(2).size());
  require(bounds[0] >= 0 && std::ranges::is_sorted(bounds) && bounds[count] <= entries,
          "rows must ascend from 0 or more to at most {}, the number of entries", entries);
  return bounds;
}

void require_columns(bool are_in_range, int64_t count) {
  require(are_in_range, "columns must be from 0 to below {}, the number of points", count);
}

template <class T>
struct AttractNeighbours {
  const int64_t* bounds;
  const int32_t* columns;
  const T* values;
  const T* points;
  T* forces;
  int64_t dimensions;

  // Sums `kWidth` coordinates of one force in registers. kDimensions is `dimensions`, or 0 for any.
  template <int kWidth, int kDimensions>
  ND4J_BODY void sum(int64_t n, int64_t first) const {
    const int64_t count = kDimensions == 0 ? dimensions : kDimensions;
    const T* point = points + n * count;
    T force[kWidth] = {};
    for (int64_t entry = bounds[n]; entry < bounds[n + 1]; ++entry) {
      const T* other = points + columns[entry] * count;
      T spread = 1;
      for (int64_t k = 0; k < count; ++k) spread += (point[k] - other[k]) * (point[k] - other[k]);
      const T pull = values[entry] / spread;
      for (int k = 0; k < kWidth; ++k) force[k] += (point[first + k] - other[first + k]) * pull;
    }
    for (int k = 0; k < kWidth; ++k) forces[n * count + first + k] = force[k];
  }

  ND4J_BODY void operator()(int64_t n) const {
    if (dimensions == 2) return sum<2, 2>(n, 0);
    if (dimensions == 3) return sum<3, 3>(n, 0);
    int64_t first = 0;
    for (; first + 16 <= dimensions; first += 16) sum<16, 0>(n, first);
    for (; first < dimensions; ++first) sum<1, 0>(n, first);
  }
};

Shapes forces_shape(const OpContext& op) {
  const NDArray& points = op.input(3);
  const int64_t count = op.int_arg(0, "N");
  require(points.rank() == 2 && points.shape(0) >= count && points.shape(0) <= INT32_MAX,
          "points must be a matrix of {} rows or more, but are {}", count, points);
  return {{points.shape(), points.dtype()}};
}

void edge_forces(const OpContext& op) {
  const int64_t count = op.ints[0];
  const int64_t point_count = op.input(3).shape(0);
  const std::vector<int64_t> bounds = row_bounds(op, count);
  const NDArray used = op.input(1).flatten().slice(0, bounds[0], bounds[count]);
  require_columns(used.size() == 0 || (min(used).item<double>() >= 0 &&
                                       max(used).item<uint64_t>() < static_cast<uint64_t>(point_count)),
                  point_count);
  staging::fill_reals(op.output(0), [&]<class T>(const NDArray& forces, T* elements) {
    const NDArray rows = array(bounds);
    const NDArray columns = staging::read_as(op.input(1), DType::Int32);
    const NDArray values = staging::read_as(op.input(2), forces.dtype());
    const NDArray points = staging::read_as(op.input(3), forces.dtype());
    if (count < point_count) forces.slice(0, count, point_count).assign(0);
    const double work = static_cast<double>(used.size()) * static_cast<double>(points.shape(1));
    backend::for_each(count, work / static_cast<double>(count + 1),
                      AttractNeighbours<T>{rows.data<int64_t>(), columns.data<int32_t>(), values.data<T>(),
                                           points.data<T>(), elements, points.shape(1)});
  });
}

// The entries of P + P^T, for a square P.
class Symmetrized {
 public:
  explicit Symmetrized(const OpContext& op)
      : count_(op.int_arg_or(0, op.input(0).size() - 1)),
        bounds_(row_bounds(op, count_)),
        columns_(input_with_values(op, 1, "columns").to_vector<int64_t>()),
        mirrors_(columns_.size(), kAbsent) {
    require_columns(std::all_of(columns_.begin() + bounds_[0], columns_.begin() + bounds_[count_],
                                [&](int64_t column) { return column >= 0 && column < count_; }),
                    count_);
    find_mirrors();
  }

  // Calls visit(row, column, entry of P, its mirror or a negative number), in the order of P's entries.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for_each_given([&](int64_t row, int64_t entry) {
      const int64_t column = columns_[entry];
      if (mirrors_[entry] != kAbsent && column < row) return;
      visit(row, column, entry, mirrors_[entry]);
      if (column != row) visit(column, row, entry, mirrors_[entry]);
    });
  }

  [[nodiscard]] std::vector<int64_t> bounds() const {
    std::vector<int64_t> result(count_ + 1);
    for_each_entry([&](int64_t row, int64_t, int64_t, int64_t) { ++result[row + 1]; });
    std::partial_sum(result.begin(), result.end(), result.begin());
    return result;
  }

 private:
  static constexpr int64_t kAbsent = -1;

  template <class Visit>
  void for_each_given(const Visit& visit) const {
    for (int64_t row = 0; row < count_; ++row) {
      for (int64_t entry = bounds_[row]; entry < bounds_[row + 1]; ++entry) visit(row, entry);
    }
  }

  // In linear time: groups the entries by column, then matches each column's group with the row of that number.
  void find_mirrors() {
    std::vector<int64_t> ends(count_ + 1);
    for_each_given([&](int64_t /*row*/, int64_t entry) { ++ends[columns_[entry] + 1]; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<std::pair<int64_t, int64_t>> by_column(ends[count_]);
    for_each_given([&](int64_t row, int64_t entry) { by_column[ends[columns_[entry]]++] = {row, entry}; });

    std::vector<int64_t> latest_in_column(count_, kAbsent);
    for (int64_t n = 0, next = 0; n < count_; ++n) {
      for (int64_t entry = bounds_[n]; entry < bounds_[n + 1]; ++entry) latest_in_column[columns_[entry]] = entry;
      for (; next < ends[n]; ++next) {
        const auto [row, entry] = by_column[next];
        if (latest_in_column[row] >= bounds_[n]) mirrors_[entry] = latest_in_column[row];
      }
    }
  }

  int64_t count_;
  std::vector<int64_t> bounds_;
  std::vector<int64_t> columns_;
  std::vector<int64_t> mirrors_;
};

Shapes symmetrized_shapes(const OpContext& op) {
  const std::vector<int64_t> bounds = Symmetrized(op).bounds();
  const DType index_type = promote(op.input(0).dtype(), DType::Int32);
  return {{{1, std::ssize(bounds)}, index_type},
          {{1, bounds.back()}, index_type},
          {{1, bounds.back()}, op.input(2).dtype()}};
}

void symmetrize(const OpContext& op) {
  const Symmetrized matrix(op);
  const std::vector<double> given = op.input(2).to_vector<double>();
  std::vector<int64_t> next = matrix.bounds();
  op.output(0).copy_from_host(next.data(), DType::Int64);
  std::vector<int64_t> columns(next.back());
  std::vector<double> values(next.back());
  matrix.for_each_entry([&](int64_t row, int64_t column, int64_t entry, int64_t mirror) {
    columns[next[row]] = column;
    values[next[row]++] = (mirror < 0 ? given[entry] : given[entry] + given[mirror]) / 2;
  });
  op.output(1).copy_from_host(columns.data(), DType::Int64);
  op.output(2).copy_from_host(values.data(), DType::Float64);
}

Shapes pairs_shape(const OpContext& op) {
  const NDArray& x = op.input(0);
  require(x.rank() == 2 && x.shape(1) % 2 == 0, "x must be a matrix whose rows hold pairs, but is {}", x);
  return {{{x.shape(0), std::ssize(op.ints)}, x.dtype()}};
}

void sum_pairs(const OpContext& op) {
  const int64_t width = std::ssize(op.ints);
  std::unordered_map<int64_t, int64_t> column_of;
  for (int64_t column = 0; column < width; ++column) column_of.emplace(op.ints[column], column);
  const std::vector<double> pairs = op.input(0).to_vector<double>();
  const int64_t length = op.input(0).shape(1);
  std::vector<double> sums(op.output(0).size());
  for (int64_t row = 0; row * length < std::ssize(pairs); ++row) {
    for (int64_t at = row * length; at < (row + 1) * length && pairs[at] >= 0; at += 2) {
      const auto found = pairs[at] < 0x1p63 ? column_of.find(static_cast<int64_t>(pairs[at])) : column_of.end();
      require(found != column_of.end(), "key {} in row {} is not among the integer arguments", pairs[at], row);
      sums[row * width + found->second] += pairs[at + 1];
    }
  }
  op.output(0).copy_from_host(sums.data(), DType::Float64);
}

}  // namespace

void add_sparse_rows(OpList& ops) {
  ops.push_back({.name = "barnes_edge_forces",
                 .summary =
                     "t-SNE's attraction on each of the first N points: the sum over its sparse row of value * d "
                     "/ (1 + d . d), where d is the point less the column's point",
                 .arguments = "ints: N",
                 .inputs = {{"rows", kIntegers}, {"columns", kIntegers}, {"values"}, {"points", kFloats}},
                 .outputs = {{"forces", kFloats}},
                 .listing = {4, 1, false, 0, 1},
                 .shape = forces_shape,
                 .run = edge_forces});
  ops.push_back(
      {.name = "barnes_symmetrized",
       .summary = "The mean of a square matrix of sparse rows and its transpose, as three [1, n] arrays. Runs on the "
                  "host, as the entries decide the shapes",
       .arguments = "ints: N = the length of rows less 1",
       .inputs = {{"rows", kIntegers, Presence::Required, true},
                  {"columns", kIntegers, Presence::Required, true},
                  {"values"}},
       .outputs = {{"rows"}, {"columns"}, {"values"}},
       .listing = {3, 3, false, 0, -1},
       .shape = symmetrized_shapes,
       .run = symmetrize});
  ops.push_back({.name = "firas_sparse",
                 .summary = "For rows of (key, value) pairs, which a negative key ends, the sum of the values of each "
                            "listed key. Runs on the host, which checks each key",
                 .arguments = "ints: keys...",
                 .inputs = {{"x"}},
                 .outputs = {{"sums"}},
                 .listing = {1, 1, false, 0, -1},
                 .shape = pairs_shape,
                 .run = sum_pairs});
}

}  // namespace nd4j::ops
