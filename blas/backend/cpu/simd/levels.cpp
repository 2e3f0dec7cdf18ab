#include <hwy/targets.h>

#include <atomic>
#include <string>
#include <vector>

#include "backend/cpu/kernels.h"
#include "core/require.h"
#include "nd4j/settings.h"

namespace nd4j {
namespace {

struct Level {
  std::string_view name;
  cpu::Kernels kernels;
};

// Best first. Never destroyed, because other threads may run ops while the process exits.
const std::vector<Level>& levels() {
  static const auto* const kLevels = [] {
    auto* found = new std::vector<Level>;
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      const char* name = target == HWY_AVX3               ? "AVX-512"
                         : target == HWY_NEON_WITHOUT_AES ? "NEON"
                                                          : hwy::TargetName(target);
      // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): an entry with no kernel is never read
      cpu::Kernels& kernels = found->emplace_back(Level{.name = name}).kernels;
      for (const auto add :
           {cpu::add_arithmetic_kernels, cpu::add_real_kernels, cpu::add_chain_kernels, cpu::add_conversion_kernels,
            cpu::add_copy_kernels, cpu::add_reduce_kernels, cpu::add_row_norm_kernels, cpu::add_gemm_kernels}) {
        add(kernels, target);
      }
    }
    return found;
  }();
  return *kLevels;
}

std::atomic<const Level*>& current_level() {
  static std::atomic<const Level*> level = levels().data();
  return level;
}

}  // namespace

const cpu::Kernels& cpu::kernels() { return current_level().load(std::memory_order_relaxed)->kernels; }

std::string_view simd_level() { return current_level().load()->name; }

std::vector<std::string_view> available_simd_levels() {
  std::vector<std::string_view> names;
  for (const Level& level : levels()) names.push_back(level.name);
  return names;
}

void set_simd_level(std::string_view name) {
  std::string choices;
  for (const Level& level : levels()) {
    if (level.name == name) {
      current_level() = &level;
      return;
    }
    choices += (choices.empty() ? "" : ", ") + std::string(level.name);
  }
  fail("SIMD level '{}' is not available here; the choices are {}", name, choices);
}

}  // namespace nd4j
