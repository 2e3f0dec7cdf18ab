// Non-maximum suppression. Each choice depends on all before it and the count is the output's shape, so it runs on the
// host.

#include <limits>

#include "core/function_ref.h"
#include "ops/argument_inputs.h"
#include "ops/images/topic.h"

namespace nd4j::ops {
namespace {

using Selection = std::vector<int32_t>;

// Thresholds are rounded as the data was, so that a score of 0.3 does not pass a threshold of 0.3.
double threshold(const OpContext& op, size_t i, std::string_view name, double fallback) {
  const double value = op.has_input(3 + i) ? single_number(op, 3 + i, name).as<double>() : op.float_arg_or(i, fallback);
  return op.input(1).dtype() == DType::Float64 ? value : Scalar(value).as<float>();
}

// Offers the candidates to `admits` from the best score down, with the lower index first among equals.
Selection select_greedily(const OpContext& op, FunctionRef<bool(int32_t)> admits) {
  const int64_t most = op.has_input(2) ? single_number(op, 2, "maxOutputs").as<int64_t>() : op.int_arg(0, "maxOutputs");
  require(most >= 0, "maxOutputs cannot be negative, but is {}", most);
  const double least_score = threshold(op, 1, "scoreThreshold", -std::numeric_limits<double>::infinity());
  const std::vector<double> scores = input_with_values(op, 1, "scores").to_vector<double>();

  // A heap, because few of the candidates are usually looked at.
  std::vector<std::pair<double, int32_t>> candidates;
  candidates.reserve(scores.size());
  for (int32_t i = 0; i < std::ssize(scores); ++i) {
    if (scores[i] > least_score) candidates.emplace_back(scores[i], -i);
  }
  std::ranges::make_heap(candidates);
  Selection selected;
  for (; !candidates.empty() && std::ssize(selected) < most; candidates.pop_back()) {
    std::ranges::pop_heap(candidates);
    const int32_t candidate = -candidates.back().second;
    if (admits(candidate)) selected.push_back(candidate);
  }
  return selected;
}

int64_t candidate_count(const OpContext& op) {
  const NDArray& scores = op.input(1);
  require((scores.rank() == 1 || scores.size() == 0) && scores.size() <= INT32_MAX,
          "scores must be a vector of 32-bit length, but are {}", scores);
  return scores.size();
}

struct Box {
  double top;
  double left;
  double bottom;
  double right;

  // From any two opposite corners.
  explicit Box(const double* corners)
      : top(std::min(corners[0], corners[2])),
        left(std::min(corners[1], corners[3])),
        bottom(std::max(corners[0], corners[2])),
        right(std::max(corners[1], corners[3])) {}

  [[nodiscard]] double area() const { return (bottom - top) * (right - left); }

  // Whether the intersection is more than this share of the union.
  [[nodiscard]] bool overlaps(const Box& other, double share) const {
    const double common = std::max(std::min(bottom, other.bottom) - std::max(top, other.top), 0.0) *
                          std::max(std::min(right, other.right) - std::max(left, other.left), 0.0);
    return common > share * (area() + other.area() - common);
  }
};

Selection select_boxes(const OpContext& op) {
  const NDArray& boxes = input_with_values(op, 0, "boxes");
  const int64_t count = candidate_count(op);
  require(boxes.shape() == Dims{count, 4} || (count == 0 && boxes.size() == 0),
          "boxes must be [{}, 4], a row for each score, but are {}", count, boxes);
  const double share = threshold(op, 0, "iouThreshold", 0.5);
  require(share >= 0 && share <= 1, "iouThreshold must be from 0 to 1, but is {}", share);
  const std::vector<double> corners = boxes.to_vector<double>();
  std::vector<Box> kept;
  return select_greedily(op, [&](int32_t candidate) {
    const Box box(&corners[4 * static_cast<size_t>(candidate)]);
    if (std::ranges::any_of(kept, [&](const Box& other) { return box.overlaps(other, share); })) return false;
    kept.push_back(box);
    return true;
  });
}

Selection select_by_overlaps(const OpContext& op) {
  const NDArray& overlaps = input_with_values(op, 0, "overlaps");
  const int64_t count = candidate_count(op);
  require(overlaps.shape() == Dims{count, count} || (count == 0 && overlaps.size() == 0),
          "overlaps must be [{0}, {0}], a row and a column for each score, but are {1}", count, overlaps);
  const double limit = threshold(op, 0, "overlapThreshold", 0.5);
  // The candidates' overlaps with one selected box, which rule out all that exceed the limit at once.
  std::vector<double> column(count);
  std::vector<bool> is_suppressed(count);
  return select_greedily(op, [&](int32_t candidate) {
    if (is_suppressed[candidate]) return false;
    NDArray(overlaps.selected(1, candidate)).copy_to_host(column.data(), DType::Float64);
    for (int64_t i = 0; i < count; ++i) {
      if (column[i] > limit) is_suppressed[i] = true;
    }
    return true;
  });
}

OpDef suppression(std::string name, const std::string& criterion, const std::string& geometry, const std::string& limit,
                  Selection (*select)(const OpContext&)) {
  const auto optional = [](const std::string& port) { return Port{port, kNumbers, Presence::Optional, true}; };
  return {
      .name = std::move(name),
      .summary = "The int32 indices of the best-scoring boxes, leaving out each whose " + criterion +
                 " exceeds the threshold. Serial, so it runs on the host",
      .arguments = "ints: maxOutputs; floats: " + limit + " = 0.5, scoreThreshold = -inf; each unless it is an input",
      .inputs = {{geometry, kNumbers, Presence::Required, true},
                 {"scores", kNumbers, Presence::Required, true},
                 optional("maxOutputs"),
                 optional(limit),
                 optional("scoreThreshold")},
      .outputs = {{"indices"}},
      .listing = {2, 1, false, 0, 0},
      .shape = [select](const OpContext& op) -> Shapes { return {{{std::ssize(select(op))}, DType::Int32}}; },
      .run = [select](const OpContext& op) { op.output(0).copy_from_host(select(op).data(), DType::Int32); }};
}

}  // namespace

void add_box_suppression(OpList& ops) {
  for (const char* name : {"non_max_suppression", "non_max_suppression_v3"})
    ops.push_back(
        suppression(name, "intersection over union with a chosen one", "boxes", "iouThreshold", select_boxes));
  ops.push_back(suppression("non_max_suppression_overlaps", "given overlap with a chosen one", "overlaps",
                            "overlapThreshold", select_by_overlaps));
}

}  // namespace nd4j::ops
