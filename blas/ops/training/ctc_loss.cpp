// The loss of connectionist temporal classification.
//
// A sequence of L labels has 2L + 1 states: its labels, with blanks around them. One frame of a table holds the states
// of every sequence, with two impossible ones before each and after the last, so a step in time is one expression over
// shifted vectors. Past its own frames, and in one extra frame, a sequence can only wait in its last state at no cost.

#include <cmath>
#include <limits>

#include "array/staging.h"
#include "backend/for_each.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"
#include "ops/training/ctc.h"
#include "ops/training/topic.h"

namespace nd4j::ops {
namespace {

constexpr int64_t kGap = 2;
constexpr double kImpossible = -std::numeric_limits<double>::infinity();
// The logarithm of a probability too small to matter beside 1. Stopping here avoids slow subnormal numbers.
constexpr double kNegligible = -60;
// In a narrower frame, building an expression costs more than its vectors save.
constexpr int64_t kLeastVectorWidth = 96;

struct Lattice {
  const int64_t* labels;
  const int64_t* label_counts;
  const int64_t* frame_counts;
  int64_t batch;
  int64_t frames;
  int64_t classes;
  int64_t most_labels;
  int64_t blank;

  [[nodiscard]] ND4J_BODY int64_t pitch() const { return 2 * most_labels + 1 + kGap; }
  [[nodiscard]] ND4J_BODY int64_t width() const { return batch * pitch() + kGap; }
  [[nodiscard]] ND4J_BODY int64_t first_state(int64_t frame, int64_t sequence) const {
    return frame * width() + sequence * pitch() + kGap;
  }
  [[nodiscard]] ND4J_BODY int64_t class_of(int64_t sequence, int64_t state) const {
    return state % 2 == 0 ? blank : labels[sequence * most_labels + state / 2];
  }
};

// Fills in what is possible for one sequence in one frame.
template <class T>
struct FillEmissions {
  Lattice lattice;
  const T* scores;
  T* emissions;
  // 0 for the states that a path may enter from two states back.
  T* skips;

  ND4J_BODY void operator()(int64_t i) const {
    const int64_t frame = i / lattice.batch;
    const int64_t sequence = i % lattice.batch;
    const int64_t last = 2 * lattice.label_counts[sequence];
    T* states = emissions + lattice.first_state(frame, sequence);
    if (frame < lattice.frame_counts[sequence]) {
      const T* row = scores + (sequence * lattice.frames + frame) * lattice.classes;
      for (int64_t state = 0; state <= last; ++state) states[state] = row[lattice.class_of(sequence, state)];
    } else {
      states[last] = 0;
    }
    if (frame != 0) return;
    for (int64_t state = 3; state < last; state += 2) {
      if (lattice.class_of(sequence, state) != lattice.class_of(sequence, state - 2))
        skips[lattice.first_state(0, sequence) + state] = 0;
    }
  }
};

// One state of a step forward, for narrow frames.
template <class T>
struct Arrive {
  const T* previous;
  const T* skips;
  const T* emissions;
  T* arrivals;

  ND4J_BODY void operator()(int64_t i) const {
    const T ways[] = {previous[i], previous[i - 1], previous[i - 2] + skips[i]};
    const T highest = std::max({ways[0], ways[1], ways[2]});
    arrivals[i] = emissions[i] + highest;
    if (std::isinf(arrivals[i])) return;
    T total = 0;
    for (const T way : ways) total += way == highest ? 1 : std::isinf(way) ? 0 : std::exp(way - highest);
    arrivals[i] += std::log(total);
  }
};

template <class T>
struct SubtractPosteriors {
  Lattice lattice;
  const T* posteriors;
  T* gradient;

