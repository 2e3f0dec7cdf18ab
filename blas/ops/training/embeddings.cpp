// Steps of word2vec. Skip-gram is a bag of words that holds one word.

#include "backend/embeddings.h"

#include "array/staging.h"
#include "core/overlap.h"
#include "ops/training/topic.h"

namespace nd4j::ops {
namespace {

using backend::EmbeddingExample;
using backend::FlaggedRow;

constexpr int64_t kMostNegatives = 1 << 16;

// Where an op has the inputs that both share. Those in one comment follow each other.
struct Layout {
  size_t indices;  // indices, codes
  size_t syn0;     // syn0, syn1, syn1Neg, expTable, negTable
  size_t alpha;    // alpha, randomValue
  size_t inferred;
};
constexpr Layout kSkipGram{2, 4, 9, 11};
constexpr Layout kBagOfWords{3, 5, 10, 14};

// A small input on the host, with one row for each example.
template <class T>
class PerExample {
 public:
  PerExample(const NDArray& array, int64_t examples, std::string_view name)
      : values_(array.size()), width_(array.size() / examples) {
    require(array.size() % examples == 0 &&
                (array.rank() < 2 || examples == 1 || array.shape(0) == examples || width_ == 0),
            "{} must have one row for each of the {} examples, but is {}", name, examples, array);
    if (width_ > 0) array.copy_to_host(values_.data(), dtype_of<T>);
  }

  [[nodiscard]] int64_t width() const { return width_; }
  [[nodiscard]] T at(int64_t example, int64_t column = 0) const { return values_[example * width_ + column]; }

 private:
  SmallVector<T, 32> values_;
  int64_t width_;
};

template <class T>
PerExample<T> one_each(const NDArray& array, int64_t examples, std::string_view name, bool is_needed = true) {
  require(array.size() == examples || (!is_needed && array.size() == 0),
          "{} must have one value for each of the {} examples, but is {}", name, examples, array);
  return {array, examples, name};
}

int64_t checked_row(int64_t row, const NDArray& table, std::string_view name, std::string_view table_name) {
  require(row >= 0 && table.size() > 0 && row < table.shape(0), "{} has row {}, which is out of range for {} {}", name,
          row, table_name, table);
  return row;
}

int64_t negatives_of(const OpContext& op) { return op.input(1).size() == 0 ? 0 : op.int_arg_or(1, 0); }

Shapes checked_shapes(const OpContext& op, const Layout& at) {
  const NDArray& syn0 = op.input(at.syn0);
  require(syn0.rank() == 2 && syn0.size() > 0, "syn0 must be a matrix that is not empty, but is {}", syn0);
  const auto check_table = [&](const NDArray& table, std::string_view name) {
    require(
        table.size() == 0 || (table.rank() == 2 && table.shape(1) == syn0.shape(1) && table.dtype() == syn0.dtype()),
        "{} must be empty or have the dtype and width of syn0 {}, but is {}", name, syn0, table);
  };
  check_table(op.input(at.syn0 + 1), "syn1");
  check_table(op.input(at.syn0 + 2), "syn1Neg");
  require(op.input(at.syn0 + 3).size() > 0, "expTable cannot be empty");
  const int64_t negatives = negatives_of(op);
  require(negatives >= 0 && negatives <= kMostNegatives, "negativeRounds must be from 0 to {}, but is {}",
          kMostNegatives, negatives);
  require(negatives == 0 || op.input(at.syn0 + 4).size() > 0, "negative sampling needs a negTable, but it is empty");
  const NDArray& inferred = op.input(at.inferred);
  require(inferred.size() == 0 || (inferred.size() == syn0.shape(1) && is_float(inferred.dtype())),
          "inferenceVector must be empty or {} floats, but is {}", syn0.shape(1), inferred);
  require(op.input(at.indices).size() == op.input(at.indices + 1).size(), "codes {} must match indices {}",
          op.input(at.indices + 1), op.input(at.indices));
  return shapes_like_inputs(op);
}

// Checks the examples as it lists them, and only then writes.
class Batch {
 public:
  // `add_inputs(batch, example)` calls add_input for each row of syn0 that the example reads.
  template <class AddInputs>
  Batch(const OpContext& op, const Layout& at, int64_t count, const AddInputs& add_inputs) : op_(op), at_(at) {
    if (count == 0) return;
    const bool samples = negatives_of(op) > 0;
    const PerExample<int64_t> nodes(op.input(at.indices), count, "indices");
    const PerExample<int64_t> codes(op.input(at.indices + 1), count, "codes");
    const auto rates = one_each<double>(op.input(at.alpha), count, "alpha");
    const auto positives = one_each<int64_t>(op.input(1), count, "ngStarter", samples);
    const auto seeds = one_each<int64_t>(op.input(at.alpha + 1), count, "randomValue", samples);
    examples_.reserve(count);
    rows_.reserve(count * (nodes.width() + 1));
    for (int64_t i = 0; i < count; ++i) {
      EmbeddingExample example{.inputs_begin = std::ssize(rows_), .positive = -1, .rate = rates.at(i)};
      add_inputs(*this, i);
      example.nodes_begin = std::ssize(rows_);
      for (int64_t depth = 0; depth < nodes.width(); ++depth) {
        const int64_t node = nodes.at(i, depth);
        if (node >= 0) rows_.push_back({checked_row(node, table(1), "indices", "syn1"), codes.at(i, depth) == 0});
      }
      example.nodes_end = std::ssize(rows_);
      if (samples) {
        example.positive = checked_row(positives.at(i), table(2), "ngStarter", "syn1Neg");
        example.seed = static_cast<uint64_t>(seeds.at(i));
      }
      examples_.push_back(example);
    }
  }

