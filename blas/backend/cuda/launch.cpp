#include "backend/cuda/launch.h"

#include <bit>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "core/require.h"

namespace nd4j::cuda {
namespace {

using backend::Loop;

constexpr int kWidestAccess = 16;

// A spec as bytes, which is far quicker to make than its source.
class Key {
 public:
  Key(const KernelSpec& spec, int architecture) {
    const Program& program = spec.program;
    add(std::array{spec.kernel});
    add(std::array{architecture, spec.pack, static_cast<int>(spec.wide_index),
                   static_cast<int>(program.constants.size())});
    for (const std::string_view name : spec.names) add(name);
    add(spec.numbers);
    add(spec.output_types);
    add(spec.accesses);
    add(program.results);
    add(program.code);
  }

  [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }

 private:
  template <class List>
  void add(const List& list) {
    const auto* start = reinterpret_cast<const char*>(list.data());
    bytes_.push_back(static_cast<char>(list.size()));
    bytes_.append(start, start + list.size() * sizeof list[0]);
  }

  SmallVector<char, 512> bytes_;
};

struct KeyHash : std::hash<std::string_view> {
  using is_transparent = void;
};

cudaKernel_t kernel_for(const KernelSpec& spec) {
  // Loaded kernels stay for the life of the process.
  static auto& kernels = *new std::unordered_map<std::string, cudaKernel_t, KeyHash, std::equal_to<>>;
  static std::shared_mutex mutex;
  const int architecture = device().architecture;
  const Key key(spec, architecture);
  {
    const std::shared_lock lock(mutex);
    if (const auto found = kernels.find(key.bytes()); found != kernels.end()) return found->second;
  }

  const std::string cubin = compile(source_of(spec), architecture);
  const std::scoped_lock lock(mutex);
  if (const auto found = kernels.find(key.bytes()); found != kernels.end()) return found->second;
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0), "load a kernel");
  check(cudaLibraryGetKernel(&kernel, library, "run"), "load a kernel");
  kernels.emplace(key.bytes(), kernel);
  return kernel;
}

bool strides_divide(const Loop& loop, size_t first_level, size_t operand, int pack) {
  for (size_t level = first_level; level < loop.levels(); ++level) {
    if ((loop.stride(level, operand) & (pack - 1)) != 0) return false;
  }
  return true;
}

}  // namespace

Parameters::Parameters(const Views& views, const Program& program) {
  for (const View* view : views) words_.push_back(reinterpret_cast<intptr_t>(view->data()));
  for (size_t i = 0; i < views.size(); ++i)
    footprint_.push_back(touching(*views[i], i < views.size() - program.inputs.size()));
  words_.append(program.constants.begin(), program.constants.end());
  words_.push_back(0);
}

void Parameters::add_scratch(const View& view) {
  words_.push_back(reinterpret_cast<intptr_t>(view.data()));
  footprint_.push_back(touching(view, true));
}

void Parameters::add(const Loop& loop, size_t levels, int pack) {
  for (size_t level = 0; level < levels; ++level) {
    const uint64_t extent = level == 0 ? backend::divide_up(loop.extent(0), pack) : loop.extent(level);
    // Granlund and Montgomery's division by multiplication. The last level is never divided by.
    const uint64_t shift = std::bit_width(extent - 1);
    const uint64_t multiplier =
        level + 1 == levels || shift > 31 ? 0 : (((uint64_t{1} << shift) - extent) << 32) / extent + 1;
    add({static_cast<int64_t>(extent), static_cast<int64_t>(multiplier | shift << 32)});
    for (size_t i = 0; i < loop.operand_count(); ++i) words_.push_back(loop.stride(level, i));
  }
}

bool needs_wide_index(const Views& views, int64_t size) {
  // Half the range, since kernels step a little past the end before they test.
  constexpr int64_t kNarrow = int64_t{1} << 30;
  return size > kNarrow || std::ranges::any_of(views, [](const View* view) {
           return view->highest_offset() - view->lowest_offset() > kNarrow;
         });
}

void choose_accesses(KernelSpec& spec, const Views& views, size_t first, const Loop& inner, const Loop* outer) {
  size_t widest = 1;
  for (size_t i = first; i < views.size(); ++i) {
    if (views[i]->data() != nullptr && inner.stride(0, i) == 1) widest = std::max(widest, size_of(views[i]->dtype()));
  }
  const int pack = static_cast<int>(kWidestAccess / widest);
  // One operand that cannot move in packs would spread each warp's accesses over several times the cache lines.
  bool packs = inner.extent(0) >= pack;
  for (size_t i = first; i < views.size() && packs; ++i) {
    if (views[i]->data() == nullptr || inner.stride(0, i) == 0) continue;
    packs = inner.stride(0, i) == 1 &&
            reinterpret_cast<uintptr_t>(views[i]->data()) % (pack * size_of(views[i]->dtype())) == 0 &&
            strides_divide(inner, 1, i, pack) && (outer == nullptr || strides_divide(*outer, 0, i, pack));
  }
  spec.pack = packs ? pack : 1;
  for (size_t i = 0; i < views.size(); ++i) {
    if (i >= first && views[i]->data() == nullptr) {
      spec.accesses.push_back(Access::Position);
    } else {
      spec.accesses.push_back(!packs || i < first       ? Access::Strided
                              : inner.stride(0, i) == 0 ? Access::Uniform
                                                        : Access::Packed);
    }
  }
}

void launch(const KernelSpec& spec, Parameters& parameters, int64_t blocks, int64_t segments) {
  require(blocks <= INT32_MAX, "the array is too large for one CUDA launch");
  void* argument = parameters.words().data();
  cudaKernel_t kernel = kernel_for(spec);
  const Turn turn(parameters.footprint());
  check(cudaLaunchKernel(kernel, dim3(blocks, segments), dim3(kThreads), &argument, 0, turn.stream()),
        "launch a kernel");
}

}  // namespace nd4j::cuda
