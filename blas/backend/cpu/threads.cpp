#include "backend/cpu/threads.h"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>

#include "backend/for_each.h"
#include "nd4j/settings.h"

namespace nd4j::cpu {
namespace {

std::atomic<int> running_jobs = 0;

int64_t now() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

// While other threads hold the cores, as a JVM's compiler does for seconds on end, workers start late, and each join
// waits 100 microseconds or more. So keep an account of what teams gain, and stay serial for a while when it runs out.
class TeamAccount {
 public:
  [[nodiscard]] bool allows(double nanoseconds) const {
    return nanoseconds > kAlwaysWorthwhile || now() >= resume_.load(std::memory_order_relaxed);
  }

  // Concurrent callers may overwrite each other's entry, which only delays a pause.
  void enter(int64_t gain, int64_t time) {
    const int64_t balance = std::min(balance_.load(std::memory_order_relaxed) + gain, kMostCredit);
    if (balance < 0) resume_.store(time + kPause, std::memory_order_relaxed);
    balance_.store(balance < 0 ? kMostCredit : balance, std::memory_order_relaxed);
  }

 private:
  // In nanoseconds. A worker that wakes may share its waker's core for a time slice or two, which the credit absorbs.
  static constexpr double kAlwaysWorthwhile = 10e6;
  static constexpr int64_t kMostCredit = 12'000'000;
  static constexpr int64_t kPause = 100'000'000;

  std::atomic<int64_t> balance_ = kMostCredit;
  std::atomic<int64_t> resume_ = 0;
};

TeamAccount account;

// Linux may wake a worker on its waker's CPU and leave both there for tens of milliseconds, with others idle.
void leave_cpu(int cpu, int team_size) {
  cpu_set_t allowed;
  if (cpu < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < team_size) return;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

Team::Team(double nanoseconds, int64_t parts) {
  const double useful = std::min(nanoseconds / kLeastNanosecondsPerThread, static_cast<double>(parts));
  if (useful < 2 || omp_in_parallel() != 0 || !account.allows(nanoseconds)) return;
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
  const int64_t start = now();
  const int callers_cpu = sched_getcpu();
  int64_t worked = 0;
#pragma omp parallel num_threads(size_) reduction(+ : worked)
  {
    if (omp_get_thread_num() != 0 && sched_getcpu() == callers_cpu) leave_cpu(callers_cpu, size_);
    const int64_t joined = now();
    const int64_t threads = omp_get_num_threads();
    const auto boundary = [&](int64_t thread) { return count / threads * thread + std::min(thread, count % threads); };
    try {
      range(boundary(omp_get_thread_num()), boundary(omp_get_thread_num() + 1));
    } catch (...) {
#pragma omp critical(nd4j_failure)
      failure = std::current_exception();
    }
    worked += now() - joined;
  }
  const int64_t end = now();
  account.enter(worked - (end - start), end);
  if (failure) std::rethrow_exception(failure);
}

LibraryThreads::LibraryThreads(int count) : previous_(omp_get_max_threads()) { omp_set_num_threads(count); }
LibraryThreads::~LibraryThreads() { omp_set_num_threads(previous_); }

}  // namespace nd4j::cpu

void nd4j::backend::for_each_range(int64_t count, double nanoseconds_each, FunctionRef<void(int64_t, int64_t)> range) {
  cpu::parallel_for(count, static_cast<double>(count) * nanoseconds_each, range);
}