  ND4J_BODY void operator()(int64_t i) const {
    const int64_t sequence = i / lattice.frames;
    const int64_t frame = i % lattice.frames;
    if (frame >= lattice.frame_counts[sequence]) return;
    const T* states = posteriors + lattice.first_state(frame, sequence);
    T* row = gradient + i * lattice.classes;
    for (int64_t state = 0; state <= 2 * lattice.label_counts[sequence]; ++state)
      row[lattice.class_of(sequence, state)] -= states[state];
  }
};

template <class T>
class Alignment {
 public:
  // Runs the forward pass.
  explicit Alignment(const OpContext& op)
      : scores_(staging::read_as(op.input(1), kType)),
        label_counts_(ctc::lengths_up_to(op.input(2), op.input(0).shape(1), "labelLengths")),
        frame_counts_(ctc::lengths_up_to(op.input(3), scores_.shape(1), "logitLengths")),
        labels_(checked_positions(
            where(positions({op.input(0).shape(1)}) < label_counts_.expand_dims(1), op.input(0), 0), scores_.shape(2))),
        lattice_{labels_.data<int64_t>(),
                 label_counts_.data<int64_t>(),
                 frame_counts_.data<int64_t>(),
                 scores_.shape(0),
                 scores_.shape(1),
                 scores_.shape(2),
                 op.input(0).shape(1),
                 ctc::blank_class(op, scores_)},
        emissions_(full({lattice_.frames + 1, lattice_.width()}, kImpossible, kType)),
        skips_(full({1, lattice_.width()}, kImpossible, kType)),
        arrivals_(empty(emissions_.shape(), kType)) {
    backend::for_each((lattice_.frames + 1) * lattice_.batch, static_cast<double>(lattice_.pitch()),
                      FillEmissions<T>{lattice_, scores_.data<T>(), emissions_.data<T>(), skips_.data<T>()});
    // A path starts in one of the first two states.
    arrivals_.assign(kImpossible);
    const int64_t starts = std::min<int64_t>(2, lattice_.pitch() - kGap);
    by_sequence(arrivals_, 0, starts).assign(by_sequence(emissions_, 0, starts));
    for (int64_t frame = 1; frame <= lattice_.frames; ++frame) arrive(frame);
    log_likelihoods_ = max(by_sequence(arrivals_, lattice_.frames, lattice_.pitch() - kGap), 1, true);
  }

  [[nodiscard]] Expr losses() const { return -log_likelihoods_.flatten(); }

  // The backward pass turns arrivals into posteriors, and adds to each emission the rest of the path.
  void write_gradient(const NDArray& gradient) const {
    const Expr is_possible = log_likelihoods_ != kImpossible;
    const NDArray totals = zeros(skips_.shape(), kType);
    by_sequence(totals, 0, lattice_.pitch() - kGap).assign(where(is_possible, log_likelihoods_, 0));
    const NDArray skips = states(skips_, 0, kGap);
    for (int64_t frame = lattice_.frames - 1; frame >= 0; --frame) {
      const Expr rest = neighbours(emissions_, frame + 1, 1, skips);
      const NDArray targets[] = {states(emissions_, frame), states(arrivals_, frame)};
      const Expr joint = targets[1] + rest - states(totals, 0);
      const Expr posterior = where(joint < kNegligible, 0, exp(maximum(joint, kNegligible)));
      const Expr values[] = {targets[0] + rest, posterior};
      assign_all(targets, values);
    }
    const NDArray counts = logical_and(is_possible, positions({lattice_.frames}) < frame_counts_.expand_dims(1));
    gradient.assign(where(counts.expand_dims(2), exp(scores_), 0));
    backend::for_each(lattice_.batch * lattice_.frames, 2 * static_cast<double>(lattice_.pitch()),
                      SubtractPosteriors<T>{lattice_, arrivals_.data<T>(), gradient.data<T>()});
  }

 private:
  static constexpr DType kType = dtype_of<T>;

  void arrive(int64_t frame) const {
    if (lattice_.width() >= kLeastVectorWidth) {
      states(arrivals_, frame)
          .assign(states(emissions_, frame) + neighbours(arrivals_, frame - 1, -1, states(skips_, 0)));
      return;
    }
    const auto at = [&](const NDArray& table, int64_t row) { return table.data<T>() + lattice_.first_state(row, 0); };
    backend::for_each(lattice_.width() - 2 * kGap, 10,
                      Arrive<T>{at(arrivals_, frame - 1), at(skips_, 0), at(emissions_, frame), at(arrivals_, frame)});
  }

