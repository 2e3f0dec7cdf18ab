#pragma once

// The transforms of Winograd's convolution. They are vectorised along the channels.

#include "backend/cpu/packed.h"

namespace nd4j::cpu {

// Images with dense channels, cut into tiles that are numbered in row-major order through the batch.
struct TiledImages {
  float* data;
  int64_t image_stride;
  int64_t row_stride;
  int64_t pixel_stride;
  int64_t height;
  int64_t width;
  int64_t channels;
  int64_t tiles_down;
  int64_t tiles_across;
  int64_t top;  // How far outside the image the first tile starts.
  int64_t left;
};

// Some transformed tiles: a matrix of tiles by channels for each point. The channels are padded to whole panels.
struct TilePoints {
  float* data;
  int64_t point_stride;
  int64_t tile_stride;
  int64_t panel_stride;
  int64_t first_tile;
  int64_t tiles;
};

struct WinogradKernels {
  // Transforms `count` elements, a whole number of panels, of each of the planes that lie a stride apart.
  using Planes = void (*)(const float* from, int64_t from_stride, float* to, int64_t to_stride, int64_t count);

  void (*from_inputs)(const TiledImages&, const TilePoints&);
  void (*from_output_gradients)(const TiledImages&, const TilePoints&);
  // Returns whether all sums were finite.
  bool (*to_outputs)(const TilePoints&, const TiledImages&, const Finish&);
  Planes from_weights;
  Planes to_weight_gradients;
};
// Only tiles of side 4 have the two for gradients.
const WinogradKernels& winograd_kernels(int side);

}  // namespace nd4j::cpu
