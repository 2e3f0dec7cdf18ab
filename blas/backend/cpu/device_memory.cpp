#include "core/device_memory.h"

#include <cstring>

#include "core/host_allocator.h"

namespace nd4j::device {

bool is_host() { return true; }
const char* name() { return "CPU"; }

void* allocate(size_t bytes) { return host::allocate(bytes); }
void* allocate_zeroed(size_t bytes) { return host::allocate_zeroed(bytes); }
void release(void* block) noexcept { host::release(block); }
void trim() { host::trim(); }

void upload(void* destination, const void* host, size_t bytes) { std::memmove(destination, host, bytes); }
void download(void* host, const void* source, size_t bytes) { std::memmove(host, source, bytes); }
void synchronize() {}

}  // namespace nd4j::device
