#include "core/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace nd4j {
namespace {

using Path = std::filesystem::path;

// The folders of the process's cgroups and their ancestors, since a limit on any of them binds.
std::vector<Path> cgroup_folders() {
  std::vector<Path> folders;
  std::ifstream groups("/proc/self/cgroup");
  std::string id;
  std::string controllers;  // Empty in version 2, whose one hierarchy is mounted at the root.
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group)) {
    folders.push_back(Path("/sys/fs/cgroup") / controllers);
    for (const Path& part : Path(group).relative_path()) folders.push_back(folders.back() / part);
  }
  return folders;
}

// The file's number at position `field`. Infinity if it is missing, or spells "no limit" as "max" or -1.
double read_limit(const Path& file, int field = 0) {
  std::ifstream stream(file);
  double value = 0;
  for (int i = 0; i <= field; ++i) stream >> value;
  return stream && value > 0 ? value : INFINITY;
}

}  // namespace

int available_cpus() {
  cpu_set_t masks[8] = {};  // Room for 8,192 CPUs.
  sched_getaffinity(0, sizeof masks, masks);
  double cpus = CPU_COUNT_S(sizeof masks, masks);
  for (const Path& folder : cgroup_folders()) {
    // fmin ignores the NaN of infinity over infinity.
    cpus = std::fmin(cpus, read_limit(folder / "cpu.max") / read_limit(folder / "cpu.max", 1));
    cpus = std::fmin(cpus, read_limit(folder / "cpu.cfs_quota_us") / read_limit(folder / "cpu.cfs_period_us"));
  }
  // Rounded down: a team that outruns its quota is throttled at every barrier.
  return std::max(static_cast<int>(cpus), 1);
}

size_t available_memory() {
  auto bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const Path& folder : cgroup_folders()) {
    bytes = std::min({bytes, read_limit(folder / "memory.max"), read_limit(folder / "memory.limit_in_bytes")});
  }
  return static_cast<size_t>(bytes);
}

}  // namespace nd4j
