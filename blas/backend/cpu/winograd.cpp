#include "backend/cpu/winograd.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/cpu/winograd_kernels.h"
#include "backend/matrices.h"

namespace nd4j::cpu {
namespace {

using backend::ConvolutionOperands;
using backend::ConvolutionPass;
using backend::divide_up;
using backend::WindowGeometry;

constexpr int64_t kTaps = 9;
// A block of tiles should stay in the L2 cache, but needs enough of them to repay fetching the weights.
constexpr int64_t kBlockElements = 64 << 10;
constexpr int64_t kLeastBlockTiles = 36;
constexpr int64_t kGradientTiles = 48;
// Transforming a channel takes as long as multiplying it by this many others.
constexpr double kTransformCost = 14;
// Weights come from memory as fast as they are multiplied by this many tiles.
constexpr double kFetchCost = 13;

constexpr int64_t points_of(int side) { return (side + 2) * (side + 2); }
constexpr int64_t padded(int64_t channels) { return panels_for(channels) * kPanel; }
// An odd number of cache lines, so that rows this far apart spread over the cache's sets.
constexpr int64_t staggered(int64_t elements) { return (panels_for(elements) | 1) * kPanel; }

int64_t tile_count(int side, const View& y) {
  return y.shape(0) * divide_up(y.shape(2), side) * divide_up(y.shape(3), side);
}

// The tiles are those of y.
TiledImages tiled(int side, const View& images, const View& y, const Dims& padding = {0, 0}) {
  const Dims& strides = images.strides();
  return {floats(images),
          strides[0],
          strides[2],
          strides[3],
          images.shape(2),
          images.shape(3),
          images.shape(1),
          divide_up(y.shape(2), side),
          divide_up(y.shape(3), side),
          padding[0],
          padding[1]};
}

TiledImages channels_of(TiledImages images, int64_t first, int64_t count) {
  images.data += first;
  images.channels = count;
  return images;
}

// The images themselves if their channels are dense, and otherwise room for such a copy.
class ChannelsLast {
 public:
  explicit ChannelsLast(const View& images)
      : given_(images), memory_(images.strides()[1] == 1 ? 0 : images.bytes()), view_(images) {
    if (memory_.data() == nullptr) return;
    const Dims stored{images.shape(0), images.shape(2), images.shape(3), images.shape(1)};
    view_ = View(memory_.data(), DType::Float32, stored, dense_strides(stored)).permuted({0, 3, 1, 2});
  }

  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] const View& read() const {
    if (memory_.data() != nullptr) backend::copy(given_, view_);
    return view_;
  }
  void write_back() const {
    if (memory_.data() != nullptr) backend::copy(view_, given_);
  }

 private:
  const View& given_;
  Scratch memory_;
  View view_;
};

// Room for a block of transformed tiles, as the left operand or the result of the products, or as their panels.
class Block {
 public:
  Block(int side, int64_t tiles, int64_t channels, bool as_panels = false)
      : tile_stride_(as_panels             ? kPanel
                     : channels % 128 == 0 ? staggered(channels)
                                           : padded(channels)),
        panel_stride_(as_panels ? tiles * kPanel : kPanel),
        point_stride_(staggered(tiles * (as_panels ? padded(channels) : tile_stride_))),
        memory_(points_of(side) * point_stride_ * sizeof(float)) {}

  [[nodiscard]] TilePoints holding(int64_t first, int64_t tiles) const {
    return {memory_.data<float>(), point_stride_, tile_stride_, panel_stride_, first, tiles};
  }

