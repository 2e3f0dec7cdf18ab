#pragma once

#include <algorithm>
#include <array>
#include <chrono>

#include "nd4j/nd4j.h"

template <class Call>
double median_seconds(const Call& call) {
  const auto time = [&](int64_t repeats) {
    const auto start = std::chrono::steady_clock::now();
    for (int64_t i = 0; i < repeats; ++i) call();
    nd4j::synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  int64_t repeats = 1;
  time(repeats);
  while (time(repeats) < 0.003) repeats *= 2;
  std::array<double, 5> samples{};
  for (double& sample : samples) sample = time(repeats) / static_cast<double>(repeats);
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}
