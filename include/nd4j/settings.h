#pragma once

// Process-wide settings. Any thread may change them at any time.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "nd4j/export.h"

namespace nd4j {

// The most threads that ops use, shared among concurrent callers. The default is OMP_NUM_THREADS if that is set, and
// otherwise the number of CPUs that the affinity mask and the cgroup quota allow.
ND4J_EXPORT int thread_count();
// 0 restores the default.
ND4J_EXPORT void set_thread_count(int count);

// The instruction set that kernels use, such as "AVX2". It starts as the best one available.
ND4J_EXPORT std::string_view simd_level();
// Those this build can run on this CPU, best first.
ND4J_EXPORT std::vector<std::string_view> available_simd_levels();
ND4J_EXPORT void set_simd_level(std::string_view level);

struct MemoryUsage {
  size_t in_use;  // Bytes of live host allocations.
  size_t cached;  // Bytes freed and kept for reuse.
};
ND4J_EXPORT MemoryUsage memory_usage();
// An allocation that would take `in_use` past this fails with an Error. The default is no limit, SIZE_MAX.
ND4J_EXPORT void set_memory_limit(size_t bytes);
// Bounds `cached`. The default is an eighth of the memory that the machine or the cgroup has, and at most 2 GiB.
ND4J_EXPORT void set_cache_limit(size_t bytes);
// Returns all cached memory to the system.
ND4J_EXPORT void trim_caches();

// Waits for the calling thread's pending work. Only timing needs this: reading an array waits by itself.
ND4J_EXPORT void synchronize();

ND4J_EXPORT std::string_view version();
// One line: version, backend, SIMD level and threads.
ND4J_EXPORT std::string build_info();

}  // namespace nd4j
