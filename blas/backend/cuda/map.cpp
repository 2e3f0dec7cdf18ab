#include <cstdlib>

#include "backend/cuda/launch.h"
#include "backend/primitives.h"

namespace nd4j::cuda {
namespace {

using backend::divide_up;
using backend::Loop;

constexpr int kSharedBytes = 40 << 10;
constexpr int64_t kLeastTiledExtent = 16;

int tile_bytes(int side, const View& view) {
  return (side * (side + 1) * std::max(static_cast<int>(size_of(view.dtype())), 4) + 7) / 8 * 8;
}

// Returns false if no input is transposed.
bool try_tiled(KernelSpec& spec, const Views& views, Loop& loop) {
  const auto is_far = [&](size_t i) { return views[i]->data() != nullptr && std::abs(loop.stride(0, i)) > 1; };
  size_t level = 0;
  for (size_t i = spec.output_types.size(); i < views.size() && level == 0; ++i)
    level = is_far(i) ? loop.fastest_level(i) : 0;
  if (level == 0 || std::min(loop.extent(0), loop.extent(level)) < kLeastTiledExtent) return false;
  loop.pair_with_innermost(level);

  const auto is_transposed = [&](size_t i) {
    return i >= spec.output_types.size() && is_far(i) && loop.fastest_level(i) == 1;
  };
  int wanted = 0;
  for (size_t i = 0; i < views.size(); ++i) wanted += is_transposed(i) ? tile_bytes(64, *views[i]) : 0;
  const int side =
      wanted <= kSharedBytes && std::min(loop.extent(0), loop.extent(1)) > 48 && loop.size() >= 1 << 19 ? 64 : 32;
  int used = 0;
  for (size_t i = 0; i < views.size(); ++i) {
    const bool turns = is_transposed(i) && used + tile_bytes(side, *views[i]) <= kSharedBytes;
    used += turns ? tile_bytes(side, *views[i]) : 0;
    spec.accesses.push_back(turns                         ? Access::Transposed
                            : views[i]->data() == nullptr ? Access::Position
                                                          : Access::Strided);
  }

  spec.kernel = "TiledMap";
  spec.numbers = {static_cast<int>(loop.levels()), side, used};
  Parameters parameters(views, spec.program);
  parameters.add(loop, loop.levels());
  parameters.add({divide_up(loop.extent(0), side), divide_up(loop.extent(1), side)});
  launch(spec, parameters, backend::BlockCursor::block_count(loop, side, side));
  return true;
}

}  // namespace
}  // namespace nd4j::cuda

void nd4j::backend::map(const Program& program, std::span<const View* const> outputs) {
  using namespace cuda;
  Views views(outputs.begin(), outputs.end());
  for (const View& input : program.inputs) views.push_back(&input);
  Loop loop(outputs[0]->shape(), all_axes(outputs[0]->rank()), views, 0);
  KernelSpec spec(program, "map.cuh", "Map", needs_wide_index(views, loop.size()));
  for (const View* output : outputs) spec.output_types.push_back(output->dtype());
  if (try_tiled(spec, views, loop)) return;

  choose_accesses(spec, views, 0, loop, nullptr);
  const int64_t packs = BlockCursor::block_count(loop, spec.pack, 1);
  // Short work wants threads more than it wants loads in flight, and a long program has no registers to spare.
  const int unroll = packs < 1 << 18 || views.size() > 6 ? 1 : spec.pack == 1 ? 4 : 2;
  spec.numbers = {used_levels(loop), unroll};
  Parameters parameters(views, program);
  parameters.add(loop, used_levels(loop), spec.pack);
  parameters.add({loop.extent(0), packs});
  launch(spec, parameters, divide_up(packs, kThreads * unroll));
}
