// The ordering of streams, against a model of a device that knows which work each piece follows.

#include "backend/cuda/hazards.h"

#include <gtest/gtest.h>

#include <memory>
#include <random>

namespace nd4j::cuda {
namespace {

class OfflineHazards : public testing::Test {
 protected:
  // For each lane, how many pieces of its work are sure to have run.
  using Clock = std::array<size_t, kLanes>;

  static void advance(Clock& clock, const Clock& other) {
    std::ranges::transform(clock, other, clock.begin(), std::ranges::max);
  }

  // Fails if the work could overtake any that it conflicts with. Returns how many lanes it waited for.
  int queue(int lane, Touch touch) {
    int waits = 0;
    hazards_->resolve(lane, {&touch, 1}, [&](int other) {
      advance(clocks_[lane], clocks_[other]);
      ++waits;
    });
    advance(clocks_[lane], host_);
    for (int other = 0; other < kLanes; ++other) {
      for (size_t i = clocks_[lane][other]; i < work_[other].size(); ++i) {
        const Touch& earlier = work_[other][i];
        const bool overlaps = std::max(touch.begin, earlier.begin) < std::min(touch.end, earlier.end);
        EXPECT_FALSE(overlaps && (touch.writes || earlier.writes)) << "lane " << lane << " overtakes lane " << other;
      }
    }
    work_[lane].push_back(touch);
    ++clocks_[lane][lane];
    hazards_->record(lane, {&touch, 1});
    return waits;
  }

  void wait_on_host(int lane) {
    advance(host_, clocks_[lane]);
    hazards_->finish(lane, hazards_->recorded(lane));
  }

 private:
  std::unique_ptr<Hazards> hazards_ = std::make_unique<Hazards>();
  std::array<std::vector<Touch>, kLanes> work_;
  std::array<Clock, kLanes> clocks_{};
  Clock host_{};
};

TEST_F(OfflineHazards, NoWorkOvertakesWhatItConflictsWith) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int step = 0; step < 20000 && !HasFailure(); ++step) {
    const auto lane = static_cast<int>(random() % kLanes);
    const uintptr_t begin = random() % 2000;
    if (random() % 100 == 0) wait_on_host(lane);
    queue(lane, random() % 500 == 0 ? kAnyMemory : Touch{begin, begin + 1 + random() % 8, random() % 3 == 0});
  }
}

TEST_F(OfflineHazards, WorkTooOldToRememberIsStillWaitedFor) {
  queue(0, {0, 8, true});
  for (uint64_t i = 0; i < Hazards::kRemembered; ++i) queue(0, {8, 16, true});
  EXPECT_EQ(queue(1, {0, 8, false}), 1);
}

TEST_F(OfflineHazards, ThreadsThatOnlyShareWeightsWaitOnce) {
  const Touch weights{0, 100, false};
  queue(0, {0, 100, true});
  EXPECT_EQ(queue(1, weights), 1);
  for (int step = 0; step < 100; ++step)
    EXPECT_EQ(queue(0, weights) + queue(0, {100, 200, true}) + queue(1, weights) + queue(1, {200, 300, true}), 0);
}

TEST_F(OfflineHazards, FinishedWorkIsNotWaitedFor) {
  queue(0, kAnyMemory);
  wait_on_host(0);
  EXPECT_EQ(queue(1, kAnyMemory), 0);
}

}  // namespace
}  // namespace nd4j::cuda
