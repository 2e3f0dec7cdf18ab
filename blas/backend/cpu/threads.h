#pragma once

#include <cstdint>

#include "core/function_ref.h"

namespace nd4j::cpu {

// A fork and join costs about a microsecond, so a thread needs several of work to pay for itself.
inline constexpr double kLeastNanosecondsPerThread = 3000;

// A share of the cores, held while a job runs. Concurrent callers split the cores instead of each taking all.
class Team {
 public:
  // For a job of about this duration on one thread, which can be split at most `parts` ways.
  Team(double nanoseconds, int64_t parts);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  [[nodiscard]] int size() const { return size_; }
  // Gives each thread one contiguous range of [0, count), and passes on an exception from any.
  void run(int64_t count, FunctionRef<void(int64_t, int64_t)> range) const;

 private:
  int size_ = 1;
  bool counted_ = false;
};

template <class Range>
void parallel_for(int64_t count, double nanoseconds, const Range& range) {
  if (nanoseconds < 2 * kLeastNanosecondsPerThread) {
    range(int64_t{0}, count);
  } else {
    Team(nanoseconds, count).run(count, range);
  }
}

// While this lives, OpenBLAS and oneDNN calls from this thread use this many threads.
class LibraryThreads {
 public:
  explicit LibraryThreads(int count);
  LibraryThreads(const LibraryThreads&) = delete;
  LibraryThreads& operator=(const LibraryThreads&) = delete;
  ~LibraryThreads();

 private:
  int previous_;
};

}  // namespace nd4j::cpu
