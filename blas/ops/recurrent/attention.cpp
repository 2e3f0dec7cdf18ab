#include "ops/recurrent/attention.h"

#include "backend/tasks.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/recurrent/sequences.h"

namespace nd4j::ops {
namespace {

// With fewer queries in a block, the products would spend their time fetching keys and values.
constexpr int64_t kLeastQueries = 64;

int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

// Cuts the scores into blocks that fit the cache: the leading axes into groups, and each group into runs of queries.
class Blocks {
 public:
  // `arrays` is how many temporaries of a block's size are in use at once.
  Blocks(const Attention& attention, int64_t arrays)
      : attention_(&attention),
        type_(compute_type(attention.queries.dtype())),
        shape_(attention.queries.shape()),
        queries_(attention.queries.shape(-2)) {
    const int64_t keys = attention.keys.shape(-2);
    shape_.back() = keys;
    const int64_t features = attention.queries.shape(-1) + attention.values.shape(-1);
    const int64_t budget = backend::blocking().block_bytes / static_cast<int64_t>(size_of(type_)) / arrays;
    const int64_t rows = std::max(budget / keys, kLeastQueries);
    rows_ = std::min(divide_up(divide_up(queries_, divide_up(queries_, rows)), 8) * 8, queries_);

    // Inner axes are taken whole while they fit, the next is cut into chunks, and those outside it go one by one.
    int64_t matrices = std::max<int64_t>(budget / keys / (queries_ + features / 4), 1);
    for (int axis = static_cast<int>(shape_.size()) - 3; axis >= 0; --axis) {
      if (cut_axis_ >= 0) {
        groups_ *= shape_[axis];
      } else if (shape_[axis] <= matrices) {
        matrices /= shape_[axis];
      } else {
        cut_axis_ = axis;
        groups_ = divide_up(shape_[axis], matrices);
        chunk_ = divide_up(shape_[axis], groups_);
      }
    }
    nanoseconds_per_group_ = static_cast<double>(element_count(shape_)) / static_cast<double>(groups_) *
                             (0.5 + 0.01 * static_cast<double>(features));
    if (attention.bias) bias_ = attention.bias->broadcast_to(shape_);
  }

  [[nodiscard]] DType type() const { return type_; }
  [[nodiscard]] int64_t groups() const { return groups_; }
  [[nodiscard]] int64_t runs() const { return divide_up(queries_, rows_); }
  [[nodiscard]] double nanoseconds_per_group() const { return nanoseconds_per_group_; }

  [[nodiscard]] NDArray group_of(NDArray array, int64_t group) const {
    if (cut_axis_ < 0) return array;
    const int64_t chunks = divide_up(shape_[cut_axis_], chunk_);
    array = array.slice(cut_axis_, group % chunks * chunk_, (group % chunks + 1) * chunk_);
    group /= chunks;
    for (int axis = cut_axis_ - 1; axis >= 0; group /= shape_[axis--])
      array = array.selected(axis, group % shape_[axis]);
    return array;
  }

  // For an array with a row for each query.
  [[nodiscard]] NDArray block_of(const NDArray& array, int64_t group, int64_t run) const {
    return rows_ == queries_ ? group_of(array, group)
                             : group_of(array, group).slice(-2, run * rows_, (run + 1) * rows_);
  }

  // A group's keys or values, or their transpose, as the right operand of a product with each run of queries.
  [[nodiscard]] NDArray right_operand(const NDArray& matrices) const {
    if (matrices.dtype() == type_ && (matrices.strides().back() == 1 || queries_ == 1)) return matrices;
    NDArray copy = padded_rows(matrices.shape(), type_);
    copy.assign(matrices);
    return copy;
  }

  // The softmax of one block's scores.
  [[nodiscard]] NDArray weights(const NDArray& queries, const NDArray& transposed_keys, int64_t group,
                                int64_t run) const {
    Dims shape = queries.shape();
    shape.back() = shape_.back();
    NDArray scores = padded_rows(shape, type_);
    if (bias_) scores.assign(maximum(cast(block_of(*bias_, group, run), type_), attention_->lowest_bias));
    matmul(queries, transposed_keys, scores, attention_->scale, bias_ ? 1 : 0);
    softmax(scores, -1, scores);
    return scores;
  }

