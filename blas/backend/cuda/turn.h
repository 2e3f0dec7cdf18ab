#pragma once

// The only way to a stream. Each thread has its own, and work on it waits for whatever other threads have queued on the
// same memory, so arrays pass between threads with no care.

#include "backend/cuda/hazards.h"
#include "backend/cuda/runtime.h"
#include "nd4j/view.h"

namespace nd4j::cuda {

using Footprint = SmallVector<Touch, 8>;

inline Touch touching(const void* address, size_t bytes, bool writes) {
  return {reinterpret_cast<uintptr_t>(address), reinterpret_cast<uintptr_t>(address) + bytes, writes};
}

// A view with no address, such as that of a program's positions, touches nothing.
inline Touch touching(const View& view, bool writes) {
  if (view.data() == nullptr) return {};
  const auto width = static_cast<int64_t>(size_of(view.dtype()));
  return touching(static_cast<char*>(view.data()) + view.lowest_offset() * width,
                  (view.highest_offset() - view.lowest_offset() + 1) * width, writes);
}

// Queue work on stream() only while the turn lives.
class Turn {
 public:
  // With no footprint, the work comes after all that is queued on the device, and before all that follows.
  explicit Turn(Footprint footprint = {kAnyMemory});
  // On a given lane, which spares a thread that only frees memory from having one.
  Turn(const Device& device, int lane, Footprint footprint);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  // For memory that the work itself brings into being.
  void add(const Touch& touch) { footprint_.push_back(touch); }
  // Waits for the stream. Queue nothing more afterwards.
  void finish();

 private:
  struct Lanes* lanes_ = nullptr;  // Null on a stream of the caller's, or a capture's.
  int lane_ = 0;
  cudaStream_t stream_ = nullptr;
  Footprint footprint_;
};

// The calling thread's.
int lane_on(const Device& device);
bool has_callers_stream(const Device& device);

}  // namespace nd4j::cuda
