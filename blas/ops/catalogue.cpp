#include "ops/catalogue.h"

#include <array>

#include "ops/arrays/topic.h"
#include "ops/convolution/topic.h"
#include "ops/data/topic.h"
#include "ops/images/topic.h"
#include "ops/layers/topic.h"
#include "ops/linalg/topic.h"
#include "ops/maths/topic.h"
#include "ops/random/topic.h"
#include "ops/recurrent/topic.h"
#include "ops/training/topic.h"

// What `minifier` wrote, or every_op.h.
#include ND4J_OP_SELECTION

namespace nd4j::ops {
namespace {

constexpr Family kFamilies[] = {
    {"arrays", "blocks", add_blocks},
    {"arrays", "copies", add_copies},
    {"arrays", "counts", add_counts},
    {"arrays", "fills", add_fills},
    {"arrays", "gathers", add_gathers},
    {"arrays", "pads", add_pads},
    {"arrays", "partitions", add_partitions},
    {"arrays", "rearrangements", add_rearrangements},
    {"arrays", "reshapes", add_reshapes},
    {"arrays", "scatters", add_scatters},
    {"arrays", "segments", add_segments},
    {"arrays", "selections", add_selections},
    {"arrays", "sequences", add_sequences},
    {"arrays", "shape_queries", add_shape_queries},
    {"arrays", "slices", add_slices},
    {"maths", "bitwise", add_bitwise},
    {"maths", "broadcastable", add_broadcastable},
    {"maths", "index_reductions", add_index_reductions},
    {"maths", "reductions", add_reductions},
    {"maths", "statistics", add_statistics},
    {"maths", "norm_clipping", add_norm_clipping},
    {"maths", "merges", add_merges},
    {"maths", "cumulative", add_cumulative},
    {"maths", "functions", add_functions},
    {"maths", "conditions", add_conditions},
    {"maths", "conversions", add_conversions},
    {"maths", "ordering", add_ordering},
    {"linalg", "matmul", add_matmul},
    {"linalg", "products", add_products},
    {"linalg", "factorizations", add_factorizations},
    {"linalg", "solvers", add_solvers},
    {"linalg", "bands", add_bands},
    {"images", "resizes", add_resizes},
    {"images", "crops", add_crops},
    {"images", "colours", add_colours},
    {"images", "box_drawing", add_box_drawing},
    {"images", "box_suppression", add_box_suppression},
    {"random", "distributions", add_distributions},
    {"random", "dropout", add_dropout},
    {"random", "shuffles", add_shuffles},
    {"data", "inspection", add_inspection},
    {"data", "neighbours", add_neighbours},
    {"data", "sparse_rows", add_sparse_rows},
    {"data", "string_splits", add_string_splits},
    {"layers", "activations", add_activations},
    {"layers", "batch_norm", add_batch_norm},
    {"layers", "dense", add_dense},
    {"layers", "local_norms", add_local_norms},
    {"layers", "softmax", add_softmax},
    {"convolution", "columns", add_columns},
    {"convolution", "convolutions", add_convolutions},
    {"convolution", "pooling", add_pooling},
    {"convolution", "upsampling", add_upsampling},
    {"recurrent", "attention_ops", add_attention_ops},
    {"recurrent", "grus", add_grus},
    {"recurrent", "lstm_layers", add_lstm_layers},
    {"recurrent", "lstm_variants", add_lstm_variants},
    {"recurrent", "simple_rnns", add_simple_rnns},
    {"recurrent", "srus", add_srus},
    {"training", "losses", add_losses},
    {"training", "cross_entropies", add_cross_entropies},
    {"training", "ctc_losses", add_ctc_losses},
    {"training", "ctc_beam", add_ctc_beam},
    {"training", "updaters", add_updaters},
    {"training", "embeddings", add_embeddings},
    {"training", "compression", add_compression},
};

// A selection is "*", or names that each have a semicolon on both sides.
constexpr bool is_among(std::string_view name, std::string_view selection) {
  for (size_t at = selection.find(name); at != std::string_view::npos; at = selection.find(name, at + 1)) {
    if (selection[at - 1] == ';' && selection[at + name.size()] == ';') return true;
  }
  return selection == "*";
}

constexpr bool is_selected(const Family& family) { return is_among(family.name, kSelectedFamilies); }

// Only this table reaches the object file, so the linker can drop the families that it leaves out.
constexpr auto kLinked = [] {
  std::array<Family, std::ranges::count_if(kFamilies, is_selected)> linked{};
  std::ranges::copy_if(kFamilies, linked.begin(), is_selected);
  return linked;
}();

}  // namespace

std::span<const Family> families() { return kLinked; }

OpList ops_of(const Family& family) {
  OpList ops;
  family.add(ops);
  std::erase_if(ops, [](const OpDef& op) { return !is_among(op.name, kSelectedOps); });
  for (OpDef& op : ops) op.topic = family.topic;
  return ops;
}

}  // namespace nd4j::ops
