#pragma once

// Steps of word2vec. The rules at the top of primitives.h apply.

#include <span>

#include "nd4j/view.h"

namespace nd4j::backend {

// A row of a table. For an input, the flag says that it learns; for a node, it is the branch to predict.
struct FlaggedRow {
  int64_t row;
  bool flag;
};

// The mean of some input rows learns to predict a path of nodes, and to tell a positive row from random ones.
struct EmbeddingExample {
  // Within the list of rows: the inputs, and then the nodes.
  int64_t inputs_begin;
  int64_t nodes_begin;
  int64_t nodes_end;
  // Negative for no negative sampling.
  int64_t positive;
  uint64_t seed;
  double rate;
};

// The views are dense, and all float32 or all float64. The matrices have one width; those not used may be empty.
struct EmbeddingModel {
  View inputs;
  View nodes;
  View outputs;
  // The sigmoid at even steps over [-6, 6).
  View sigmoids;
  // Rows of `outputs` to draw from. Other values stand for a uniform draw.
  View draws;
  // Unless empty, this joins the inputs of every example, and nothing else learns.
  View inferred;
  int64_t negatives;
  // Whether draws shift the random state as a signed number, as ND4J does outside batches.
  bool signed_draws;
};

// The lists are in host memory, and their rows are in range. Unless `in_order`, examples run side by side with no
// locks, as they do when threads share a model: updates of one row may then be lost, which training tolerates.
void train_embeddings(const EmbeddingModel& model, std::span<const EmbeddingExample> examples,
                      std::span<const FlaggedRow> rows, bool in_order);

}  // namespace nd4j::backend
