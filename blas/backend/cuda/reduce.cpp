#include <bit>
#include <optional>

#include "backend/cuda/launch.h"
#include "backend/primitives.h"
#include "backend/reduce_loops.h"

namespace nd4j::cuda {
namespace {

// In the order of Reducer.
constexpr std::string_view kReducers[] = {"Sum",    "Product",           "Max", "Min", "ArgMax",
                                          "ArgMin", "SquaredDeviations", "Norm"};
constexpr int64_t kStateWords = 4;
// Enough to fill any current card. It is fixed so that results do not depend on the card.
constexpr int64_t kWantedBlocks = 1024;
constexpr int64_t kPacksPerThread = 8;

int64_t log2_within(int64_t value, int64_t least, int64_t most) {
  return std::bit_width<uint64_t>(std::clamp(value, least, most)) - 1;
}

}  // namespace
}  // namespace nd4j::cuda

void nd4j::backend::reduce(const Program& program, const Dims& shape, const ReduceSpec& spec, const View& output) {
  using namespace cuda;
  const ReduceLoops loops(program, shape, spec, output);
  const Loop& kept = loops.kept;
  const Loop& reduced = loops.reduced;
  const DType type = program.code[program.results[0]].type;
  const int64_t outputs = kept.size();
  const bool along_rows = outputs == 1 || loops.reduced_is_closer();

  KernelSpec kernel(program, "reduce.cuh", "Reduce", needs_wide_index(loops.views, outputs * reduced.size()));
  kernel.output_types = {type};
  choose_accesses(kernel, loops.views, 1, reduced, &kept);
  // A variance has so much code for each element that more copies would take NVRTC over 200 ms.
  const int most_packs = spec.reducer == Reducer::SquaredDeviations ? 2 : 4;
  const int unroll = loops.views.size() > 4 ? 1 : kernel.pack == 1 ? 8 : most_packs;
  kernel.names = {name_of(type), name_of(output.dtype()), kReducers[static_cast<size_t>(spec.reducer)]};
  kernel.numbers = {used_levels(kept), used_levels(reduced), static_cast<int>(along_rows), unroll};

  // Neighbouring threads take neighbouring memory: a row's elements, or else at least 32 outputs if there are that
  // many.
  const int64_t packs = BlockCursor::block_count(reduced, kernel.pack, 1);
  const int64_t side_by_side = along_rows ? 1 : std::min<int64_t>(std::bit_ceil<uint64_t>(outputs), 32);
  const int64_t least_lanes = along_rows ? std::min<int64_t>(packs, 8) : 1;
  const auto log_lanes_for = [&](int64_t steps) { return log2_within(steps, least_lanes, kThreads / side_by_side); };
  const auto blocks_for = [&](int64_t log_lanes) { return divide_up(outputs, kThreads >> log_lanes); };
  const int64_t log_lanes =
      log_lanes_for(std::min(packs / (outputs < 1024 ? 2 : kPacksPerThread), 2 * kWantedBlocks * kThreads / outputs));
  const int64_t blocks = blocks_for(log_lanes);
  const int64_t affordable = (packs >> log_lanes) / kPacksPerThread;
  const int64_t segments =
      affordable < 4 || blocks > kWantedBlocks / 2 ? 1 : std::min(kWantedBlocks / blocks, affordable);

  const View partials = segments > 1 ? View::allocate({segments, outputs, kStateWords}, DType::Int64) : View();
  Parameters parameters(loops.views, program);
  parameters.add(kept, used_levels(kept));
  parameters.add(reduced, used_levels(reduced), kernel.pack);
  parameters.add({outputs, reduced.extent(0), packs, std::bit_cast<int64_t>(spec.divisor), spec.root});
  parameters.add_scratch(partials);
  parameters.add({segments, log_lanes, false});
  launch(kernel, parameters, blocks, segments);
  if (segments == 1) return;

  const int64_t log_mergers = log_lanes_for(segments);
  parameters.words().resize(parameters.words().size() - 2);
  parameters.add({log_mergers, true});
  launch(kernel, parameters, blocks_for(log_mergers));
}
