// Prefix beam search over the output of connectionist temporal classification.

#include <cmath>
#include <limits>

#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/training/ctc.h"
#include "ops/training/topic.h"

namespace nd4j::ops {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
constexpr int64_t kNone = -1;

double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kImpossible ? a : a + std::log1p(std::exp(b - a));
}

// A node of the tree of label sequences.
struct Prefix {
  int64_t parent = kNone;
  int64_t label = kNone;
  int64_t first_child = kNone;
  int64_t next_sibling = kNone;
  // Its place in the beam.
  int64_t rank = kNone;
};

// A prefix, followed by `label` if there is one, with the log-probabilities of its paths by how they end.
struct Candidate {
  int64_t prefix;
  int64_t label;
  double in_blank;
  double in_label;
  double total;
};

class BeamSearch {
 public:
  BeamSearch(int64_t classes, int64_t blank, int64_t width)
      : blank_(blank), width_(static_cast<size_t>(width)), taken_by_(classes, kNone) {}

  void advance(const double* scores) {
    next_.clear();
    for (const Candidate& entry : beam_) offer(unextended(entry, scores));
    const double best_score = *std::max_element(scores, scores + taken_by_.size());
    for (const Candidate& entry : beam_) {
      if (!is_good_enough(entry.total + best_score)) break;
      extend(entry, scores);
    }
    for (const Candidate& entry : beam_) prefixes_[entry.prefix].rank = kNone;
    std::ranges::sort_heap(next_, is_better);
    beam_.swap(next_);
    for (int64_t rank = 0; Candidate& entry : beam_) {
      if (entry.label != kNone) entry.prefix = child(entry.prefix, std::exchange(entry.label, kNone));
      prefixes_[entry.prefix].rank = rank++;
    }
  }

  // Best first.
  [[nodiscard]] const std::vector<Candidate>& beam() const { return beam_; }

  // Returns how many there are.
  int64_t write_labels(const Candidate& entry, int64_t* labels) const {
    int64_t count = 0;
    for (int64_t at = entry.prefix; at != 0; at = prefixes_[at].parent) labels[count++] = prefixes_[at].label;
    std::reverse(labels, labels + count);
    return count;
  }

 private:
  static bool is_better(const Candidate& a, const Candidate& b) { return a.total > b.total; }

  // False for NaN.
  [[nodiscard]] bool is_good_enough(double total) const {
    return total > (next_.size() < width_ ? kImpossible : next_.front().total);
  }

  void offer(const Candidate& candidate) {
    if (!is_good_enough(candidate.total)) return;
    if (next_.size() == width_) {
      std::ranges::pop_heap(next_, is_better);
      next_.pop_back();
    }
    next_.push_back(candidate);
    std::ranges::push_heap(next_, is_better);
  }

  // A repeated label is a new one only after a blank.
  [[nodiscard]] double before(const Candidate& entry, int64_t label) const {
    return prefixes_[entry.prefix].label == label ? entry.in_blank : entry.total;
  }

  [[nodiscard]] Candidate unextended(const Candidate& entry, const double* scores) const {
    const Prefix& prefix = prefixes_[entry.prefix];
    double in_label = entry.in_label;
    if (prefix.parent != kNone) {
      const int64_t parent_rank = prefixes_[prefix.parent].rank;
      if (parent_rank != kNone) in_label = log_add(in_label, before(beam_[parent_rank], prefix.label));
      in_label += scores[prefix.label];
    }
    const double in_blank = entry.total + scores[blank_];
    return {entry.prefix, kNone, in_blank, in_label, log_add(in_blank, in_label)};
  }

  // Children that are in the beam have had this entry's paths added already.
  void extend(const Candidate& entry, const double* scores) {
    ++extensions_;
    taken_by_[blank_] = extensions_;
    for (int64_t at = prefixes_[entry.prefix].first_child; at != kNone; at = prefixes_[at].next_sibling) {
      if (prefixes_[at].rank != kNone) taken_by_[prefixes_[at].label] = extensions_;
    }
    for (int64_t label = 0; label < std::ssize(taken_by_); ++label) {
      const double total = before(entry, label) + scores[label];
      if (taken_by_[label] != extensions_) offer({entry.prefix, label, kImpossible, total, total});
    }
  }

