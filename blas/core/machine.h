#pragma once

// What this process may use of the machine, within its affinity mask and cgroups.

#include <cstddef>

namespace nd4j {

int available_cpus();
size_t available_memory();

}  // namespace nd4j