 private:
  int64_t tile_stride_;
  int64_t panel_stride_;
  int64_t point_stride_;
  Scratch memory_;
};

double nanoseconds_for(int side, int64_t tiles, int64_t inputs, int64_t outputs) {
  return static_cast<double>(points_of(side) * (tiles + 2)) * static_cast<double>(inputs * outputs) *
         kNanosecondsPerProduct;
}

// The sum over some tiles of the kernel's gradient for some outputs, as [taps, inputs, stride].
void add_up_tiles(const TiledImages& x, const TiledImages& dy, int64_t first, int64_t end, float* to, int64_t stride) {
  constexpr int kSide = 4;
  const WinogradKernels& kernels = winograd_kernels(kSide);
  const int64_t block = even_block(end - first, kGradientTiles, 1);
  const Block inputs(kSide, block, x.channels);
  const Block gradients(kSide, block, dy.channels, true);
  const Block totals(kSide, x.channels, dy.channels);
  const TilePoints sums = totals.holding(0, x.channels);
  for (int64_t tile = first; tile < end; tile += block) {
    const TilePoints left = inputs.holding(tile, std::min(block, end - tile));
    const TilePoints right = gradients.holding(tile, left.tiles);
    kernels.from_inputs(x, left);
    kernels.from_output_gradients(dy, right);
    for (int64_t point = 0; point < points_of(kSide); ++point) {
      float* c = sums.data + point * sums.point_stride;
      packed_kernels().multiply({.a = left.data + point * left.point_stride,
                                 .row_stride = 1,
                                 .run_length = left.tiles,
                                 .step = left.tile_stride,
                                 .b = right.data + point * right.point_stride,
                                 .panel_stride = right.panel_stride,
                                 .c = c,
                                 .c_stride = sums.tile_stride,
                                 .rows = x.channels,
                                 .columns = padded(dy.channels),
                                 .finish = {.addend = tile == first ? nullptr : c},
                                 .next_b = right.data + (point + 1) * right.point_stride});
    }
  }
  for (int64_t input = 0; input < x.channels; ++input) {
    kernels.to_weight_gradients(sums.data + input * sums.tile_stride, sums.point_stride, to + input * stride,
                                x.channels * stride, padded(dy.channels));
  }
}

// dw is [3, 3, inputs, outputs]. The tiles are summed in parts, whose number does not depend on the threads.
bool weight_gradient(const Dims& padding, const View& x, const View& dw, const View& dy) {
  constexpr int kSide = 4;
  constexpr int64_t kMostParts = 16;
  constexpr int64_t kMostOutputs = 128;
  const int64_t inputs = x.shape(1);
  const int64_t outputs = dy.shape(1);
  const int64_t tiles = tile_count(kSide, dy);
  const auto parts = static_cast<int64_t>(
      std::bit_floor<uint64_t>(std::clamp<int64_t>(tiles / std::max<int64_t>(inputs, 128), 1, kMostParts)));
  const int64_t stride = padded(outputs);
  const int64_t part_size = kTaps * inputs * stride;
  const Scratch memory(parts * part_size * sizeof(float));
  auto* const sums = memory.data<float>();
  const ChannelsLast x_memory(x);
  const ChannelsLast dy_memory(dy);
  const TiledImages images = tiled(kSide, x_memory.read(), dy, padding);
  const TiledImages gradients = tiled(kSide, dy_memory.read(), dy);
  const double nanoseconds = nanoseconds_for(kSide, tiles, inputs, outputs);
  const int64_t panels = panels_for(outputs);
  parallel_for(parts * panels, nanoseconds, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end;) {
      const int64_t part = task / panels;
      const int64_t first = task % panels * kPanel;
      const int64_t count = std::min({(end - task) * kPanel, outputs - first, kMostOutputs});
      add_up_tiles(images, channels_of(gradients, first, count), tiles * part / parts, tiles * (part + 1) / parts,
                   sums + part * part_size + first, stride);
      task += panels_for(count);
    }
  });

  std::atomic<bool> is_finite = true;
  parallel_for(part_size, static_cast<double>(parts * part_size) * 0.2, [&](int64_t begin, int64_t end) {
    for (int64_t part = 1; part < parts; ++part) {
      for (int64_t i = begin; i < end; ++i) sums[i] += sums[part * part_size + i];
    }
    if (std::count_if(sums + begin, sums + end, [](float sum) { return !std::isfinite(sum); }) > 0) is_finite = false;
  });
  if (!is_finite) return false;
  backend::copy(View(sums, DType::Float32, dw.shape(), {3 * inputs * stride, inputs * stride, stride, 1}), dw);
  return true;
}

}  // namespace

int winograd_side(const WindowGeometry& geometry, const ConvolutionOperands& operands) {
  const View& w = operands.w;
  const View& y = operands.y;
  if (w.dtype() != DType::Float32 || w.rank() != 5 || w.shape(0) != 1 || w.shape(3) != 3 || w.shape(4) != 3 ||
      geometry.strides != Dims{1, 1} || geometry.dilations != Dims{1, 1} || std::min(w.shape(1), w.shape(2)) < kPanel)
    return 0;
  // For each pair of an input and an output. Fetching mostly overlaps multiplying.
  const auto cost = [](int64_t weights, double rows) {
    return static_cast<double>(weights) * (std::max(rows, kFetchCost) + std::min(rows, kFetchCost) / 4);
  };
  const double overhead =
      1 + kTransformCost / static_cast<double>(w.shape(1)) + kTransformCost / static_cast<double>(w.shape(2));
  int best = 0;
  double least = cost(kTaps, static_cast<double>(tile_count(1, y)));
  for (const int side : {2, 4}) {
    const double own = cost(points_of(side), static_cast<double>(tile_count(side, y)) * overhead);
    if (own < least) std::tie(best, least) = std::pair(side, own);
  }
  return best;
}

