#include "backend/sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <cmath>
#include <limits>

#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/cpu/width.h"
#include "backend/loop.h"
#include "core/dtypes.h"

namespace nd4j::backend {
namespace {

// Maps elements one to one onto unsigned keys that ascend in the wanted order, so one sort serves every dtype of a
// width, in both directions.
template <class Bits>
class KeyCoding {
 public:
  KeyCoding(DType dtype, bool descending)
      : flipped_((is_unsigned(dtype) || dtype == DType::Bool ? 0 : kSign) ^ (descending ? kAll : 0)) {
    if (!is_float(dtype)) return;
    flipped_if_negative_ = kMagnitude;
    Scalar(INFINITY).store(&infinity_, dtype);
    nan_count_ = kMagnitude - infinity_;
  }

  // The NaNs of one sign would come first. Subtracting their number wraps them round to the end.
  [[nodiscard]] Bits encode(Bits bits) const { return (unfold(bits) ^ flipped_) - nan_count_; }
  [[nodiscard]] Bits decode(Bits key) const { return unfold(static_cast<Bits>(key + nan_count_) ^ flipped_); }

  // As encode, but the two zeros share a key, and so do all NaNs.
  [[nodiscard]] Bits rank(Bits bits) const {
    const Bits magnitude = bits & flipped_if_negative_;
    if (magnitude > infinity_) return kAll;
    return encode(nan_count_ != 0 && magnitude == 0 ? 0 : bits);
  }

 private:
  static constexpr Bits kAll = std::numeric_limits<Bits>::max();
  static constexpr Bits kMagnitude = kAll >> 1;
  static constexpr Bits kSign = kMagnitude + 1;

  // A float's magnitude bits run backwards below zero.
  [[nodiscard]] Bits unfold(Bits bits) const { return bits ^ (bits >= kSign ? flipped_if_negative_ : 0); }

  Bits flipped_;
  Bits flipped_if_negative_ = 0;
  Bits infinity_ = 0;
  Bits nan_count_ = 0;
};

// Calls `row` with the offsets of each row along `axis` in x and in the output, and with scratch memory.
void for_each_row(const View& x, int axis, const View& output, size_t scratch_bytes,
                  FunctionRef<void(int64_t, int64_t, void*)> row) {
  const View* const operands[] = {&x, &output};
  const Loop loop(x.shape(), ~(AxisSet{1} << axis), operands, 0);
  const double nanoseconds = 4 * static_cast<double>(x.size()) + 40 * static_cast<double>(loop.size());
  cpu::parallel_for(loop.size(), nanoseconds, [&](int64_t begin, int64_t end) {
    const cpu::Scratch scratch(scratch_bytes);
    for (BlockCursor cursor(loop, 1, 1, begin); begin < end; ++begin, cursor.advance()) {
      row(cursor.offsets()[0], cursor.offsets()[1], scratch.data());
    }
  });
}

template <class Bits>
void sort_rows(const View& x, int axis, bool descending, const View& output) {
  using Key = std::conditional_t<sizeof(Bits) == 1, uint16_t, Bits>;  // VQSort has no 8-bit form.
  const KeyCoding<Bits> shared_coding(x.dtype(), descending);
  const int64_t length = x.shape()[axis];
  const bool in_output = sizeof(Bits) > 1 && output.strides()[axis] == 1;
  for_each_row(x, axis, output, in_output ? 0 : length * sizeof(Key), [&](int64_t from, int64_t to, void* scratch) {
    // Local copies cannot alias the keys, which lets the loops vectorise.
    const KeyCoding<Bits> coding = shared_coding;
    const int64_t count = length;
    const int64_t source_step = x.strides()[axis];
    const int64_t target_step = output.strides()[axis];
    const Bits* source = static_cast<const Bits*>(x.data()) + from;
    Bits* target = static_cast<Bits*>(output.data()) + to;
    Key* keys = static_cast<Key*>(in_output ? target : scratch);
    for (int64_t i = 0; i < count; ++i) keys[i] = coding.encode(source[i * source_step]);
    hwy::VQSort(keys, count, hwy::SortAscending());
    for (int64_t i = 0; i < count; ++i) target[i * target_step] = coding.decode(keys[i]);
  });
}

// Each key has its position below it, which makes the sort stable.
template <class Bits, class Entry>
void argsort_rows(const View& x, int axis, bool descending, const View& output) {
  constexpr bool kIsPacked = std::same_as<Entry, uint64_t>;
  const KeyCoding<Bits> coding(x.dtype(), descending);
  const int64_t length = x.shape()[axis];
  const int64_t source_step = x.strides()[axis];
  const int64_t target_step = output.strides()[axis];
  for_each_row(x, axis, output, length * sizeof(Entry), [&](int64_t from, int64_t to, void* scratch) {
    const Bits* source = static_cast<const Bits*>(x.data()) + from;
    int64_t* target = static_cast<int64_t*>(output.data()) + to;
    auto* entries = static_cast<Entry*>(scratch);
    for (int64_t i = 0; i < length; ++i) {
      const uint64_t key = coding.rank(source[i * source_step]);
      if constexpr (kIsPacked) {
        entries[i] = key << 32 | i;
      } else {
        entries[i] = {.lo = static_cast<uint64_t>(i), .hi = key};
      }
    }
    hwy::VQSort(entries, length, hwy::SortAscending());
    for (int64_t i = 0; i < length; ++i) {
      if constexpr (kIsPacked) {
        target[i * target_step] = static_cast<uint32_t>(entries[i]);
      } else {
        target[i * target_step] = static_cast<int64_t>(entries[i].lo);
      }
    }
  });
}

}  // namespace

void sort(const View& x, int axis, bool descending, const View& output) {
  cpu::visit_width(x.dtype(), [&]<class Bits>(Bits) { sort_rows<Bits>(x, axis, descending, output); });
}

void argsort(const View& x, int axis, bool descending, const View& output) {
  cpu::visit_width(x.dtype(), [&]<class Bits>(Bits) {
    if constexpr (sizeof(Bits) <= 4) {
      if (x.shape()[axis] <= UINT32_MAX) return argsort_rows<Bits, uint64_t>(x, axis, descending, output);
    }
    argsort_rows<Bits, hwy::uint128_t>(x, axis, descending, output);
  });
}

}  // namespace nd4j::backend
