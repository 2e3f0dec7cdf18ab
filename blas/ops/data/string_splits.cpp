// Strings cut at a delimiter. Strings live in host memory, so this runs there.

#include "nd4j/factories.h"
#include "ops/argument_inputs.h"
#include "ops/data/topic.h"

namespace nd4j::ops {
namespace {

constexpr DTypeSet kStrings{"utf8", [](DType t) { return t == DType::Utf8; }};

// Calls visit(string's position, piece's position in it, piece), in order.
template <class Visit>
void for_each_piece(const OpContext& op, const Visit& visit) {
  require(op.input(1).size() == 1, "delimiter must be one string, but is {}", op.input(1));
  const std::string delimiter = input_with_values(op, 1, "delimiter").to_strings()[0];
  int64_t position = 0;
  for (const std::string_view text : input_with_values(op, 0, "x").to_strings()) {
    if (delimiter.empty()) {
      for (int64_t i = 0; i < std::ssize(text); ++i) visit(position, i, text.substr(i, 1));
    } else {
      int64_t piece = 0;
      for (size_t start = 0; start <= text.size(); ++piece) {
        const size_t end = std::min(text.find(delimiter, start), text.size());
        visit(position, piece, text.substr(start, end - start));
        start = end + delimiter.size();
      }
    }
    ++position;
  }
}

int64_t piece_count(const OpContext& op) {
  int64_t count = 0;
  for_each_piece(op, [&](int64_t, int64_t, std::string_view) { ++count; });
  return count;
}

void split_with_indices(const OpContext& op) {
  const Dims& shape = op.input(0).shape();
  const Dims strides = dense_strides(shape);
  std::vector<int64_t> indices;
  std::vector<std::string> pieces;
  pieces.reserve(op.output(1).size());
  for_each_piece(op, [&](int64_t position, int64_t number, std::string_view piece) {
    for (size_t axis = 0; axis < shape.size(); ++axis) indices.push_back(position / strides[axis] % shape[axis]);
    indices.push_back(number);
    pieces.emplace_back(piece);
  });
  op.output(0).copy_from_host(indices.data(), DType::Int64);
  op.output(1) = strings(pieces);
}

void split(const OpContext& op) {
  std::vector<std::string> pieces;
  for_each_piece(op, [&](int64_t, int64_t, std::string_view piece) { pieces.emplace_back(piece); });
  op.output(0) = strings(pieces);
}

}  // namespace

void add_string_splits(OpList& ops) {
  const std::vector<Port> inputs{{"x", kStrings, Presence::Required, true},
                                 {"delimiter", kStrings, Presence::Required, true}};
  ops.push_back({.name = "split_string",
                 .summary = "The pieces of all the strings between delimiters, empty ones too, as one vector. An empty "
                            "delimiter gives single bytes. Runs on the host, where strings are",
                 .inputs = inputs,
                 .outputs = {{"pieces", kStrings}},
                 .listing = {2, 1, true, 0, 0},
                 .shape = [](const OpContext& op) -> Shapes { return {{{piece_count(op)}, DType::Utf8}}; },
                 .run = split});
  ops.push_back({.name = "compat_string_split",
                 .summary =
                     "`split_string` as a sparse array: a flat int64 list of each piece's string coordinates and "
                     "number, then the pieces. Runs on the host, where strings are",
                 .inputs = inputs,
                 .outputs = {{"indices"}, {"pieces", kStrings}},
                 .listing = {2, 2, false, 0, 0},
                 .shape = [](const OpContext& op) -> Shapes {
                   const int64_t count = piece_count(op);
                   return {{{count * (op.input(0).rank() + 1)}, DType::Int64}, {{count}, DType::Utf8}};
                 },
                 .run = split_with_indices});
}

}  // namespace nd4j::ops
