#include "nd4j/io.h"
#include "target.h"

void try_input(std::span<const uint8_t> bytes) {
  constexpr size_t kMostBytes = 1 << 20;
  size_t total = 0;
  for (const auto& [name, array] : nd4j::load_npz(file_with(bytes), kMostBytes)) total += array.copy().bytes();
  if (total > kMostBytes) std::abort();
}
