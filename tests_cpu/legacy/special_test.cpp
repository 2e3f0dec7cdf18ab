// The entry points that rearrange, combine and describe arrays, and map files.

#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "legacy/calls.h"

namespace nd4j::test {
namespace {

const Values kRows = matrix({{1, 2}, {3, 4}, {5, 6}});

// An array and its TADs along one axis.
struct WithTads : Handle {
  WithTads(const NDArray& array, int axis) : Handle(array) {
    OpaqueTadPack* pack = tadOnlyShapeInfo(shape_info(), &axis, 1);
    tad_info = getPrimaryShapeInfo(pack);
    offsets = getPrimaryOffsets(pack);
    deleteTadPack(pack);
  }
  [[nodiscard]] void* data() const { return array().data(); }

  const int64_t* tad_info;
  const int64_t* offsets;
};

NDArray longs(const Values& values) { return make(values, DType::Int64); }

testing::AssertionResult failed_with(std::string_view text) { return fails_with(throw_last_error, text); }

// Registers rows for a call that has one output, and takes an axis or a code in `ints`.
void add_table(const std::string& name,
               const std::function<void(const std::vector<NDArray>&, const NDArray&, int)>& call,
               const std::vector<Case>& rows) {
  const auto runner = [=](const Case& row, const std::vector<NDArray>& inputs, std::span<NDArray> outputs) {
    call(inputs, outputs[0], static_cast<int>(row.arguments.ints[0]));
    throw_last_error();
  };
  const Table table("LegacySpecialRows", name, Form::General, runner, rows);
}

void pull_rows(const std::vector<NDArray>& inputs, const NDArray& output, int axis) {
  const WithTads x(inputs[0], axis);
  const WithTads z(output, axis);
  const NDArray indices = inputs[1].astype(DType::Int64).contiguous();
  pullRows(nullptr, x.buffer(), x.shape_info(), nullptr, z.buffer(), z.shape_info(), nullptr, indices.size(),
           indices.data<int64_t>(), x.tad_info, x.offsets, z.tad_info, z.offsets);
}

void scatter_update(const std::vector<NDArray>& inputs, const NDArray& output, int code) {
  const WithTads x(output, 1);
  const WithTads y(inputs[1], 1);
  const Handle indices(inputs[0]);
  void* index_data = inputs[0].data();
  scatterUpdate(nullptr, code, static_cast<int>(inputs[0].size()), x.data(), x.tad_info, x.offsets, x.data(), nullptr,
                nullptr, y.data(), y.tad_info, y.offsets, y.data(), nullptr, nullptr, index_data, indices.shape_info(),
                index_data, nullptr);
}

void special_concat(const std::vector<NDArray>& inputs, const NDArray& output, int axis) {
  const std::vector<Handle> parts(inputs.begin(), inputs.end());
  std::vector<void*> data;
  std::vector<void*> shape_infos;
  for (const Handle& part : parts) {
    data.push_back(part.array().data());
    shape_infos.push_back(part.shape_info());
  }
  specialConcat(nullptr, axis, static_cast<int>(parts.size()), data.data(), shape_infos.data(), output.data(),
                Handle(output).shape_info(), nullptr, nullptr);
}

Case scattering(const char* name, int code, const Values& expect, const char* error = "", Number last_index = 2) {
  return {.name = name,
          .inputs = {row({2, 0, last_index}).as(code % 2 == 0 ? DType::Int32 : DType::Int64),
                     matrix({{10, 12}, {2, 8}, {4, 6}})},
          .arguments = {.ints = {code}},
          .expect = {expect},
          .error = error,
          .dtypes = kWideFloatTypes,
          .initial = {kRows}};
}

const bool kTables = [] {
  add_table("pullRows", pull_rows,
            {{"rows", {kRows, row({2, 0, 2, 1})}, {.ints = {1}}, {matrix({{5, 6}, {1, 2}, {5, 6}, {3, 4}})}},
             {"columns", {kRows, row({1})}, {.ints = {0}}, {matrix({{2}, {4}, {6}})}},
             {"permutes", {kRows, row({2, 0, 1})}, {.ints = {1}}, {matrix({{5, 6}, {1, 2}, {3, 4}})}},
             {"elements", {row({7, 8, 9}), row({2, 0})}, {.ints = {0}}, {row({9, 7})}},
             {"refuses_a_high_index", {kRows, row({0, 3, 1})}, {.ints = {1}}, {kRows}, "pullRows: index 3 is out of"},
             {"refuses_a_negative_index", {kRows, row({0, -1})}, {.ints = {1}}, {kRows}, "index -1 is negative"},
             {"refuses_a_short_output", {kRows, row({0, 0, 0, 0})}, {.ints = {1}}, {kRows}, "no room for 4 TADs"}});
  add_table("scatterUpdate", scatter_update,
            {scattering("adds", 0, matrix({{3, 10}, {3, 4}, {19, 24}})),
             scattering("subtracts", 1, matrix({{-1, -6}, {3, 4}, {-9, -12}})),
             scattering("multiplies", 2, matrix({{2, 16}, {3, 4}, {200, 432}})),
             scattering("divides", 3, matrix({{0.5, 0.25}, {3, 4}, {0.125, 1.0L / 12}})),
             scattering("subtracts_in_reverse", 4, matrix({{1, 6}, {3, 4}, {-1, 0}})),
             scattering("divides_in_reverse", 5, matrix({{2, 4}, {3, 4}, {2, 3}})),
             scattering("assigns", 6, matrix({{2, 8}, {3, 4}, {4, 6}})),
             scattering("refuses_an_unknown_code", 7, kRows, "scatterUpdate: operation 7 is unknown"),
             scattering("refuses_a_negative_index", 0, kRows, "index -1 is negative", -1)});
  add_table("specialConcat", special_concat,
            {{"rows", {matrix({{1, 2}}), row({}), matrix({{3, 4}, {5, 6}})}, {.ints = {0}}, {kRows}},
             {"columns", {matrix({{1}, {3}, {5}}), matrix({{2}, {4}, {6}})}, {.ints = {1}}, {kRows}},
             {"refuses_another_shape", {kRows, kRows}, {.ints = {0}}, {kRows}, "specialConcat: the result has shape"}});
  return true;
}();

TEST(LegacySpecial, TearCopiesEachTadToItsTarget) {
  const WithTads x(make(kRows, DType::Int32, Layout::Strided), 0);
  const NDArray parts[] = {zeros({3}), zeros({3})};
  void* targets[] = {parts[0].data(), nullptr};
  const auto call = [&](const NDArray& like) {
    tear(nullptr, x.buffer(), x.shape_info(), nullptr, targets, Handle(like).shape_info(), x.tad_info, x.offsets);
  };
  call(parts[0]);
  EXPECT_TRUE(failed_with("tear: a target"));
  targets[1] = parts[1].data();
  call(zeros({2}));
  EXPECT_TRUE(failed_with("but a TAD has 3 elements"));
  EXPECT_TRUE(matches(parts[0], row({0, 0, 0})));
  call(parts[0]);
  EXPECT_TRUE(matches(parts[0], row({1, 3, 5})));
  EXPECT_TRUE(matches(parts[1], row({2, 4, 6})));
}

void shuffle_together(const std::vector<WithTads>& arrays, const Values& map) {
  std::vector<void*> data;
  std::vector<void*> infos;
  std::vector<void*> tad_infos;
  for (const WithTads& array : arrays) {
    data.push_back(array.data());
    infos.push_back(array.shape_info());
    tad_infos.push_back(const_cast<int64_t*>(array.tad_info));
  }
  ::shuffle(nullptr, data.data(), infos.data(), data.data(), nullptr, data.data(), infos.data(), data.data(), nullptr,
            static_cast<int>(arrays.size()), make(map, DType::Int32).data<int>(), tad_infos.data(), nullptr);
}

TEST(LegacySpecial, ShuffleSwapsInOrderInEveryArray) {
  for (const Layout layout : kLayouts) {
    const NDArray features = make(kRows, DType::Float32, layout);
    const NDArray columns = make(matrix({{1, 3, 5}, {2, 4, 6}}), DType::Float64, layout);
    const NDArray labels = make(row({7, 8, 9}), DType::Int8, layout);
    shuffle_together({{features, 1}, {labels, 0}}, row({1, 3, -1}));
    EXPECT_TRUE(failed_with("shuffle: index 3 is out of range"));
    shuffle_together({{features, 1}, {zeros({4}), 0}}, row({1, 2, -1}));
    EXPECT_TRUE(failed_with("has 4 TADs, but the first array has 3"));

    shuffle_together({{features, 1}, {columns, 0}, {labels, 0}}, row({1, 2, -1}));
    throw_last_error();
    EXPECT_TRUE(matches(features, matrix({{3, 4}, {5, 6}, {1, 2}})));
    EXPECT_TRUE(matches(columns, matrix({{3, 5, 1}, {4, 6, 2}})));
    EXPECT_TRUE(matches(labels, row({8, 9, 7})));
  }
}

// Input k is [k, 2 * k]. There are more than one expression holds.
struct ManyInputs {
  static constexpr int kCount = 41;

