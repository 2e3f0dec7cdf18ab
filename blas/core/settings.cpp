#include "nd4j/settings.h"

#include <fmt/format.h>

#include <atomic>
#include <cstdlib>

#include "core/device_memory.h"
#include "core/host_allocator.h"
#include "core/machine.h"
#include "core/require.h"

namespace nd4j {
namespace {

constexpr int kMaxThreads = 1024;

std::atomic<int> chosen_thread_count = 0;

int default_thread_count() {
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long count = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
  return static_cast<int>(std::min<long>(count > 0 ? count : available_cpus(), kMaxThreads));
}

}  // namespace

int thread_count() {
  static const int kDefault = default_thread_count();
  const int chosen = chosen_thread_count.load(std::memory_order_relaxed);
  return chosen > 0 ? chosen : kDefault;
}

void set_thread_count(int count) {
  require(count >= 0 && count <= kMaxThreads, "the thread count must be from 0 to {}, but is {}", kMaxThreads, count);
  chosen_thread_count = count;
}

void trim_caches() {
  host::trim();
  device::trim();
}

void synchronize() { device::synchronize(); }

std::string_view version() { return ND4J_VERSION; }

std::string build_info() {
  const int threads = thread_count();
  return fmt::format("nd4j {} on {}, {}, {} thread{}", version(), device::name(), simd_level(), threads,
                     threads == 1 ? "" : "s");
}

}  // namespace nd4j
