#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "nd4j/view.h"

namespace nd4j::backend {

// The numbers that decide a plan.
struct PlanKey {
  std::vector<int64_t> words;

  void add(const Dims& dims) {
    words.push_back(static_cast<int64_t>(dims.size()));
    words.insert(words.end(), dims.begin(), dims.end());
  }
  void add_layout(const View& view) {
    add(view.shape());
    add(view.strides());
    words.push_back(static_cast<int64_t>(view.dtype()));
  }
};

// Keeps the most recently used plans, for any number of threads.
template <class Plan>
class PlanCache {
 public:
  explicit PlanCache(size_t capacity) : capacity_(capacity) {}

  // `make` returns a shared pointer, which may be null. It runs with no lock held, so two threads may both make a plan.
  template <class Make>
  std::shared_ptr<Plan> find_or_make(const PlanKey& key, const Make& make) {
    std::unique_lock lock(mutex_);
    if (const auto found = positions_.find(key.words); found != positions_.end()) {
      entries_.splice(entries_.begin(), entries_, found->second);
      return found->second->second;
    }
    lock.unlock();
    std::shared_ptr<Plan> plan = make();
    lock.lock();
    if (positions_.contains(key.words)) return plan;
    entries_.emplace_front(key.words, plan);
    positions_.emplace(key.words, entries_.begin());
    if (entries_.size() > capacity_) {
      positions_.erase(entries_.back().first);
      entries_.pop_back();
    }
    return plan;
  }

 private:
  using Entries = std::list<std::pair<std::vector<int64_t>, std::shared_ptr<Plan>>>;

  size_t capacity_;
  std::mutex mutex_;
  Entries entries_;
  std::map<std::vector<int64_t>, typename Entries::iterator> positions_;
};

}  // namespace nd4j::backend
