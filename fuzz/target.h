#pragma once

// What the targets share. An nd4j::Error is a fine outcome, and any other exception is a finding.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <span>

#include "nd4j/nd4j.h"

// Each target defines this.
void try_input(std::span<const uint8_t> bytes);

// The bytes as a regular file that lives in memory.
inline std::filesystem::path file_with(std::span<const uint8_t> bytes) {
  static const int kFile = memfd_create("input", 0);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) std::abort();
  return "/proc/self/fd/" + std::to_string(kFile);
}

// Clang links libFuzzer's C++ runtime ahead of the sanitizer's, which still comes before the C library's malloc.
extern "C" const char* __asan_default_options() { return "verify_asan_link_order=0"; }

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  nd4j::set_thread_count(1);
  // A few bytes may ask for any amount of honest work.
  nd4j::set_memory_limit(4 << 20);
  try {
    try_input({data, size});
  } catch (const nd4j::Error&) {
  }
  if (nd4j::memory_usage().in_use != 0) std::abort();
  return 0;
}