  [[nodiscard]] NDArray states(const NDArray& table, int64_t frame, int64_t shift = 0) const {
    return table.restrided({lattice_.width() - 2 * kGap}, {1}, lattice_.first_state(frame, 0) + shift);
  }

  [[nodiscard]] NDArray by_sequence(const NDArray& table, int64_t frame, int64_t count) const {
    return table.restrided({lattice_.batch, count}, {lattice_.pitch(), 1}, lattice_.first_state(frame, 0));
  }

  // The log-sum-exp of each state and the next two in a direction.
  [[nodiscard]] Expr neighbours(const NDArray& table, int64_t frame, int64_t direction, const NDArray& skips) const {
    const NDArray stay = states(table, frame);
    const NDArray step = states(table, frame, direction);
    const Expr skip = states(table, frame, 2 * direction) + skips;
    const Expr higher = maximum(stay, step);
    const Expr highest = maximum(higher, skip);
    const Expr shift = maximum(highest, std::numeric_limits<T>::lowest());
    const auto share = [&](const Expr& other) { return exp(maximum(other - shift, kNegligible)); };
    return highest + log(share(minimum(stay, step)) + share(minimum(higher, skip)) + 1);
  }

  NDArray scores_;
  NDArray label_counts_;
  NDArray frame_counts_;
  NDArray labels_;
  Lattice lattice_;
  NDArray emissions_;
  NDArray skips_;
  // The log-probability of the paths that are in a state at a frame.
  NDArray arrivals_;
  NDArray log_likelihoods_;
};

Shapes loss_shapes(const OpContext& op) {
  const NDArray& labels = op.input(0);
  const NDArray& scores = op.input(1);
  ctc::blank_class(op, scores);
  require(labels.rank() == 2 && labels.shape(0) == scores.shape(0), "labels must be a matrix of {} rows, but are {}",
          scores.shape(0), labels);
  ctc::check_lengths(op.input(2), scores, "labelLengths");
  ctc::check_lengths(op.input(3), scores, "logitLengths");
  return {{{scores.shape(0)}, scores.dtype()}};
}

Shapes gradient_shapes(const OpContext& op) {
  loss_shapes(op);
  return {{op.input(1).shape(), op.input(1).dtype()}};
}

void run_loss(const OpContext& op) {
  staging::fill_reals(op.output(0),
                      [&]<class T>(const NDArray& out, T* /*elements*/) { out.assign(Alignment<T>(op).losses()); });
}

void run_gradient(const OpContext& op) {
  staging::fill_reals(op.output(0),
                      [&]<class T>(const NDArray& out, T* /*elements*/) { Alignment<T>(op).write_gradient(out); });
}

}  // namespace

void add_ctc_losses(OpList& ops) {
  const std::vector<Port> inputs{
      {"labels", kIntegers}, {"logits", kFloats}, {"labelLengths", kIntegers}, {"logitLengths", kIntegers}};
  ops.push_back({.name = "ctc_loss",
                 .summary = "The CTC loss of each sequence, from log-probabilities [batch, frames, classes]. It is "
                            "infinite if the labels do not fit the frames",
                 .arguments = "ints: blank = -1",
                 .inputs = inputs,
                 .outputs = {{"loss", kFloats}},
                 .listing = {4, 1, false, 0, 1},
                 .shape = loss_shapes,
                 .run = run_loss});
  ops.push_back({.name = "ctc_loss_grad",
                 .summary = "The gradient of the sum of ctc_loss by the scores that log_softmax turned into its "
                            "logits. It is 0 for unused frames and infinite losses",
                 .arguments = "ints: blank = -1",
                 .inputs = inputs,
                 .outputs = {{"dLogits", kFloats}},
                 .listing = {4, 1, false, 0, 1},
                 .shape = gradient_shapes,
                 .run = run_gradient});
}

}  // namespace nd4j::ops