View winograd_weights(int side, const View& w) {
  const int64_t panels = panels_for(w.shape(3));
  const int64_t panel_size = w.shape(2) * kPanel;
  const int64_t point_stride = staggered(panels * panel_size);
  const View memory = View::allocate({points_of(side) * point_stride}, DType::Float32);
  parallel_for(panels, static_cast<double>(memory.size()) * 0.3, [&](int64_t begin, int64_t end) {
    const Scratch taps(kTaps * panel_size * sizeof(float));
    for (int64_t panel = begin; panel < end; ++panel) {
      pack_panel(w, panel, taps.data<float>());
      winograd_kernels(side).from_weights(taps.data<float>(), panel_size, floats(memory) + panel * panel_size,
                                          point_stride, panel_size);
    }
  });
  return memory.restrided({points_of(side), panels, w.shape(2), kPanel}, {point_stride, panel_size, kPanel, 1});
}

bool winograd_forward(int side, const Dims& padding_before, const View& x, const View& weights, const View& y,
                      const Finish& finish) {
  const WinogradKernels& kernels = winograd_kernels(side);
  const ChannelsLast x_memory(x);
  const TiledImages images = tiled(side, x_memory.read(), y, padding_before);
  const int64_t inputs = x.shape(1);
  const int64_t tiles = tile_count(side, y);
  const int64_t points = points_of(side);
  std::atomic<bool> is_finite = true;
  const auto work = [&](const Share& share) {
    const int64_t column = share.first_column;
    const TiledImages results = channels_of(tiled(side, y, y), column, share.columns);
    const int64_t most = std::max(kBlockElements / (points * (inputs + share.columns)), kLeastBlockTiles);
    const int64_t block = even_block(share.rows, most, kTileRows);
    const Block transformed(side, block, inputs);
    const Block products(side, block, share.columns);
    const auto panels_at = [&](int64_t point) {
      return floats(weights) + point % points * weights.strides()[0] + column * inputs;
    };
    for (int64_t done = 0; done < share.rows; done += block) {
      const TilePoints left = transformed.holding(share.first_row + done, std::min(block, share.rows - done));
      const TilePoints sums = products.holding(left.first_tile, left.tiles);
      kernels.from_inputs(images, left);
      for (int64_t point = 0; point < points; ++point) {
        multiply_packed({.a = left.data + point * left.point_stride,
                         .row_stride = left.tile_stride,
                         .run_length = inputs,
                         .b = panels_at(point),
                         .panel_stride = inputs * kPanel,
                         .c = sums.data + point * sums.point_stride,
                         .c_stride = sums.tile_stride,
                         .rows = left.tiles,
                         .columns = padded(share.columns),
                         .next_b = panels_at(point + 1)});
      }
      if (!kernels.to_outputs(sums, results, finish.at(column, column))) is_finite = false;
    }
  };
  share_product(tiles, y.shape(1), nanoseconds_for(side, tiles, inputs, y.shape(1)), kTransformCost / kPanel, work);
  return is_finite;
}

bool winograd_convolve(ConvolutionPass pass, const WindowGeometry& geometry, const ConvolutionOperands& operands) {
  // Smaller passes would save little, and keep the direct sum's rounding.
  constexpr int64_t kLeastPixels = 256;
  constexpr double kLeastNanoseconds = 20e3;
  const auto& [x, grouped, y, bias] = operands;
  const int side = winograd_side(geometry, operands);
  if (side == 0 || tile_count(1, y) < kLeastPixels ||
      nanoseconds_for(side, tile_count(side, y), x.shape(1), y.shape(1)) < kLeastNanoseconds)
    return false;
  const View w = grouped.selected(0, 0).permuted({2, 3, 1, 0});
  const Dims& before = geometry.padding_before;
  if (pass == ConvolutionPass::WeightGradient) return side == 4 && weight_gradient(before, x, w, y);

  // The input's gradient is the convolution of the output's with the kernel turned around.
  const bool is_forward = pass == ConvolutionPass::Forward;
  const Slice backwards{.step = -1};
  const View weights =
      winograd_weights(side, is_forward ? w : w.sliced(0, backwards).sliced(1, backwards).swapped(2, 3));
  const ChannelsLast result(is_forward ? y : x);
  if (!winograd_forward(side, is_forward ? before : Dims{2 - before[0], 2 - before[1]}, is_forward ? x : y, weights,
                        result.view(), {.bias = bias != nullptr ? floats(*bias) : nullptr}))
    return false;
  result.write_back();
  return true;
}

}  // namespace nd4j::cpu
