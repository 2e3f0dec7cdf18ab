#include <thread>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

// Long enough for whole vectors and a tail. Each table has three rows, and each row holds one number throughout.
constexpr int64_t kWidth = 53;
Values table(Number a, Number b, Number c) {
  return generated({3, kWidth}, [=](int64_t i) { return std::array{a, b, c}[i / kWidth]; });
}

Values ints(const Dims& shape, std::vector<Number> values) { return tensor(shape, std::move(values)).as(DType::Int32); }
const Values kNone = filled({0}, 0);
const Values kNoInts = kNone.as(DType::Int32);

// With this expTable the belief is 1/4 for a negative logit, and 3/4 for another. The rate is 1/2.
std::vector<Values> skip_gram_inputs() {
  return {ints({}, {0}),
          ints({}, {1}),
          ints({3}, {0, 1, -1}),
          row({0, 1, -1}).as(DType::Int8),
          table(0.125, 0.25, 0.5),
          table(0.25, -0.5, 8),
          table(8, 0.5, -0.25),
          row({0.25, 0.75}),
          row({2}),
          single(0.5).as(DType::Float64),
          single(7).as(DType::Int64),
          kNone};
}

// The steps are 1/8 and -1/8 for the nodes, 1/8 for the positive row and -1/8 for the negative one. For a hidden row of
// 1/8, each moves its row by 1/64, and the error is (0.25 + 0.5 + 0.5 + 0.25) / 8.
constexpr Number kMove = 1.0L / 64;
constexpr Number kError = 0.1875;
const Values kNodesAfter = table(0.25 + kMove, -0.5 - kMove, 8);
const Values kOutputsAfter = table(8, 0.5 + kMove, -0.25 - kMove);

using Changes = std::vector<std::pair<size_t, Values>>;

std::vector<Values> changed(std::vector<Values> values, const Changes& changes) {
  for (const auto& [i, value] : changes) values[i] = value;
  return values;
}

Case step(const char* name, const std::vector<Values>& inputs, const Changes& changes, bool trains_words = true) {
  return {.name = name,
          .inputs = inputs,
          .arguments = {.ints = {1, 1}, .bools = {trains_words}},
          .expect = changed(inputs, changes)};
}

Case refusal(const char* name, const std::vector<Values>& inputs, const char* error) {
  Case result = step(name, inputs, {});
  result.error = error;
  return result;
}

// The mean of rows 0 and 1 is 1/8.
std::vector<Values> bag_inputs() {
  std::vector<Values> inputs = changed(skip_gram_inputs(), {{4, table(0, 0.25, 0.5)}});
  inputs.insert(inputs.begin() + 2, ints({3}, {0, 1, -1}));
  inputs.insert(inputs.end() - 1, {ints({}, {1}), ints({3}, {0, 0, -1})});
  return inputs;
}

const OpTable kTables[] = {
    {"skipgram",
     Form::General,
     {step("learns_from_nodes_and_samples", skip_gram_inputs(),
           {{4, table(0.125 + kError, 0.25, 0.5)}, {5, kNodesAfter}, {6, kOutputsAfter}}),
      step("infers", changed(skip_gram_inputs(), {{0, ints({}, {-1})}, {11, filled({1, kWidth}, 0.125)}}),
           {{11, filled({1, kWidth}, 0.125 + kError)}}),
      step("takes_a_batch_and_skips_saturated_nodes",
           changed(skip_gram_inputs(), {{0, ints({2}, {0, 1})},
                                        {1, kNoInts},
                                        {2, ints({2, 2}, {0, 2, 1, -1})},
                                        {3, ints({2, 2}, {0, 1, 1, -1})},
                                        {4, table(0.125, 0.125, 0.5)},
                                        {9, row({0.5, 0.5})},
                                        {10, ints({2}, {1, 2})}}),
           {{4, table(0.125 + 2 * kMove, 0.125 + 4 * kMove, 0.5)}, {5, table(0.25 + kMove, -0.5 - kMove, 8)}}),
      refusal("rejects_an_unknown_target", changed(skip_gram_inputs(), {{0, ints({}, {3})}}), "target has row 3"),
      refusal("rejects_an_unknown_positive", changed(skip_gram_inputs(), {{1, ints({}, {-1})}}),
              "ngStarter has row -1"),
      refusal("rejects_an_unknown_node", changed(skip_gram_inputs(), {{2, ints({3}, {0, 1, 3})}}), "indices has row 3"),
      refusal("needs_rows_to_draw", changed(skip_gram_inputs(), {{8, kNone}}), "needs a negTable")}},
    {"cbow",
     Form::General,
     {step("moves_every_word", bag_inputs(),
           {{5, table(kError, 0.25 + kError, 0.5)}, {6, kNodesAfter}, {7, kOutputsAfter}}),
      step("spares_locked_words", changed(bag_inputs(), {{13, ints({3}, {0, 1, -1})}}),
           {{5, table(kError, 0.25, 0.5)}, {6, kNodesAfter}, {7, kOutputsAfter}}),
      step("moves_only_labels", changed(bag_inputs(), {{2, ints({1, 3}, {0, 1, -1})}}),
           {{5, table(0, 0.25 + kError, 0.5)}, {6, kNodesAfter}, {7, kOutputsAfter}}, false),
      step("infers", changed(bag_inputs(), {{2, ints({1}, {0})}, {13, kNoInts}, {14, filled({kWidth}, 0.25)}}),
           {{14, filled({kWidth}, 0.25 + kError)}}),
      refusal("rejects_an_unknown_word", changed(bag_inputs(), {{2, ints({3}, {0, 1, 3})}}), "context has row 3")}},
};

TEST(SkipGram, ThreadsShareTheWeights) {
  constexpr int kThreads = 4;
  const NDArray syn0 = full({kThreads, kWidth}, 0.125);
  const NDArray syn1 = full({kThreads, kWidth}, 0.25);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int word = 0; word < kThreads; ++word) {
    threads.emplace_back([&, word] {
      const NDArray none = empty({0});
      std::vector<NDArray> arrays{scalar(word),          none, array({word}), array({0}), syn0, syn1, none,
                                  array({0.25F, 0.75F}), none, scalar(0.5),   scalar(1),  none};
      call_into("skipgram", arrays, arrays);
      synchronize();
    });
  }
  threads.clear();
  EXPECT_TRUE(matches(syn0, filled({kThreads, kWidth}, 0.125 + 2 * kMove)));
  EXPECT_TRUE(matches(syn1, filled({kThreads, kWidth}, 0.25 + kMove)));
}

}  // namespace
}  // namespace nd4j::test
