// Expected values come from listing every path.

#include <cmath>
#include <map>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

using Numbers = std::vector<Number>;

constexpr int kFrames = 4;
constexpr int kClasses = 3;
constexpr int kBlank = 2;
const Values kScores = generated({4, kFrames, kClasses}, [](int64_t i) { return -0.125L * (1 + i * i % 23); });
// A repeat, a short sequence with padding, no labels, and labels that do not fit.
const Values kLabels = matrix({{1, 1}, {0, 1}, {-1, 9}, {0, 0}}).as(DType::Int32);
const Values kLabelCounts = row({2, 2, 0, 2}).as(DType::Int32);
const Values kFrameCounts = row({4, 3, 4, 2}).as(DType::Int64);

struct Paths {
  Number probability = 0;
  // The part of it that goes through each class at each frame.
  Numbers through = Numbers(size_t{kFrames} * kClasses);
};

std::map<Numbers, Paths> paths_by_labels(int64_t sequence) {
  const auto frames = static_cast<int>(kFrameCounts.elements[sequence]);
  std::map<Numbers, Paths> result;
  for (int path = 0; path < std::pow(kClasses, frames); ++path) {
    Numbers labels;
    std::vector<int> cells;
    Number score = 0;
    for (int frame = 0, rest = path, previous = kBlank; frame < frames; ++frame, rest /= kClasses) {
      const int label = rest % kClasses;
      if (std::exchange(previous, label) != label && label != kBlank) labels.push_back(label);
      cells.push_back(frame * kClasses + label);
      score += kScores.elements[sequence * kFrames * kClasses + cells.back()];
    }
    result[labels].probability += std::exp(score);
    for (const int cell : cells) result[labels].through[cell] += std::exp(score);
  }
  return result;
}

Paths labelled_paths(int64_t sequence) {
  const auto first = kLabels.elements.begin() + 2 * sequence;
  return paths_by_labels(sequence)[Numbers(first, first + static_cast<int>(kLabelCounts.elements[sequence]))];
}

Number loss(int64_t sequence) { return -std::log(labelled_paths(sequence).probability); }

Number gradient(int64_t i) {
  const int64_t sequence = i / kClasses / kFrames;
  const Paths paths = labelled_paths(sequence);
  if (paths.probability == 0 || i / kClasses % kFrames >= kFrameCounts.elements[sequence]) return 0;
  return std::exp(kScores.elements[i]) - paths.through[i % std::ssize(paths.through)] / paths.probability;
}

Number padded_label(int64_t i) { return i % 20 < 2 ? kLabels.elements[i / 20 * 2 + i % 20] : -1; }

std::vector<Case> loss_rows(const Values& expected) {
  return {{.name = "sums_over_paths",
           .inputs = {kLabels, kScores, kLabelCounts, kFrameCounts},
           .arguments = {.ints = {kBlank}},
           .expect = {expected},
           .tolerance = {16, 1}},
          {.name = "ignores_wide_padding",
           .inputs = {generated({4, 20}, padded_label).as(DType::Int64), kScores, kLabelCounts, kFrameCounts},
           .expect = {expected},
           .tolerance = {16, 1}},
          {.name = "rejects_an_unknown_label",
           .inputs = {kLabels, kScores, filled({4}, 2).as(DType::Int32), kFrameCounts},
           .error = "out of range"},
          {.name = "rejects_too_many_frames",
           .inputs = {kLabels, kScores, kLabelCounts, filled({4}, 5).as(DType::Int32)},
           .error = "logitLengths must be from 0 to 4"},
          {.name = "rejects_an_unknown_blank",
           .inputs = {kLabels, kScores, kLabelCounts, kFrameCounts},
           .arguments = {.ints = {3}},
           .error = "blank 3 is out of range for 3 classes"}};
}

// The beam is wide enough to hold every sequence.
Case two_best() {
  Numbers labels;
  Numbers scores;
  Numbers lengths;
  for (int64_t sequence = 0; sequence < 4; ++sequence) {
    std::multimap<Number, Numbers, std::greater<>> ranked;
    for (const auto& [spelling, paths] : paths_by_labels(sequence)) ranked.emplace(paths.probability, spelling);
    for (auto entry = ranked.begin(); entry != std::next(ranked.begin(), 2); ++entry) {
      scores.push_back(std::log(entry->first));
      lengths.push_back(entry->second.size());
      labels.insert(labels.end(), entry->second.begin(), entry->second.end());
      labels.resize(scores.size() * kFrames);
    }
  }
  return {.name = "finds_the_likeliest_sequences",
          .inputs = {kScores, kFrameCounts},
          .arguments = {.ints = {-1, 40, 2}},
          .expect = {tensor({4, 2, kFrames}, labels).as(DType::Int64), tensor({4, 2}, scores),
                     tensor({4, 2}, lengths).as(DType::Int64)},
          .tolerance = {16, 1}};
}

const OpTable kTables[] = {
    {"ctc_loss", Form::General, loss_rows(generated({4}, loss))},
    {"ctc_loss_grad", Form::General, loss_rows(generated(kScores.shape, gradient))},
    {"ctc_beam",
     Form::General,
     {two_best(),
      {.name = "rejects_more_results_than_the_beam_holds",
       .inputs = {kScores, kFrameCounts},
       .arguments = {.ints = {0, 2, 3}},
       .error = "nBest must be from 1 to the beam width 2"}}},
};

TEST(Ctc, BeamSearchNormalizesLogitsOnRequest) {
  // Equal logits make a label and the blank equally likely, so three of the four paths spell the label.
  const std::vector<NDArray> inputs{zeros({1, 2, 2}) + 5, zeros({1}, DType::Int32) + 2};
  const auto results = call("ctc_beam", inputs, {.bools = {true}});
  EXPECT_NEAR(results[1].to_vector<double>()[0], std::log(0.75), 1e-6);
  EXPECT_EQ(results[2].to_vector<int64_t>()[0], 1);
}

TEST(Ctc, TakesNoFramesAndNoLabels) {
  const NDArray none = zeros({2}, DType::Int32);
  const std::vector<NDArray> inputs{zeros({2, 0}, DType::Int32), zeros({2, 0, 3}), none, none};
  EXPECT_TRUE(matches(call("ctc_loss", inputs)[0], row({0, 0})));
  EXPECT_EQ(call("ctc_loss_grad", inputs)[0].size(), 0);
  EXPECT_TRUE(matches(call("ctc_beam", {inputs[1], none})[1], matrix({{0}, {0}})));
}

}  // namespace
}  // namespace nd4j::test
