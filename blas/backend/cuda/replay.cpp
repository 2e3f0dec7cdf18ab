// Records work by stream capture.

#include "backend/replay.h"

#include "backend/cuda/capture.h"
#include "backend/cuda/turn.h"
#include "core/device_memory.h"
#include "core/require.h"

namespace nd4j::cuda {
namespace {

// Threads share the lanes, and the default stream waits for them, so neither may capture. A thread keeps this one,
// because its cuBLAS and cuDNN handles go on naming it.
cudaStream_t capture_stream() {
  struct Slot {
    cudaStream_t stream = nullptr;
    ~Slot() {
      if (stream != nullptr) cudaStreamDestroy(stream);
    }
  };
  thread_local Slot slots[kMostDevices];
  Slot& slot = slots[device().id];
  if (slot.stream == nullptr) check(cudaStreamCreateWithFlags(&slot.stream, cudaStreamNonBlocking), "create a stream");
  return slot.stream;
}

class Recording {
 public:
  explicit Recording(FunctionRef<void()> work) : capture_{capture_stream()} {
    const std::shared_lock lock(captures_mutex());
    // The relaxed mode lets the work allocate memory and load kernels, outside the graph.
    check(cudaStreamBeginCapture(capture_.stream, cudaStreamCaptureModeRelaxed), "begin a capture");
    open_capture() = &capture_;
    try {
      work();
    } catch (const std::exception&) {
      capture_.has_failed = true;  // The caller runs the work plainly, which reports any error that is real.
    }
    open_capture() = nullptr;
    cudaGraph_t graph = nullptr;
    if (cudaStreamEndCapture(capture_.stream, &graph) != cudaSuccess || capture_.has_failed ||
        cudaGraphInstantiate(&executable_, graph) != cudaSuccess)
      executable_ = nullptr;
    if (graph != nullptr) cudaGraphDestroy(graph);
    cudaGetLastError();  // Or the next launch would report a failure of these.
  }

  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  ~Recording() {
    if (executable_ != nullptr) cudaGraphExecDestroy(executable_);
    for (const auto& [bytes, block] : capture_.freed) device::release(block);
  }

  [[nodiscard]] bool is_usable() const { return executable_ != nullptr; }

  void replay() const {
    const Turn turn;
    check(cudaGraphLaunch(executable_, turn.stream()), "launch a graph");
  }

 private:
  Capture capture_;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace

Capture*& open_capture() {
  thread_local Capture* capture = nullptr;
  return capture;
}

void refuse_if_capturing() {
  if (open_capture() == nullptr) return;
  open_capture()->has_failed = true;
  fail("work that involves the host cannot be recorded");
}

// Never destroyed, because other threads may run graphs while the process exits.
std::shared_mutex& captures_mutex() {
  static auto* const kInstance = new std::shared_mutex;
  return *kInstance;
}

}  // namespace nd4j::cuda

bool nd4j::backend::can_record() { return true; }

std::function<void()> nd4j::backend::record(FunctionRef<void()> work) {
  auto recording = std::make_shared<const cuda::Recording>(work);
  if (!recording->is_usable()) return nullptr;
  return [recording = std::move(recording)] { recording->replay(); };
}
