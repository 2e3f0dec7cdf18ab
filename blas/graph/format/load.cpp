#include <sys/mman.h>
#include <unistd.h>

#include "graph/format/format.h"
#include "io/files.h"

namespace nd4j::graph {

Model load_model(const std::filesystem::path& path) {
  io::Source file = io::open_file(path);
  const size_t size = file.remaining();
  require(size <= INT32_MAX, "a graph has under 2 GiB, but this has {} bytes", size);
  const auto bytes = std::make_unique_for_overwrite<std::byte[]>(size);
  file.read(reinterpret_cast<char*>(bytes.get()), size, "the graph");

  // The pages that have been read go back to the system.
  const auto page = static_cast<size_t>(getpagesize());
  std::byte* kept = bytes.get() + std::min(-reinterpret_cast<uintptr_t>(bytes.get()) % page, size);
  return read_model({bytes.get(), size}, [&](const void* needed) {
    const size_t spent = std::max<ptrdiff_t>(static_cast<const std::byte*>(needed) - kept, 0) / page * page;
    if (spent > 0) madvise(kept, spent, MADV_DONTNEED);
    kept += spent;
  });
}

}  // namespace nd4j::graph
