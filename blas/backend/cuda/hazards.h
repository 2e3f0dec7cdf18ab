#pragma once

// Which streams must wait for which, judged by the addresses that their queued work touches. Addresses, unlike buffers,
// are known for borrowed memory too. Nothing here needs a device, and the caller does the locking.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace nd4j::cuda {

// The bytes from `begin` up to `end`.
struct Touch {
  uintptr_t begin;
  uintptr_t end;
  bool writes;

  [[nodiscard]] bool conflicts_with(const Touch& other) const {
    return begin < other.end && other.begin < end && (writes || other.writes);
  }
};

inline constexpr Touch kAnyMemory{0, UINTPTR_MAX, true};

// A lane is one of a device's streams.
inline constexpr int kLanes = 16;

class Hazards {
 public:
  // Beyond this many touches, a lane's work is taken to conflict with everything.
  static constexpr uint64_t kRemembered = 512;

  // Before queueing work. Calls `wait_for(other)` for each lane whose work so far must come first.
  template <class WaitFor>
  void resolve(int lane, std::span<const Touch> touches, const WaitFor& wait_for) {
    for (int other = 0; other < kLanes; ++other) {
      const History& history = histories_[other];
      uint64_t& followed = followed_[lane][other];
      if (other == lane || !history.conflicts_since(std::max(followed, history.finished), touches)) continue;
      wait_for(other);
      followed = history.count;
    }
  }

  // After queueing it, and not before: a wait covers only what is queued by then.
  void record(int lane, std::span<const Touch> touches) {
    History& history = histories_[lane];
    for (const Touch& touch : touches) history.latest[history.count++ % kRemembered] = touch;
  }

  // Once the host has waited for a lane, the touches recorded before it began to wait are past.
  [[nodiscard]] uint64_t recorded(int lane) const { return histories_[lane].count; }
  void finish(int lane, uint64_t count) { histories_[lane].finished = std::max(histories_[lane].finished, count); }

 private:
  struct History {
    uint64_t count = 0;
    uint64_t finished = 0;
    std::array<Touch, kRemembered> latest;

    [[nodiscard]] bool conflicts_since(uint64_t first, std::span<const Touch> touches) const {
      if (count - first > kRemembered) return true;
      for (uint64_t i = first; i < count; ++i) {
        const Touch& earlier = latest[i % kRemembered];
        if (std::ranges::any_of(touches, [&](const Touch& touch) { return touch.conflicts_with(earlier); }))
          return true;
      }
      return false;
    }
  };

  std::array<History, kLanes> histories_;
  uint64_t followed_[kLanes][kLanes] = {};
};

}  // namespace nd4j::cuda
