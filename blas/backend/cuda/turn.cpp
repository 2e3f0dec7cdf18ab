#include "backend/cuda/turn.h"

#include <atomic>
#include <mutex>
#include <optional>

#include "backend/cuda/capture.h"
#include "nd4j/device.h"

namespace nd4j::cuda {

// One device's streams. Threads take them in rotation, so they are bounded and outlive any thread's pending work.
struct Lanes {
  std::mutex mutex;
  int64_t threads = 0;
  std::array<cudaStream_t, kLanes> streams{};
  cudaEvent_t event = nullptr;
  Hazards hazards;
  // Until a second thread comes, there is nothing to keep track of.
  std::atomic<bool> has_several = false;
  // Once a stream is handed out, it carries work that no turn describes. All threads then use the first lane.
  std::atomic<bool> is_shared = false;

  // With the lock held. A wait takes the event's state at once, so one event serves for all.
  cudaError_t order(cudaStream_t earlier, cudaStream_t later) const {
    const cudaError_t status = cudaEventRecord(event, earlier);
    return status == cudaSuccess ? cudaStreamWaitEvent(later, event) : status;
  }

  void resolve(int lane, std::span<const Touch> touches) {
    hazards.resolve(lane, touches,
                    [&](int other) { check(order(streams[other], streams[lane]), "order two streams"); });
  }
};

namespace {

thread_local std::array<std::optional<int>, kMostDevices> thread_lanes;
thread_local std::array<std::optional<cudaStream_t>, kMostDevices> callers_streams;

// Never destroyed, because other threads may free arrays while the process exits.
Lanes& lanes_of(const Device& device) {
  static std::array<Lanes*, kMostDevices> all;
  static std::array<std::once_flag, kMostDevices> made;
  std::call_once(made[device.id], [&] { all[device.id] = new Lanes; });
  return *all[device.id];
}

}  // namespace

int lane_on(const Device& device) {
  std::optional<int>& own = thread_lanes[device.id];
  if (own) return *own;
  Lanes& lanes = lanes_of(device);
  const std::scoped_lock lock(lanes.mutex);
  const auto lane = static_cast<int>(lanes.threads % kLanes);
  if (lanes.event == nullptr) check(cudaEventCreateWithFlags(&lanes.event, cudaEventDisableTiming), "create an event");
  // Blocking streams, so that a host's own work on the default stream is ordered with ours.
  if (lanes.streams[lane] == nullptr) check(cudaStreamCreate(&lanes.streams[lane]), "create a stream");
  if (++lanes.threads == 2) {
    lanes.has_several = true;
    lanes.hazards.record(0, {&kAnyMemory, 1});
  }
  return own.emplace(lane);
}

bool has_callers_stream(const Device& device) { return callers_streams[device.id].has_value(); }

Turn::Turn(Footprint footprint) : Turn(device(), lane_on(device()), std::move(footprint)) {}

Turn::Turn(const Device& device, int lane, Footprint footprint) : footprint_(std::move(footprint)) {
  if (const Capture* capture = open_capture()) {
    stream_ = capture->stream;
    return;
  }
  if (const std::optional<cudaStream_t>& callers = callers_streams[device.id]) {
    stream_ = *callers;
    return;
  }
  lanes_ = &lanes_of(device);
  lane_ = lanes_->is_shared ? 0 : lane;
  stream_ = lanes_->streams[lane_];
  if (!lanes_->has_several || (lane_ == 0 && lanes_->is_shared)) return;
  const std::scoped_lock lock(lanes_->mutex);
  lanes_->resolve(lane_, footprint_);
}

Turn::~Turn() {
  if (lanes_ == nullptr || !lanes_->has_several) return;
  const std::scoped_lock lock(lanes_->mutex);
  lanes_->hazards.record(lane_, footprint_);
  // Sharing began during this turn. A failure here is the device's, and the next call reports it.
  if (lanes_->is_shared && lane_ != 0) lanes_->order(stream_, lanes_->streams[0]);
}

void Turn::finish() {
  refuse_if_capturing();
  const bool is_tracked = lanes_ != nullptr && lanes_->has_several;
  uint64_t recorded = 0;
  if (is_tracked) {
    const std::scoped_lock lock(lanes_->mutex);
    recorded = lanes_->hazards.recorded(lane_);
  }
  check(cudaStreamSynchronize(stream_), "finish pending work");
  footprint_.clear();
  if (!is_tracked) return;
  const std::scoped_lock lock(lanes_->mutex);
  lanes_->hazards.finish(lane_, recorded);
}

}  // namespace nd4j::cuda

void* nd4j::current_stream() {
  const cuda::Device& device = cuda::device();
  if (const std::optional<cudaStream_t>& callers = cuda::callers_streams[device.id]) return *callers;
  cuda::lane_on(device);
  cuda::Lanes& lanes = cuda::lanes_of(device);
  const std::scoped_lock lock(lanes.mutex);
  if (!lanes.is_shared) lanes.resolve(0, {&cuda::kAnyMemory, 1});
  lanes.is_shared = true;
  return lanes.streams[0];
}

void nd4j::set_stream(void* stream) {
  const cuda::Device& device = cuda::device();
  std::optional<cudaStream_t>& callers = cuda::callers_streams[device.id];
  const cuda::Turn before;
  callers = stream == nullptr ? std::nullopt : std::optional(static_cast<cudaStream_t>(stream));
  const cuda::Turn after;
  cuda::Lanes& lanes = cuda::lanes_of(device);
  const std::scoped_lock lock(lanes.mutex);
  cuda::check(lanes.order(before.stream(), after.stream()), "order the new stream after the old");
}
