#include "legacy/gradients.h"

#include "array/indexing.h"
#include "core/device_memory.h"
#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j::legacy {
namespace {

Expr added_to(Expr total, std::span<const NDArray> inputs) {
  for (const NDArray& input : inputs) total = total + input;
  return total;
}

EncodingHeader read_header(const void* encoding, const NDArray& vector) {
  require(is_float(vector.dtype()) && vector.size() <= INT32_MAX,
          "a threshold encoding needs up to {} floats, but got {}", INT32_MAX, vector);
  require(encoding != nullptr, "the threshold encoding is null");
  EncodingHeader header{};
  device::download(&header, encoding, sizeof header);
  require(header.entry_count >= 0, "the threshold encoding claims {} entries", header.entry_count);
  return header;
}

NDArray entries_of(const void* encoding, const EncodingHeader& header) {
  return wrap(static_cast<char*>(const_cast<void*>(encoding)) + sizeof header, DType::Int32, {header.entry_count});
}

}  // namespace

void average(std::span<const NDArray> inputs, const NDArray* z) {
  require(!inputs.empty(), "needs at least one input");
  const NDArray& first = inputs[0];
  const Expr total = added_to(cast(first, is_float(first.dtype()) ? first.dtype() : DType::Float64), inputs.subspan(1));
  first.assign(total / inputs.size());
  for (const NDArray& input : inputs.subspan(1)) input.assign(first);
  if (z != nullptr) z->assign(first.reshape(z->shape()));
}

void accumulate(std::span<const NDArray> inputs, const NDArray& z) {
  std::vector<NDArray> shaped;
  for (const NDArray& input : inputs) shaped.push_back(input.reshape(z.shape()));
  z.assign(added_to(z, shaped));
}

void encode_threshold(const NDArray& x, void* encoding) {
  const EncodingHeader header = read_header(encoding, x);
  const NDArray signs = where(x >= header.threshold, 1, -cast(x <= -header.threshold, DType::Int8));
  const std::vector<int8_t> on_host = signs.to_vector<int8_t>();
  std::vector<int32_t> entries(header.entry_count);
  int32_t scanned = 0;
  for (size_t used = 0; scanned < x.size() && used < entries.size(); ++scanned) {
    // Without a branch, which would often be mispredicted: a later entry overwrites a 0.
    entries[used] = on_host[scanned] * (scanned + 1);
    used += on_host[scanned] != 0 ? 1 : 0;
  }
  entries_of(encoding, header).copy_from_host(entries.data(), DType::Int32);
  x.slice(0, 0, scanned) -= cast(signs.slice(0, 0, scanned), x.dtype()) * header.threshold;
}

void check_threshold_entries(const void* encoding, const NDArray& z) {
  const NDArray entries = entries_of(encoding, read_header(encoding, z));
  if (entries.size() == 0) return;
  const auto farthest = max(abs(cast(entries, DType::Int64))).item<int64_t>();
  require(farthest <= z.size(), "entry {} is out of range for {} elements", farthest, z.size());
}

void decode_threshold(const void* encoding, const NDArray& z) {
  check_threshold_entries(encoding, z);
  const EncodingHeader header = read_header(encoding, z);
  const NDArray entries = entries_of(encoding, header);
  if (entries.size() == 0 || z.size() == 0) return;
  scatter_rows(Combine::Add, z, abs(cast(entries, DType::Int64)) - 1,
               cast(sign(entries), z.dtype()) * header.threshold);
}

}  // namespace nd4j::legacy
