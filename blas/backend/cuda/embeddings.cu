// A warp runs an example. Each lane keeps to its own columns of every row, so only dot products cross lanes.

#include "backend/embedding_step.h"
#include "core/device_memory.h"

namespace nd4j::backend {
namespace {

constexpr int kWarp = 32;
constexpr int64_t kMostWarps = 1024;

template <class T>
struct WarpRows {
  int64_t lane;
  int64_t width;

  ND4J_BODY void clear(T* x) const {
    for (int64_t i = lane; i < width; i += kWarp) x[i] = 0;
  }

  ND4J_BODY void add(T* x, T scale, const T* y) const {
    for (int64_t i = lane; i < width; i += kWarp) x[i] += scale * y[i];
  }

  // Every lane gets the same sum, and so takes the same branches.
  ND4J_BODY T dot(const T* x, const T* y) const {
    T sum = 0;
    for (int64_t i = lane; i < width; i += kWarp) sum += x[i] * y[i];
#ifdef __CUDA_ARCH__
    for (int distance = kWarp / 2; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
#endif
    return sum;
  }

  ND4J_BODY void learn(T* error, T* row, const T* hidden, T step) const {
    add(error, step, row);
    add(row, step, hidden);
  }
};

template <class T>
__global__ void train_kernel(const __grid_constant__ EmbeddingStep<T> step, const EmbeddingExample* examples,
                             int64_t count, const FlaggedRow* rows, T* scratch) {
  const WarpRows<T> math{threadIdx.x, step.width()};
  T* hidden = scratch + 2 * step.width() * blockIdx.x;
  for (int64_t i = blockIdx.x; i < count; i += gridDim.x)
    step.run(math, examples[i], rows, hidden, hidden + step.width());
}

View uploaded(std::span<const std::byte> bytes) {
  View view = View::allocate({std::ssize(bytes)}, DType::UInt8);
  if (!bytes.empty()) device::upload(view.data(), bytes.data(), bytes.size());
  return view;
}

}  // namespace

void train_embeddings(const EmbeddingModel& model, std::span<const EmbeddingExample> examples,
                      std::span<const FlaggedRow> rows, bool in_order) {
  const int64_t warps = in_order ? 1 : std::min(std::ssize(examples), kMostWarps);
  const View scratch = View::allocate({warps, 2, model.inputs.shape(1)}, model.inputs.dtype());
  const View example_list = uploaded(std::as_bytes(examples));
  const View row_list = uploaded(std::as_bytes(rows));
  const cuda::Turn turn;
  const auto launch = [&]<class T>(T /*zero*/) {
    train_kernel<<<warps, kWarp, 0, turn.stream()>>>(
        EmbeddingStep<T>(model), static_cast<const EmbeddingExample*>(example_list.data()), std::ssize(examples),
        static_cast<const FlaggedRow*>(row_list.data()), static_cast<T*>(scratch.data()));
  };
  model.inputs.dtype() == DType::Float32 ? launch(float{}) : launch(double{});
  cuda::check(cudaGetLastError(), "launch a kernel");
}

}  // namespace nd4j::backend
