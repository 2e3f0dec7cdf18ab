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

// VQSort has no 8-bit form.
template <class Bits>
using Key = std::conditional_t<sizeof(Bits) == 1, uint16_t, Bits>;

template <class Bits>
void sort_rows(const View& x, int axis, bool descending, const View& output) {
  const KeyCoding<Bits> shared_coding(x.dtype(), descending);
  const int64_t length = x.shape()[axis];
  const bool in_output = sizeof(Bits) > 1 && output.strides()[axis] == 1;
  for_each_row(x, axis, output, in_output ? 0 : length * sizeof(Key<Bits>),
               [&](int64_t from, int64_t to, void* scratch) {
                 // Local copies cannot alias the keys, which lets the loops vectorise.
                 const KeyCoding<Bits> coding = shared_coding;
                 const int64_t count = length;
                 const int64_t source_step = x.strides()[axis];
                 const int64_t target_step = output.strides()[axis];
                 const Bits* source = static_cast<const Bits*>(x.data()) + from;
                 Bits* target = static_cast<Bits*>(output.data()) + to;
                 auto* keys = static_cast<Key<Bits>*>(in_output ? target : scratch);
                 for (int64_t i = 0; i < count; ++i) keys[i] = coding.encode(source[i * source_step]);
                 hwy::VQSort(keys, count, hwy::SortAscending());
                 for (int64_t i = 0; i < count; ++i) target[i * target_step] = coding.decode(keys[i]);
               });
}

// An entry is a key with its position below it, which makes a sort stable.
void set_entry(uint64_t& entry, uint64_t key, uint64_t position) { entry = key << 32 | position; }
void set_entry(hwy::uint128_t& entry, uint64_t key, uint64_t position) { entry = {.lo = position, .hi = key}; }
uint64_t key_of(uint64_t entry) { return entry >> 32; }
uint64_t key_of(const hwy::uint128_t& entry) { return entry.hi; }
int64_t position_of(uint64_t entry) { return static_cast<uint32_t>(entry); }
int64_t position_of(const hwy::uint128_t& entry) { return static_cast<int64_t>(entry.lo); }

// Calls `body` with zeros of the bits' type and of the smallest entry that serves rows of this length.
template <class Body>
void visit_entry(DType dtype, int64_t length, const Body& body) {
  cpu::visit_width(dtype, [&]<class Bits>(Bits bits) {
    if constexpr (sizeof(Bits) <= 4) {
      if (length <= UINT32_MAX) return body(bits, uint64_t{});
    }
    body(bits, hwy::uint128_t{});
  });
}

template <class Bits, class Entry>
void argsort_rows(const View& x, int axis, bool descending, const View& output) {
  const KeyCoding<Bits> coding(x.dtype(), descending);
  const int64_t length = x.shape()[axis];
  const int64_t source_step = x.strides()[axis];
  const int64_t target_step = output.strides()[axis];
  for_each_row(x, axis, output, length * sizeof(Entry), [&](int64_t from, int64_t to, void* scratch) {
    const Bits* source = static_cast<const Bits*>(x.data()) + from;
    int64_t* target = static_cast<int64_t*>(output.data()) + to;
    auto* entries = static_cast<Entry*>(scratch);
    for (int64_t i = 0; i < length; ++i) set_entry(entries[i], coding.rank(source[i * source_step]), i);
    hwy::VQSort(entries, length, hwy::SortAscending());
    for (int64_t i = 0; i < length; ++i) target[i * target_step] = position_of(entries[i]);
  });
}

// Collects the elements that beat the k-th best so far. When they fill `entries`, only the best k are kept, and the
// bar rises; soon most blocks have nothing that passes it.
template <class Bits, class Entry>
void collect_top(const KeyCoding<Bits> coding, std::span<const Bits> row, std::span<Entry> entries,
                 std::span<int64_t> top) {
  constexpr size_t kBlock = 16;
  const size_t k = top.size();
  size_t count = std::min(row.size(), entries.size() - kBlock);
  for (size_t i = 0; i < count; ++i) set_entry(entries[i], coding.rank(row[i]), i);
  Bits bar = 0;
  for (size_t start = count; start < row.size(); start += kBlock) {
    if (count + kBlock >= entries.size()) {
      hwy::VQSelect(entries.data(), count, k - 1, hwy::SortAscending());
      bar = static_cast<Bits>(key_of(entries[k - 1]));
      count = k;
    }
    if (start + kBlock <= row.size()) {
      Bits passing = 0;
      for (size_t i = 0; i < kBlock; ++i) passing |= coding.encode(row[start + i]) < bar ? 1 : 0;
      if (passing == 0) continue;
    }
    for (size_t i = start; i < std::min(start + kBlock, row.size()); ++i) {
      const Bits key = coding.rank(row[i]);
      set_entry(entries[count], key, i);
      count += key < bar ? 1 : 0;
    }
  }
  hwy::VQSort(entries.data(), count, hwy::SortAscending());
  for (size_t i = 0; i < k; ++i) top[i] = position_of(entries[i]);
}

}  // namespace

void sort(const View& x, int axis, bool descending, const View& output) {
  cpu::visit_width(x.dtype(), [&]<class Bits>(Bits) { sort_rows<Bits>(x, axis, descending, output); });
}

void argsort(const View& x, int axis, bool descending, const View& output) {
  visit_entry(x.dtype(), x.shape()[axis],
              [&]<class Bits, class Entry>(Bits, Entry) { argsort_rows<Bits, Entry>(x, axis, descending, output); });
}

void top_positions(const View& x, const View& output) {
  const size_t length = x.shape(1);
  const size_t k = output.shape(1);
  const size_t capacity = 2 * k + 64;
  visit_entry(x.dtype(), x.shape(1), [&]<class Bits, class Entry>(Bits, Entry) {
    const KeyCoding<Bits> coding(x.dtype(), true);
    for_each_row(x, 1, output.sliced(1, {0, 1}), capacity * sizeof(Entry),
                 [&](int64_t from, int64_t to, void* scratch) {
                   collect_top<Bits, Entry>(coding, {static_cast<const Bits*>(x.data()) + from, length},
                                            {static_cast<Entry*>(scratch), capacity},
                                            {static_cast<int64_t*>(output.data()) + to, k});
                 });
  });
}

void nth_elements(const View& x, int64_t n, bool descending, const View& output) {
  cpu::visit_width(x.dtype(), [&]<class Bits>(Bits) {
    const KeyCoding<Bits> shared_coding(x.dtype(), descending);
    for_each_row(x, 1, output.expanded(1), x.shape(1) * sizeof(Key<Bits>),
                 [&](int64_t from, int64_t to, void* scratch) {
                   const KeyCoding<Bits> coding = shared_coding;
                   const int64_t length = x.shape(1);
                   const Bits* source = static_cast<const Bits*>(x.data()) + from;
                   auto* keys = static_cast<Key<Bits>*>(scratch);
                   for (int64_t i = 0; i < length; ++i) keys[i] = coding.encode(source[i]);
                   hwy::VQSelect(keys, length, n, hwy::SortAscending());
                   static_cast<Bits*>(output.data())[to] = coding.decode(keys[n]);
                 });
  });
}

}  // namespace nd4j::backend
