#include "backend/cpu/threads.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "backend/for_each.h"
#include "nd4j/settings.h"

namespace nd4j::cpu {
namespace {

std::atomic<int> running_jobs = 0;

}  // namespace

Team::Team(double nanoseconds, int64_t parts) {
  const double useful = std::min(nanoseconds / kLeastNanosecondsPerThread, static_cast<double>(parts));
  if (useful < 2 || omp_in_parallel() != 0) return;
  counted_ = true;
  const int share = std::max(thread_count() / ++running_jobs, 1);
  size_ = static_cast<int>(std::min<double>(share, useful));
}

Team::~Team() {
  if (counted_) --running_jobs;
}

void Team::run(int64_t count, FunctionRef<void(int64_t, int64_t)> range) const {
  if (size_ == 1) {
    range(0, count);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel num_threads(size_)
  {
    const int64_t threads = omp_get_num_threads();
    const auto boundary = [&](int64_t thread) { return count / threads * thread + std::min(thread, count % threads); };
    try {
      range(boundary(omp_get_thread_num()), boundary(omp_get_thread_num() + 1));
    } catch (...) {
#pragma omp critical(nd4j_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

LibraryThreads::LibraryThreads(int count) : previous_(omp_get_max_threads()) { omp_set_num_threads(count); }
LibraryThreads::~LibraryThreads() { omp_set_num_threads(previous_); }

}  // namespace nd4j::cpu

void nd4j::backend::for_each_range(int64_t count, double nanoseconds_each, FunctionRef<void(int64_t, int64_t)> range) {
  cpu::parallel_for(count, static_cast<double>(count) * nanoseconds_each, range);
}
