#include "backend/cuda/disk_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <vector>

namespace nd4j::cuda::disk_cache {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kMostBytes = uintmax_t{256} << 20;
constexpr int kStoresBetweenSweeps = 256;
constexpr std::string_view kExtension = ".nd4j-kernel";

// Empty if there is nowhere to put one.
fs::path folder() {
  if (const char* chosen = std::getenv("ND4J_KERNEL_CACHE")) return chosen;
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches != '\0')
    return fs::path(caches) / "nd4j/kernels";
  const char* home = std::getenv("HOME");
  return home == nullptr ? fs::path() : fs::path(home) / ".cache/nd4j/kernels";
}

std::string digest(std::string_view bytes) { return fmt::format("{:016x}", std::hash<std::string_view>()(bytes)); }
fs::path path_of(const std::string& key) { return folder() / (digest(key) + std::string(kExtension)); }

// An entry is its whole key, the value's digest, and the value.
std::string entry_of(const std::string& key, std::string_view value) {
  return key + digest(value) + std::string(value);
}

// Removes the entries that were used longest ago.
void sweep() {
  struct Entry {
    fs::file_time_type used;
    uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder(), error); file != fs::directory_iterator(); file.increment(error)) {
    Entry entry{file->last_write_time(error), file->file_size(error), file->path()};
    if (!error && entry.path.extension() == kExtension) entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uintmax_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > kMostBytes) fs::remove(entry.path, error);
  }
}

}  // namespace

std::optional<std::string> find(const std::string& key) {
  if (folder().empty()) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream(path_of(key), std::ios::binary).rdbuf();
  const std::string_view entry = contents.view();
  const std::string_view value = entry.substr(std::min(entry.size(), entry_of(key, "").size()));
  if (entry != entry_of(key, value)) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), ignored);
  return std::string(value);
}

void store(const std::string& key, const std::string& value) {
  if (folder().empty()) return;
  std::error_code ignored;
  fs::create_directories(folder(), ignored);
  // Renaming is atomic, so no reader sees half an entry.
  const fs::path draft = path_of(key + std::to_string(std::random_device()()));
  std::ofstream(draft, std::ios::binary) << entry_of(key, value);
  fs::rename(draft, path_of(key), ignored);
  static std::atomic<int> stores = 0;
  if (stores++ % kStoresBetweenSweeps == 0) sweep();
}

}  // namespace nd4j::cuda::disk_cache