  explicit ManyInputs(DType dtype)
      : all(make(generated({kCount, 2}, [](int64_t i) { return i / 2 * (1 + i % 2); }), dtype)) {
    for (int k = 0; k < kCount; ++k) pointers[k] = all[k].data();
  }

  NDArray all;
  void* pointers[kCount] = {};
};

TEST(LegacySpecial, AverageWritesTheMeanEverywhere) {
  for (const DType dtype : {DType::BFloat16, DType::Float64, DType::Int8}) {
    for (const bool has_z : {false, true}) {
      ManyInputs inputs(dtype);
      const Handle z(zeros({2}, dtype));
      void* target = has_z ? z.array().data() : nullptr;
      average(nullptr, inputs.pointers, z.shape_info(), inputs.pointers, nullptr, target,
              has_z ? z.shape_info() : nullptr, target, nullptr, ManyInputs::kCount, 2, false);
      throw_last_error();
      EXPECT_TRUE(
          matches(inputs.all, generated(inputs.all.shape(), [](int64_t i) { return 20 * (1 + i % 2); }), kExact));
      EXPECT_TRUE(matches(z.array(), has_z ? row({20, 40}) : row({0, 0}), kExact));
    }
  }
}

TEST(LegacySpecial, AccumulateAddsOntoTheOutput) {
  ManyInputs inputs(DType::Float32);
  const Handle z(make(row({1, 2})));
  const auto call = [&](int64_t length) {
    accumulate(nullptr, inputs.pointers, z.shape_info(), inputs.pointers, nullptr, z.array().data(), z.shape_info(),
               z.array().data(), nullptr, ManyInputs::kCount, length);
  };
  call(1);
  EXPECT_TRUE(failed_with("accumulate: z float32 [2] needs 1 elements"));
  call(2);
  EXPECT_TRUE(matches(z.array(), row({821, 1642})));
}

TEST(LegacySpecial, ConvertTypesCastsBetweenItsOwnCodes) {
  const DTypes by_code{DType::Int8,   DType::UInt8,   DType::Float16, DType::Int16,
                       DType::UInt16, DType::Float32, DType::Float64};
  for (int from = 1; from <= 7; ++from) {
    for (int to = 1; to <= 7; ++to) {
      const Values x = row(stored_as({0, 2.5, 100}, by_code[from - 1]));
      const Guarded z({{3}}, by_code[to - 1]);
      convertTypes(nullptr, from, make(x, by_code[from - 1]).data(), 3, to, z.array().data());
      EXPECT_TRUE(matches(z.array(), x, kExact) && z.guards_intact()) << from << " to " << to;
    }
  }
  convertTypes(nullptr, 0, zeros({1}).data(), 1, 6, zeros({1}).data());
  EXPECT_TRUE(failed_with("convertTypes: type code 0 of x is not supported"));
}

TEST(LegacySpecial, ConvertTypesEncodesAndDecodesThresholds) {
  const Number half = std::bit_cast<int32_t>(0.5F);
  const NDArray x = make(row({0.25, -0.5, 2, -0.25, 0.75}));
  const NDArray encoding = make(row({2, 5, half, 0, 99, 99}), DType::Int32);
  convertTypes(nullptr, 6, x.data(), 5, 8, encoding.data());
  EXPECT_TRUE(matches(encoding, row({2, 5, half, 0, -2, 3})));
  EXPECT_TRUE(matches(x, row({0.25, 0, 1.5, -0.25, 0.75})));

  const NDArray z = ones({5}, DType::Float64);
  convertTypes(nullptr, 8, encoding.data(), 2, 7, z.data());
  EXPECT_TRUE(failed_with("entry 3 is out of range for 2 elements"));
  convertTypes(nullptr, 8, encoding.data(), 5, 7, z.data());
  EXPECT_TRUE(matches(z, row({1, 0.5, 1.5, 1, 1})));
}

TEST(LegacySpecial, EstimateThresholdCountsLargeMagnitudes) {
  const Handle x(make(row({0.5, -0.5, 0.25, kNaN, -3, 9})));
  EXPECT_EQ(estimateThreshold(nullptr, x.array().data(), x.shape_info(), 5, 0.5F), 3);
}

TEST(LegacySpecial, InspectArrayDescribesTheValues) {
  struct Info {
    std::array<double, 4> moments;
    std::array<int64_t, 5> counts;
  };
  const auto inspect = [](const Values& values, DType dtype) {
    const Handle x(make(values, dtype, Layout::Strided));
    Info info{{9, 9, 9, 9}, {9, 9, 9, 9, 9}};
    inspectArray(nullptr, x.array().data(), x.shape_info(), x.array().data(), nullptr, &info);
    return info;
  };
  for (const DType dtype : {DType::Int8, DType::Float16, DType::Float64}) {
    const Info info = inspect(row({-2, 0, 0, 0, 1, 1, 3, 5}), dtype);
    EXPECT_TRUE(matches(array(std::vector(info.moments.begin(), info.moments.end())), row({-2, 5, 1, 2})));
    EXPECT_EQ(info.counts, (std::array<int64_t, 5>{3, 4, 1, 0, 0}));
  }
  EXPECT_EQ(inspect(row({kInf, -kInf, kNaN, 1}), DType::Float32).counts, (std::array<int64_t, 5>{0, 2, 1, 2, 1}));
  EXPECT_EQ(inspect(row({}), DType::Float32).moments, (std::array<double, 4>{}));
}

TEST(LegacySpecial, SortCooIndicesOrdersRowsAndValues) {
  const NDArray indices = longs(matrix({{1, 0}, {0, 2}, {1, -1}, {0, 1}}));
  const NDArray values = make(row({1, 2, 3, 4}));
  sortCooIndices(nullptr, indices.data<int64_t>(), values.data(), 4, Handle(zeros({2, 3})).shape_info());
  EXPECT_TRUE(matches(indices, matrix({{0, 1}, {0, 2}, {1, -1}, {1, 0}})));
  EXPECT_TRUE(matches(values, row({4, 2, 3, 1})));
}

TEST(LegacySpecial, RavelFailsWrapsOrClips) {
  const Handle shape(zeros({3, 4}));
  const NDArray flat = longs(row({-9, -9}));
  const auto call = [&](int mode) {
    ravelMultiIndex(nullptr, longs(matrix({{1, 2}, {-1, 5}})).data<int64_t>(), flat.data<int64_t>(), 2,
                    shape.shape_info(), mode);
  };
  call(0);
  EXPECT_TRUE(failed_with("ravelMultiIndex: an index is out of range for shape [3, 4]"));
  call(3);
  EXPECT_TRUE(failed_with("mode 3 is unknown"));
  EXPECT_TRUE(matches(flat, row({-9, -9})));
  call(1);
  EXPECT_TRUE(matches(flat, row({6, 9})));
  call(2);
  EXPECT_TRUE(matches(flat, row({6, 3})));
}

TEST(LegacySpecial, RavelAndUnravelFollowTheOrder) {
  const Values coordinates = matrix({{1, 2, 0}, {0, 1, 3}});
  for (const Order order : {Order::C, Order::F}) {
    const Handle shape(zeros({2, 3, 4}, DType::Float32, order));
    const NDArray flat = zeros({2}, DType::Int64);
    const NDArray back = zeros({2, 3}, DType::Int64);
    ravelMultiIndex(nullptr, longs(coordinates).data<int64_t>(), flat.data<int64_t>(), 2, shape.shape_info(), 0);
    EXPECT_TRUE(matches(flat, order == Order::C ? row({20, 7}) : row({5, 20})));
    unravelIndex(nullptr, back.data<int64_t>(), flat.data<int64_t>(), 2, shape.shape_info());
    unravelIndex(nullptr, back.data<int64_t>(), longs(row({0, 24})).data<int64_t>(), 2, shape.shape_info());
    EXPECT_TRUE(failed_with("unravelIndex: an index is out of range"));
    EXPECT_TRUE(matches(back, coordinates));
  }
}

TEST(LegacySpecial, MmapSharesAFileUntilItIsUnmapped) {
  const std::string path = testing::TempDir() + "mapped_" + std::to_string(getpid());
  EXPECT_EQ(mmapFile(nullptr, path.c_str(), 5), nullptr);
  EXPECT_TRUE(failed_with("mmapFile: cannot open " + path));
  std::ofstream(path) << "hello";
  EXPECT_EQ(mmapFile(nullptr, path.c_str(), 6), nullptr);
  EXPECT_TRUE(failed_with("cannot map 6 bytes"));

  int64_t* mapping = mmapFile(nullptr, path.c_str(), 5);
  ASSERT_NE(mapping, nullptr);
  const auto descriptor = static_cast<int>(mapping[1]);
  EXPECT_NE(fcntl(descriptor, F_GETFD), -1);
  *std::bit_cast<char*>(mapping[0]) = 'j';
  munmapFile(nullptr, mapping, 5);
  EXPECT_EQ(fcntl(descriptor, F_GETFD), -1);
  std::string contents;
  std::ifstream(path) >> contents;
  EXPECT_EQ(contents, "jello");
  std::filesystem::remove(path);

  munmapFile(nullptr, nullptr, 5);
  EXPECT_TRUE(failed_with("munmapFile: the mapping is null"));
}

}  // namespace
}  // namespace nd4j::test
