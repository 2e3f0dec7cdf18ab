#pragma once

// Every resize is separable: along each axis, an output position is a weighted sum of a few input positions. A method
// is a rule for that table. Positions are worked in float32, as TensorFlow does, so that both pick the same pixels.

#include <cstdint>
#include <vector>

namespace nd4j::ops::images {

// The numbers of these three are ND4J's.
enum class Method : uint8_t { Bilinear, Nearest, Bicubic, Area, Gaussian, Lanczos3, Lanczos5, Mitchell };
// Where output x lies in the input: x * scale, (x + 0.5) * scale - 0.5, or (x + 0.5) * scale.
enum class Coordinates : uint8_t { Asymmetric, HalfPixel, HalfPixelUnshifted };
enum class Rounding : uint8_t { Floor, HalfDown, HalfUp, Ceil };

struct Sampling {
  Method method = Method::Bilinear;
  Coordinates coordinates = Coordinates::Asymmetric;
  Rounding rounding = Rounding::Floor;  // For Nearest.
  bool align_corners = false;
  bool antialias = false;        // Widens the kernel when shrinking.
  bool exclude_outside = false;  // Taps past the edge are dropped. Otherwise they read the edge.
  double cubic_coefficient = -0.5;
};

struct Taps {
  int64_t width = 0;  // Entries for each output position.
  std::vector<int64_t> sources;
  std::vector<double> weights;
};

// Both extents are positive.
Taps taps_for(const Sampling& sampling, int64_t input_extent, int64_t output_extent);

}  // namespace nd4j::ops::images
