#pragma once

// Compiled kernels, in $ND4J_KERNEL_CACHE or else ~/.cache/nd4j/kernels. Any number of processes may share the folder.
// A missing, damaged or read-only cache only costs time.

#include <optional>
#include <string>

namespace nd4j::cuda::disk_cache {

std::optional<std::string> find(const std::string& key);
void store(const std::string& key, const std::string& value);

}  // namespace nd4j::cuda::disk_cache
