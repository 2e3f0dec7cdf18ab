// How kernels find and move their operands. A generated class P describes one launch's structure:
//   kOutputs, kOperands, kConstants, kPack   counts; a thread moves kPack neighbouring elements at a time
//   Index                                    int32, or int64 where offsets need it
//   width(i), access(i)                      of operand i: bytes in an element, and an Access
//   run(values, constants)                   the program, from the inputs' words to the outputs'
// Every loop over operands unrolls, so the tests on width and access cost nothing.

#include "backend/cuda/kernels/vocabulary.cuh"

// Along the innermost level.
enum Access : char {
  kPacked = 'p',   // Dense, and aligned for one wide access.
  kUniform = 'u',  // One element.
  kStrided = 's',
  kPosition = 'i',    // No memory: the value is the offset.
  kTransposed = 't',  // Dense along level 1, and read through shared memory.
};

inline constexpr int kThreads = 256;

template <class P>
struct Operands {
  char* data[P::kOperands];
  uint64 constants[P::kConstants + 1];
};

// A Loop. Level 0 may count packs.
template <class P, int kLevels>
struct Nest {
  using Index = typename P::Index;

  struct Level {
    int64 extent;
    uint32 multiplier;  // With `shift`, divides a 31-bit number by the extent.
    uint32 shift;
    int64 strides[P::kOperands];

    Index quotient(Index index) const {
      if constexpr (sizeof(Index) == 4) {
        return (__umulhi(index, multiplier) + index) >> shift;
      } else {
        return index / extent;
      }
    }
  } levels[kLevels];

  Index stride(int level, int operand) const { return static_cast<Index>(levels[level].strides[operand]); }

  // Adds the offsets of step `index` through the levels from kFirst on, and returns its place in the first.
  template <int kFirst = 0>
  Index locate(Index index, Index (&offsets)[P::kOperands], int pack = 1) const {
    Index first = 0;
#pragma unroll
    for (int level = kFirst; level < kLevels; ++level) {
      const Index rest = level == kLevels - 1 ? 0 : levels[level].quotient(index);
      const Index place = (index - rest * static_cast<Index>(levels[level].extent)) * (level == kFirst ? pack : 1);
      if (level == kFirst) first = place;
#pragma unroll
      for (int i = 0; i < P::kOperands; ++i) offsets[i] += place * stride(level, i);
      index = rest;
    }
    return first;
  }
};

inline uint64 load(const char* address, int width) {
  if (width == 1) return *reinterpret_cast<const uint8*>(address);
  if (width == 2) return *reinterpret_cast<const uint16*>(address);
  if (width == 4) return *reinterpret_cast<const uint32*>(address);
  return *reinterpret_cast<const uint64*>(address);
}

inline void store(char* address, int width, uint64 bits) {
  if (width == 1) *reinterpret_cast<uint8*>(address) = bits;
  if (width == 2) *reinterpret_cast<uint16*>(address) = bits;
  if (width == 4) *reinterpret_cast<uint32*>(address) = bits;
  if (width == 8) *reinterpret_cast<uint64*>(address) = bits;
}

// kPack neighbouring elements of every operand, of which the first `count` exist.
template <class P>
struct Pack {
  using Index = typename P::Index;

  uint64 values[P::kPack][P::kOperands];
  Index offsets[P::kOperands];
  int count;

  static char* address(const Operands<P>& operands, int i, Index offset) {
    return operands.data[i] + static_cast<int64>(offset) * P::width(i);
  }

  // `steps` are the operands' strides from one element to the next.
  void read(const Operands<P>& operands, const int64* steps) {
#pragma unroll
    for (int i = P::kOutputs; i < P::kOperands; ++i) {
      const int width = P::width(i);
      if (P::access(i) == kTransposed) continue;
      if (P::access(i) == kPacked && count == P::kPack) {
        const char* from = address(operands, i, offsets[i]);
        const ulonglong2 words = width * P::kPack == 16 ? *reinterpret_cast<const ulonglong2*>(from)
                                                        : ulonglong2{load(from, width * P::kPack), 0};
#pragma unroll
        for (int j = 0; j < P::kPack; ++j) values[j][i] = (j * width < 8 ? words.x : words.y) >> (8 * (j * width % 8));
        continue;
      }
#pragma unroll
      for (int j = 0; j < P::kPack; ++j) {
        const Index offset = offsets[i] + j * static_cast<Index>(steps[i]);
        if (P::access(i) == kPosition) {
          values[j][i] = offset;
        } else if (P::access(i) == kUniform && j > 0) {
          values[j][i] = values[0][i];
        } else {
          values[j][i] = j < count ? load(address(operands, i, offset), width) : 0;
        }
      }
    }
  }

  void compute(const Operands<P>& operands) {
#pragma unroll
    for (int j = 0; j < P::kPack; ++j) P::run(values[j], operands.constants);
  }

  void write(const Operands<P>& operands, const int64* steps) const {
#pragma unroll
    for (int i = 0; i < P::kOutputs; ++i) {
      const int width = P::width(i);
      if (P::access(i) == kPacked && count == P::kPack) {
        ulonglong2 words{0, 0};
#pragma unroll
        for (int j = 0; j < P::kPack; ++j) (j * width < 8 ? words.x : words.y) |= values[j][i] << (8 * (j * width % 8));
        char* to = address(operands, i, offsets[i]);
        if (width * P::kPack == 16) {
          *reinterpret_cast<ulonglong2*>(to) = words;
        } else {
          store(to, width * P::kPack, words.x);
        }
        continue;
      }
#pragma unroll
      for (int j = 0; j < P::kPack; ++j) {
        if (j < count) store(address(operands, i, offsets[i] + j * static_cast<Index>(steps[i])), width, values[j][i]);
      }
    }
  }

  // Reads pack `index` of a nest whose rows have `length` elements. `base` may be null.
  template <int kLevels>
  void fetch(const Operands<P>& operands, const Nest<P, kLevels>& nest, Index length, Index index, const Index* base) {
#pragma unroll
    for (int i = 0; i < P::kOperands; ++i) offsets[i] = base == nullptr ? 0 : base[i];
    const Index left = length - nest.locate(index, offsets, P::kPack);
    count = P::kPack == 1 || left >= P::kPack ? P::kPack : left;
    read(operands, nest.levels[0].strides);
  }
};
