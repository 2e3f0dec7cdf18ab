// Lossy encodings of gradients. An encoder moves whole steps of a threshold out of x, and leaves the rest for later.
// legacy/gradients.h describes the header and the threshold encoding.
//
// A bitmap has a word for each 16 elements. Bit i says that element i took a whole step, and bit 16 + i that its step
// was negative; the second alone stands for half a negative step.

#include "array/staging.h"
#include "core/overlap.h"
#include "legacy/gradients.h"
#include "legacy/inspect.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"
#include "ops/argument_inputs.h"
#include "ops/training/topic.h"

namespace nd4j::ops {
namespace {

using legacy::EncodingHeader;

constexpr int64_t kHeaderWords = sizeof(EncodingHeader) / sizeof(int32_t);
constexpr int64_t kPerWord = 16;
constexpr int32_t kThresholdKind = 0;
constexpr int32_t kBitmapKind = 1;

float threshold_of(const OpContext& op) {
  require(op.input(0).size() <= INT32_MAX, "x can have at most {} elements, but is {}", INT32_MAX, op.input(0));
  return static_cast<float>(op.float_arg(0, "threshold"));
}

void write_header(const NDArray& encoded, const EncodingHeader& header) {
  encoded.slice(0, 0, kHeaderWords).copy_from_host(&header, DType::Int32);
}

EncodingHeader checked_header(const NDArray& encoded, const NDArray& target, int32_t kind) {
  EncodingHeader header{};
  encoded.slice(0, 0, kHeaderWords).copy_to_host(&header, DType::Int32);
  require(header.kind == kind, "the encoding must be of kind {}, but is of kind {}", kind, header.kind);
  require(header.length == target.size(), "the encoding is of {} elements, but the target is {}", header.length,
          target);
  return header;
}

// Calls `update` with a dense vector that holds input 0, and leaves that in output 0.
template <class Update>
void update_vector(const OpContext& op, const Update& update) {
  const NDArray& x = op.input(0);
  staging::fill_as(op.output(0), x.dtype(), [&](const NDArray& dense) {
    if (!same_elements(x, dense)) dense.assign(x);
    update(dense.flatten());
  });
}

// The encoding as a dense vector that writing the output cannot change.
NDArray encoding_input(const OpContext& op) {
  const NDArray& encoded = op.input(1);
  return (may_overlap(encoded, op.output(0)) ? encoded.copy() : encoded.contiguous()).flatten();
}

Shapes decoded_shapes(const OpContext& op) {
  const NDArray& encoded = op.input(1);
  require(encoded.dtype() == DType::Int32 && encoded.size() >= kHeaderWords,
          "the encoding must be at least {} int32 values, but is {}", kHeaderWords, encoded);
  return {shape_like(op.input(0))};
}

Shapes threshold_shapes(const OpContext& op) {
  const float threshold = threshold_of(op);
  const int64_t most = op.int_arg_or(0, INT32_MAX);
  require(most >= 0, "maxElements cannot be negative, but is {}", most);
  const int64_t entries = std::min<int64_t>(legacy::count_reaching(input_with_values(op, 0, "x"), threshold), most);
  // ND4J does not send a single entry.
  return {shape_like(op.input(0)), {{kHeaderWords + (entries < 2 ? 0 : entries)}, DType::Int32}};
}

void encode_threshold(const OpContext& op) {
  staging::fill_as(op.output(1), DType::Int32, [&](const NDArray& encoded) {
    write_header(encoded, {static_cast<int32_t>(encoded.size() - kHeaderWords),
                           static_cast<int32_t>(op.input(0).size()), threshold_of(op), kThresholdKind});
    update_vector(op, [&](const NDArray& x) { legacy::encode_threshold(x, encoded.data()); });
  });
}

void decode_threshold(const OpContext& op) {
  const NDArray encoded = encoding_input(op);
  const EncodingHeader header = checked_header(encoded, op.input(0), kThresholdKind);
  require(header.entry_count <= encoded.size() - kHeaderWords, "the encoding claims {} entries, but has {}",
          header.entry_count, encoded.size() - kHeaderWords);
  if (!same_elements(op.input(0), op.output(0))) legacy::check_threshold_entries(encoded.data(), op.input(0));
  update_vector(op, [&](const NDArray& target) { legacy::decode_threshold(encoded.data(), target); });
}

int64_t bitmap_length(const NDArray& x) { return kHeaderWords + x.size() / kPerWord + 1; }

// Calls `body` with rows of elements, a column of their words, and each element's low bit: for the full words, and
// then for the last.
template <class Body>
void for_words(const NDArray& x, const NDArray& encoded, const Body& body) {
  const int64_t full_words = x.size() / kPerWord;
  const NDArray bits = left_shift(1, positions({kPerWord}, DType::Int32));
  const auto visit = [&](int64_t first, int64_t words, int64_t width) {
    if (words == 0 || width == 0) return;
    body(x.restrided({words, width}, {width, 1}, first * kPerWord),
         encoded.restrided({words, 1}, {1, 1}, kHeaderWords + first), bits.slice(0, 0, width));
  };
  visit(0, full_words, kPerWord);
  visit(full_words, 1, x.size() % kPerWord);
}

Expr step_of(const Expr& is_whole, const Expr& is_negative, float threshold, DType dtype) {
  const Expr step = cast(threshold, compute_type(dtype));
  return where(is_whole, where(is_negative, -threshold, step),
               where(is_negative, -threshold / 2, cast(0, step.dtype())));
}

Shapes bitmap_shapes(const OpContext& op) {
  threshold_of(op);
  Shapes shapes{shape_like(op.input(0)), {{bitmap_length(op.input(0))}, DType::Int32}};
  shapes.emplace_back().dtype = DType::Int32;
  return shapes;
}

void encode_bitmap(const OpContext& op) {
  const float threshold = threshold_of(op);
  const auto length = static_cast<int32_t>(op.input(0).size());
  const auto is_whole = [&](const NDArray& x) { return abs(x) >= threshold; };
  const auto is_negative = [&](const NDArray& x) { return threshold > 0 ? x <= -threshold / 2 : x < 0; };
  op.output(2).assign(Reduction::sum(cast(logical_or(is_whole(op.input(0)), is_negative(op.input(0))), DType::Int32)));
  staging::fill_as(op.output(1), DType::Int32, [&](const NDArray& encoded) {
    write_header(encoded, {length, length, threshold, kBitmapKind});
    encoded[-1].assign(0);
    update_vector(op, [&](const NDArray& x) {
      for_words(x, encoded, [&](const NDArray& rows, const NDArray& words, const NDArray& bits) {
        const Expr flags = cast(is_whole(rows), DType::Int32) + cast(is_negative(rows), DType::Int32) * (1 << kPerWord);
        words.assign(Reduction(flags * bits, {Reducer::Sum, AxisSet{1} << 1}, DType::Int32, true));
      });
      x.assign(x - step_of(is_whole(x), is_negative(x), threshold, x.dtype()));
    });
  });
}

Shapes decoded_bitmap_shapes(const OpContext& op) {
  Shapes shapes = decoded_shapes(op);
  require(op.input(1).size() >= bitmap_length(op.input(0)), "a bitmap for {} must have {} values, but has {}",
          op.input(0), bitmap_length(op.input(0)), op.input(1).size());
  return shapes;
}

void decode_bitmap(const OpContext& op) {
  const NDArray encoded = encoding_input(op);
  const float threshold = checked_header(encoded, op.input(0), kBitmapKind).threshold;
  update_vector(op, [&](const NDArray& target) {
    for_words(target, encoded, [&](const NDArray& rows, const NDArray& words, const NDArray& bits) {
      rows.assign(rows +
                  step_of((words & bits) != 0, (right_shift(words, kPerWord) & bits) != 0, threshold, rows.dtype()));
    });
  });
}

}  // namespace

void add_compression(OpList& ops) {
  const std::vector<Port> decoder_inputs{{"target", kFloats}, {"encoded", kIntegers}};
  ops.push_back({.name = "encode_threshold",
                 .summary = "Lists the first elements that reach the threshold, if there are at least two, and moves "
                            "each by it toward 0. The list is made on the host",
                 .arguments = "ints: maxElements = 2^31 - 1; floats: threshold",
                 .inputs = {{"x", kFloats, Presence::Required, true}},
                 .outputs = {{"rest", kFloats}, {"encoded", kIntegers}},
                 .listing = {1, 2, true, 1},
                 .shape = threshold_shapes,
                 .run = encode_threshold,
                 .handles_overlap = true});
  ops.push_back({.name = "decode_threshold",
                 .summary = "The target plus what encode_threshold took",
                 .inputs = decoder_inputs,
                 .outputs = {{"z", kFloats}},
                 .listing = {2, 1, true},
                 .shape = decoded_shapes,
                 .run = decode_threshold,
                 .handles_overlap = true});
  ops.push_back({.name = "encode_bitmap",
                 .summary = "Takes the threshold from each element that reaches it, or half from a negative one that "
                            "reaches half, and records that in two bits",
                 .arguments = "floats: threshold",
                 .inputs = {{"x", kFloats}},
                 .outputs = {{"rest", kFloats}, {"encoded", kIntegers}, {"count", kIntegers}},
                 .listing = {1, 3, true, 1},
                 .shape = bitmap_shapes,
                 .run = encode_bitmap,
                 .handles_overlap = true});
  ops.push_back({.name = "decode_bitmap",
                 .summary = "The target plus what encode_bitmap took",
                 .inputs = decoder_inputs,
                 .outputs = {{"z", kFloats}},
                 .listing = {2, 1, true},
                 .shape = decoded_bitmap_shapes,
                 .run = decode_bitmap,
                 .handles_overlap = true});
}

}  // namespace nd4j::ops