  int64_t child(int64_t parent, int64_t label) {
    const int64_t first = prefixes_[parent].first_child;
    for (int64_t at = first; at != kNone; at = prefixes_[at].next_sibling) {
      if (prefixes_[at].label == label) return at;
    }
    prefixes_.push_back({.parent = parent, .label = label, .next_sibling = first});
    return prefixes_[parent].first_child = std::ssize(prefixes_) - 1;
  }

  int64_t blank_;
  size_t width_;
  std::vector<Prefix> prefixes_{{.rank = 0}};
  std::vector<Candidate> beam_{{0, kNone, 0, kImpossible, 0}};
  // A heap with the worst on top.
  std::vector<Candidate> next_;
  // For each label, the last extension that had to leave it out.
  std::vector<int64_t> taken_by_;
  int64_t extensions_ = 0;
};

int64_t beam_width(const OpContext& op) { return op.int_arg_or(1, 25); }

Shapes shapes(const OpContext& op) {
  const NDArray& scores = op.input(0);
  ctc::blank_class(op, scores);
  ctc::check_lengths(op.input(1), scores, "lengths");
  const int64_t best = op.int_arg_or(2, 1);
  require(best > 0 && best <= beam_width(op), "nBest must be from 1 to the beam width {}, but is {}", beam_width(op),
          best);
  const Dims each{scores.shape(0), best};
  const DType index = op.input(1).dtype();
  return {{{each[0], best, scores.shape(1)}, index}, {each, scores.dtype()}, {each, index}};
}

void run(const OpContext& op) {
  const NDArray& logits = op.input(0);
  const int64_t frames = logits.shape(1);
  const int64_t classes = logits.shape(2);
  const int64_t best = op.output(1).shape(1);
  const auto frame_counts = ctc::lengths_up_to(op.input(1), frames, "lengths").to_vector<int64_t>();
  const auto scores = (op.bool_arg_or(0, false) ? log_softmax(logits) : logits).to_vector<double>();
  std::vector<int64_t> labels(op.output(0).size());
  std::vector<double> totals(op.output(1).size(), kImpossible);
  std::vector<int64_t> lengths(totals.size());
  for (int64_t sequence = 0; sequence < logits.shape(0); ++sequence) {
    BeamSearch search(classes, ctc::blank_class(op, logits), beam_width(op));
    for (int64_t frame = 0; frame < frame_counts[sequence]; ++frame)
      search.advance(&scores[(sequence * frames + frame) * classes]);
    for (int64_t rank = 0; rank < std::min(best, std::ssize(search.beam())); ++rank) {
      const int64_t result = sequence * best + rank;
      totals[result] = search.beam()[rank].total;
      lengths[result] = search.write_labels(search.beam()[rank], labels.data() + result * frames);
    }
  }
  op.output(0).copy_from_host(labels.data(), DType::Int64);
  op.output(1).copy_from_host(totals.data(), DType::Float64);
  op.output(2).copy_from_host(lengths.data(), DType::Int64);
}

}  // namespace

void add_ctc_beam(OpList& ops) {
  ops.push_back({.name = "ctc_beam",
                 .summary = "The likeliest label sequences, padded with 0, for log-probabilities [batch, frames, "
                            "classes]. The search is serial, and runs on the host",
                 .arguments = "ints: blank = -1, beamWidth = 25, nBest = 1; bools: normalizeLogits = false",
                 .inputs = {{"logits", kFloats}, {"lengths", kIntegers}},
                 .outputs = {{"sequences", kIntegers}, {"logProbabilities", kFloats}, {"lengths", kIntegers}},
                 .listing = {2, 3, false, 0, -2},
                 .shape = shapes,
                 .run = run});
}

}  // namespace nd4j::ops