 private:
  const Attention* attention_;
  DType type_;
  Dims shape_;  // Of all the scores.
  OptionalArray bias_;
  int64_t queries_;
  int64_t rows_ = 1;
  int cut_axis_ = -1;
  int64_t chunk_ = 1;
  int64_t groups_ = 1;
  double nanoseconds_per_group_ = 0;
};

NDArray transposed(const NDArray& matrices) { return matrices.swapaxes(-1, -2); }

// Given a transposed target, matmul would transpose the scores, which are the larger array.
void multiply_scores(const NDArray& scores, const NDArray& right, const NDArray& target, double scale) {
  if (target.strides().back() == 1 || target.shape(-2) == 1) return matmul(scores, right, target, scale);
  const NDArray product = empty(target.shape(), scores.dtype());
  matmul(scores, right, product, scale);
  target.assign(product);
}

bool has_scores(const Attention& attention) {
  const Dims& shape = attention.queries.shape();
  return attention.keys.shape(-2) > 0 && std::find(shape.begin(), shape.end() - 1, 0) == shape.end() - 1;
}

void backward_group(const Attention& attention, const Blocks& blocks, int64_t group, const NDArray& d_out,
                    const AttentionGradients& gradients, const OptionalArray& out) {
  const DType type = blocks.type();
  const NDArray given_keys = blocks.group_of(attention.keys, group);
  const NDArray given_values = blocks.group_of(attention.values, group);
  const NDArray keys = blocks.right_operand(given_keys);
  const NDArray transposed_keys = blocks.right_operand(transposed(given_keys));
  const NDArray values = out ? blocks.right_operand(given_values) : given_values;
  const NDArray transposed_values = blocks.right_operand(transposed(given_values));
  // Summed as their transposes, for which the scores are the right operand as they lie.
  const NDArray d_keys = padded_rows(transposed_keys.shape(), type);
  const NDArray d_values = padded_rows(transposed_values.shape(), type);
  for (int64_t run = 0; run < blocks.runs(); ++run) {
    const double beta = run == 0 ? 0 : 1;
    const NDArray queries = in_type(blocks.block_of(attention.queries, group, run), type);
    const NDArray seed = in_type(blocks.block_of(d_out, group, run), type);
    const NDArray weights = blocks.weights(queries, transposed_keys, group, run);
    if (out) multiply_scores(weights, values, blocks.block_of(*out, group, run), 1);
    matmul(transposed(seed), weights, d_values, 1, beta);
    const NDArray d_scores = padded_rows(weights.shape(), type);
    matmul(seed, transposed_values, d_scores);
    d_scores.assign(weights * (d_scores - sum(weights * d_scores, -1, true)));
    multiply_scores(d_scores, keys, blocks.block_of(gradients.queries, group, run), attention.scale);
    matmul(transposed(queries), d_scores, d_keys, attention.scale, beta);
  }
  blocks.group_of(gradients.keys, group).assign(transposed(d_keys));
  blocks.group_of(gradients.values, group).assign(transposed(d_values));
}

}  // namespace

void attend(const Attention& attention, const NDArray& out, const std::optional<NDArray>& weights) {
  if (!has_scores(attention) || (out.size() == 0 && !weights)) return out.assign(0);
  const Workspace::Scope recycles(nullptr);  // An arena would keep every block.
  const Blocks blocks(attention, 1);
  const int64_t runs = blocks.runs();
  backend::run_tasks(blocks.groups() * runs, blocks.nanoseconds_per_group() / static_cast<double>(runs),
                     [&](int64_t begin, int64_t end) {
                       NDArray transposed_keys;
                       NDArray values;
                       for (int64_t task = begin; task < end; ++task) {
                         const int64_t group = task / runs;
                         const int64_t run = task % runs;
                         if (task == begin || run == 0) {
                           transposed_keys = blocks.right_operand(transposed(blocks.group_of(attention.keys, group)));
                           values = blocks.right_operand(blocks.group_of(attention.values, group));
                         }
                         const NDArray queries = in_type(blocks.block_of(attention.queries, group, run), blocks.type());
                         const NDArray block = blocks.weights(queries, transposed_keys, group, run);
                         multiply_scores(block, values, blocks.block_of(out, group, run), 1);
                         if (weights) blocks.block_of(*weights, group, run).assign(block);
                       }
                     });
}

void attend_backward(const Attention& attention, const NDArray& d_out, const AttentionGradients& gradients,
                     const std::optional<NDArray>& out) {
  if (!has_scores(attention) || d_out.size() == 0) {
    for (const NDArray& target : {gradients.queries, gradients.keys, gradients.values}) target.assign(0);
    if (out) out->assign(0);
    return;
  }
  const Workspace::Scope recycles(nullptr);
  const Blocks blocks(attention, 2);
  backend::run_tasks(blocks.groups(), 3 * blocks.nanoseconds_per_group(), [&](int64_t begin, int64_t end) {
    for (int64_t group = begin; group < end; ++group) backward_group(attention, blocks, group, d_out, gradients, out);
  });
}

}  // namespace nd4j::ops
