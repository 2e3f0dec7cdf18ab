// Hands shapeInfos with any rank, extents, strides and flags to an op, over buffers of a stated size.

#include <fuzzer/FuzzedDataProvider.h>

#include <deque>

#include "nd4j/c_api.h"
#include "target.h"

using namespace nd4j;

namespace {

constexpr int64_t kBufferBytes = 2048;

// Raw words are nearly all refused, so most are small numbers or lie next to a power of two.
int64_t next_word(FuzzedDataProvider& input) {
  const auto code = input.ConsumeIntegral<uint8_t>();
  if (code == 255) return input.ConsumeIntegral<int64_t>();
  const uint64_t power = uint64_t{1} << code % 64;
  return static_cast<int64_t>(code < 128   ? uint64_t{code} % 16 - (code < 112 ? 0 : 16)
                              : code < 192 ? power
                                           : power - 1);
}

// The caller answers only for the shapeInfo's length.
struct Array {
  explicit Array(FuzzedDataProvider& input) : words{next_word(input)} {
    if (words[0] < 0 || words[0] > ND4J_MAX_RANK) return;
    for (int64_t i = 0; i < 2 * words[0] + 3; ++i) words.push_back(next_word(input));
    int64_t& flags = words[2 * words[0] + 1];
    // A small number picks a dtype's bit, and the last word gives the other flags.
    if (flags >= 0 && flags < 10) flags = int64_t{1} << (11 + flags) | (words.back() & ~int64_t{15});
    for (int64_t axis = 1; axis <= words[0]; ++axis) count *= static_cast<double>(words[axis]);
    words.shrink_to_fit();
  }

  // Strides of 0 fit any number of elements in a small buffer, and reading them all would be slow but no fault.
  Nd4jArray borrowed() { return {count > 4096 ? nullptr : memory.data(), words.data(), kBufferBytes}; }

  std::vector<int64_t> words;
  std::vector<int64_t> memory = std::vector<int64_t>(kBufferBytes / 8);
  double count = 1;
};

}  // namespace

void try_input(std::span<const uint8_t> bytes) {
  static const std::vector<const OpDef*> kOps = registered_ops();
  FuzzedDataProvider input(bytes.data(), bytes.size());
  const OpDef& op = *kOps[input.ConsumeIntegral<uint16_t>() % kOps.size()];
  const auto family = input.ConsumeIntegralInRange<int32_t>(0, ND4J_RANDOM);
  const auto number = input.ConsumeIntegralInRange<int32_t>(0, 63);
  std::vector<int64_t> ints(input.ConsumeIntegralInRange(0, 12));
  for (int64_t& value : ints) value = next_word(input);
  const double floats[] = {0.5, 1, 2, 0};

  Array z(input);
  std::deque<Array> arrays;
  std::vector<Nd4jArray> inputs;
  while (inputs.empty() || (input.remaining_bytes() > 0 && inputs.size() < 6))
    inputs.push_back(arrays.emplace_back(input).borrowed());
  const Nd4jArray output = z.borrowed();
  const Nd4jOpCall call{inputs.data(), std::ssize(inputs), &output, 1, ints.data(), std::ssize(ints), floats, 4};
  int64_t length = 0;
  nd4j_infer_shapes(op_hash(op.name), &call, nullptr, 0, &length);

  if (!op.name.starts_with("print_")) nd4j_run_op(op_hash(op.name), &call);
  const Nd4jLegacyCall legacy{family,           number, inputs[0], inputs.back(), output, ints.data(),
                              std::ssize(ints), floats, 4};
  nd4j_run_legacy(&legacy);
  int64_t tad_info[ND4J_MAX_SHAPE_INFO_LENGTH];
  nd4j_describe_tads(inputs[0].shape_info, ints.data(), std::ssize(ints), tad_info, &output);
}
