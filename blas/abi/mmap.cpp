// Memory-mapped files, for ND4J's workspaces.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "abi/guard.h"

namespace nd4j::abi {
namespace {

// Java reads this as two int64 values.
struct Mapping {
  int64_t address = 0;
  int64_t descriptor = -1;

  Mapping() = default;
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (descriptor >= 0) close(static_cast<int>(descriptor));
  }
};

void require_success(bool succeeded, std::string_view action, std::string_view object) {
  if (!succeeded) fail("cannot {} {}: {}", action, object, std::generic_category().message(errno));
}

int64_t* map_file(const char* path, int64_t length) {
  require(path != nullptr, "the file name is null");
  auto mapping = std::make_unique<Mapping>();
  const int descriptor = open(path, O_RDWR | O_CLOEXEC);
  require_success(descriptor >= 0, "open", path);
  mapping->descriptor = descriptor;

  struct stat status{};
  require_success(fstat(descriptor, &status) == 0, "measure", path);
  // Touching a page past the end of a file would kill the process.
  require(length > 0 && (!S_ISREG(status.st_mode) || length <= status.st_size),
          "cannot map {} bytes of {}, which has {}", length, path, status.st_size);
  void* address = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  require_success(address != MAP_FAILED, "map", path);
  mapping->address = reinterpret_cast<intptr_t>(address);
  return &mapping.release()->address;
}

void unmap_file(int64_t* pair, int64_t length) {
  const Mapping& mapping = handle<Mapping>(pair, "the mapping");
  void* address = reinterpret_cast<void*>(mapping.address);  // NOLINT(performance-no-int-to-ptr): the ABI's form
  require_success(munmap(address, byte_count(length)) == 0, "unmap", "the file");
  delete &mapping;
}

}  // namespace
}  // namespace nd4j::abi

int64_t* mmapFile(void** /*extra*/, const char* fileName, int64_t length) noexcept {
  return nd4j::abi::guarded(
      [&] { return nd4j::named("mmapFile", [&] { return nd4j::abi::map_file(fileName, length); }); });
}

void munmapFile(void** /*extra*/, int64_t* ptrMap, int64_t length) noexcept {
  nd4j::abi::guarded([&] { nd4j::named("munmapFile", [&] { nd4j::abi::unmap_file(ptrMap, length); }); });
}
