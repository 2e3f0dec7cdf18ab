#include <bit>
#include <limits>

#include "abi/guard.h"
#include "nd4j/random.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

Random& generator(void* pointer) { return handle<Random>(pointer, "generator"); }

float float_at(const Random& random, uint64_t index) {
  return static_cast<float>(random.bits_at(index) >> 9) * 0x1p-23F;
}

template <class Signed, class Unsigned>
Signed non_negative(Unsigned bits) {
  constexpr Unsigned kLargest = std::numeric_limits<Signed>::max();
  return static_cast<Signed>(bits <= kLargest ? bits : bits % kLargest);
}

int int_at(const Random& random, uint64_t index) { return non_negative<int>(random.bits_at(index)); }

int64_t long_at(const Random& random, uint64_t index) {
  return non_negative<int64_t>(uint64_t{random.bits_at(index)} << 32 | random.bits_at(std::rotl(index, 32)));
}

template <class Value>
Value next(void* pointer, Value (*value_at)(const Random&, uint64_t)) noexcept {
  return guarded([&] {
    const Value value = value_at(generator(pointer), 1);
    generator(pointer).advance(0xDEADBEEF);
    return value;
  });
}

}  // namespace

OpaqueRandomGenerator* createRandomGenerator(int64_t rootSeed, int64_t nodeSeed) noexcept {
  return guarded([&] { return reinterpret_cast<OpaqueRandomGenerator*>(new Random(rootSeed, nodeSeed)); });
}

void deleteRandomGenerator(OpaqueRandomGenerator* h) noexcept { delete reinterpret_cast<Random*>(h); }

int64_t getRandomGeneratorRootState(OpaqueRandomGenerator* h) noexcept {
  return guarded([&] { return generator(h).root(); });
}

int64_t getRandomGeneratorNodeState(OpaqueRandomGenerator* h) noexcept {
  return guarded([&] { return generator(h).node(); });
}

void setRandomGeneratorStates(OpaqueRandomGenerator* h, int64_t rootSeed, int64_t nodeSeed) noexcept {
  guarded([&] { generator(h) = Random(rootSeed, nodeSeed); });
}

float getRandomGeneratorRelativeFloat(OpaqueRandomGenerator* h, int64_t index) noexcept {
  return guarded([&] { return float_at(generator(h), index); });
}

float getRandomGeneratorNextFloat(OpaqueRandomGenerator* h) noexcept { return next(h, float_at); }

double getRandomGeneratorRelativeDouble(OpaqueRandomGenerator* h, int64_t index) noexcept {
  return guarded([&] { return float_at(generator(h), index); });
}

double getRandomGeneratorNextDouble(OpaqueRandomGenerator* h) noexcept { return next(h, float_at); }

int getRandomGeneratorRelativeInt(OpaqueRandomGenerator* h, int64_t index) noexcept {
  return guarded([&] { return int_at(generator(h), index); });
}

int getRandomGeneratorNextInt(OpaqueRandomGenerator* h) noexcept { return next(h, int_at); }

int64_t getRandomGeneratorRelativeLong(OpaqueRandomGenerator* h, int64_t index) noexcept {
  return guarded([&] { return long_at(generator(h), index); });
}

int64_t getRandomGeneratorNextLong(OpaqueRandomGenerator* h) noexcept { return next(h, long_at); }

// The older interface, over the same generator.

void* initRandom(void** /*extra*/, long seed, long /*bufferSize*/, void* /*ptrToBuffer*/) noexcept {
  return guarded([&] { return new Random(seed); });
}

void reSeedBuffer(void** /*extra*/, long seed, void* ptrRandom) noexcept {
  guarded([&] { generator(ptrRandom) = Random(seed); });
}

void refreshBuffer(void** extra, long seed, void* ptrRandom) noexcept { reSeedBuffer(extra, seed, ptrRandom); }

void destroyRandom(void* ptrRandom) noexcept { delete static_cast<Random*>(ptrRandom); }