  void add_input(int64_t row, bool learns, std::string_view name) {
    rows_.push_back({checked_row(row, table(0), name, "syn0"), learns});
  }

  void train(bool signed_draws) const {
    for (size_t i = 0; i < op_.inputs.size(); ++i) {
      if (op_.input(i).size() > 0 && !same_elements(op_.input(i), op_.output(i))) op_.output(i).assign(op_.input(i));
    }
    if (examples_.empty()) return;
    const DType type = compute_type(table(0).dtype());
    const auto staged = [&](size_t i) -> View {
      return op_.output(i).size() == 0 ? View() : staging::read_as(op_.output(i), type);
    };
    const size_t first = at_.syn0;
    const int64_t negatives = negatives_of(op_);
    const backend::EmbeddingModel model{staged(first),
                                        staged(first + 1),
                                        staged(first + 2),
                                        staged(first + 3),
                                        negatives > 0 ? staged(first + 4) : View(),
                                        staged(at_.inferred),
                                        negatives,
                                        signed_draws};
    backend::train_embeddings(model, examples_, rows_, op_.int_arg_or(0, 0) == 1 || model.inferred.size() > 0);
    const auto store = [&](size_t i, const View& result) {
      if (result.size() > 0 && result.data() != op_.output(i).data()) op_.output(i).assign(result);
    };
    if (model.inferred.size() > 0) return store(at_.inferred, model.inferred);
    store(first, model.inputs);
    store(first + 1, model.nodes);
    store(first + 2, model.outputs);
  }

 private:
  [[nodiscard]] const NDArray& table(size_t i) const { return op_.inputs[at_.syn0 + i]; }

  const OpContext& op_;
  const Layout& at_;
  std::vector<EmbeddingExample> examples_;
  std::vector<FlaggedRow> rows_;
};

void skip_gram(const OpContext& op) {
  const bool infers = op.input(kSkipGram.inferred).size() > 0;
  const int64_t count = std::max(op.input(0).size(), op.input(1).size());
  const auto targets = one_each<int64_t>(op.input(0), std::max<int64_t>(count, 1), "target", !infers && count > 0);
  Batch(op, kSkipGram, count, [&](Batch& batch, int64_t example) {
    if (!infers) batch.add_input(targets.at(example), true, "target");
  }).train(count == 1);
}

void bag_of_words(const OpContext& op) {
  const NDArray& context = op.input(2);
  const NDArray& locked = op.input(13);
  require(context.rank() <= 2, "context must be a vector or a matrix, but is {}", context);
  require(locked.size() == 0 || locked.size() == context.size(), "lockedWords {} must be empty or match context {}",
          locked, context);
  const int64_t count = context.rank() == 2 ? context.shape(0) : 1;
  const int64_t rows = std::max<int64_t>(count, 1);
  const PerExample<int64_t> words(context, rows, "context");
  const PerExample<int64_t> locks(locked, rows, "lockedWords");
  const auto label_counts = one_each<int64_t>(op.input(12), rows, "numLabels", false);
  const bool trains_words = op.bool_arg_or(0, true);
  Batch(op, kBagOfWords, count, [&](Batch& batch, int64_t example) {
    // Labels come last, before any padding.
    int64_t end = words.width();
    while (end > 0 && words.at(example, end - 1) < 0) --end;
    const int64_t labels = label_counts.width() == 0 ? 0 : label_counts.at(example);
    for (int64_t i = 0; i < end; ++i) {
      const bool learns = (trains_words || end - i <= labels) && (locks.width() == 0 || locks.at(example, i) != 1);
      if (words.at(example, i) >= 0) batch.add_input(words.at(example, i), learns, "context");
    }
  }).train(context.rank() < 2);
}

OpDef embedding_op(OpDef op, const Layout& at, const std::vector<std::string>& names) {
  for (const std::string& name : names) op.inputs.push_back({name, name == "syn0" ? kFloats : kNumbers});
  op.outputs = op.inputs;
  op.summary +=
      ". The outputs are the inputs, updated: pass the same arrays, which threads may share. Negative indices are "
      "padding. With an inferenceVector, only that learns";
  op.arguments = "ints: workers (1 keeps a batch in order), negativeRounds = 0" + op.arguments;
  op.listing = {static_cast<int>(names.size()), static_cast<int>(names.size()), true};
  op.effect = OpEffect::Random;
  op.shape = [at](const OpContext& call) { return checked_shapes(call, at); };
  op.handles_overlap = true;
  return op;
}

}  // namespace

void add_embeddings(OpList& ops) {
  ops.push_back(embedding_op({.name = "skipgram",
                              .summary = "Steps of word2vec's skip-gram, for one target or a vector of them",
                              .run = skip_gram},
                             kSkipGram,
                             {"target", "ngStarter", "indices", "codes", "syn0", "syn1", "syn1Neg", "expTable",
                              "negTable", "alpha", "randomValue", "inferenceVector"}));
  ops.push_back(
      embedding_op({.name = "cbow",
                    .summary = "Steps of word2vec's bag of words, for one context or a matrix of them",
                    .arguments = "; bools: trainWords = true",
                    .run = bag_of_words},
                   kBagOfWords,
                   {"target", "ngStarter", "context", "indices", "codes", "syn0", "syn1", "syn1Neg", "expTable",
                    "negTable", "alpha", "randomValue", "numLabels", "lockedWords", "inferenceVector"}));
}

}  // namespace nd4j::ops
