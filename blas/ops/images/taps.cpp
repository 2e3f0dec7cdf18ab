#include "ops/images/taps.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nd4j::ops::images {
namespace {

double keys_cubic(double x, double a) {
  if (x >= 2) return 0;
  return x <= 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : a * (((x - 5) * x + 8) * x - 4);
}

double mitchell_cubic(double x) {
  if (x >= 2) return 0;
  return x >= 1 ? ((-7.0 / 18 * x + 2) * x - 10.0 / 3) * x + 16.0 / 9 : (7.0 / 6 * x - 2) * x * x + 8.0 / 9;
}

double lanczos(double x, double radius) {
  if (x >= radius) return 0;
  const double angle = std::numbers::pi * x;
  return x <= 1e-3 ? 1 : radius * std::sin(angle) * std::sin(angle / radius) / (angle * angle);
}

double radius_of(Method method) {
  switch (method) {
    case Method::Gaussian: return 1.5;
    case Method::Bicubic:
    case Method::Mitchell: return 2;
    case Method::Lanczos3: return 3;
    case Method::Lanczos5: return 5;
    default: return 1;
  }
}

double kernel_at(const Sampling& sampling, double distance) {
  switch (sampling.method) {
    case Method::Bicubic: return keys_cubic(distance, sampling.cubic_coefficient);
    case Method::Mitchell: return mitchell_cubic(distance);
    case Method::Gaussian: return distance >= radius_of(Method::Gaussian) ? 0 : std::exp(-2 * distance * distance);
    case Method::Lanczos3:
    case Method::Lanczos5: return lanczos(distance, radius_of(sampling.method));
    default: return std::max(1 - distance, 0.0);
  }
}

double rounded(double position, Rounding rounding) {
  switch (rounding) {
    case Rounding::HalfDown: return std::ceil(position - 0.5);
    case Rounding::HalfUp: return std::floor(position + 0.5);
    case Rounding::Ceil: return std::ceil(position);
    default: return std::floor(position);
  }
}

class TapBuilder {
 public:
  TapBuilder(const Sampling& sampling, int64_t input_extent, int64_t output_extent)
      : sampling_(sampling), last_(input_extent - 1), outputs_(output_extent) {
    const int64_t inset = sampling.align_corners && output_extent > 1 ? 1 : 0;
    scale_ = static_cast<float>(input_extent - inset) / static_cast<float>(output_extent - inset);
  }

  [[nodiscard]] Taps nearest() const {
    Taps taps = allocate(1);
    for (int64_t x = 0; x < outputs_; ++x) {
      taps.sources[x] = clamped(static_cast<int64_t>(rounded(position_of(x), sampling_.rounding)));
      taps.weights[x] = 1;
    }
    return taps;
  }

  // Each input counts by how much of the output's interval it covers.
  [[nodiscard]] Taps area() const {
    if (scale_ == 0) return nearest();
    const auto edge = [&](int64_t x) -> double { return static_cast<float>(x) * scale_; };
    double width = 1;
    for (int64_t x = 0; x < outputs_; ++x) width = std::max(width, std::ceil(edge(x + 1)) - std::floor(edge(x)));
    Taps taps = allocate(static_cast<int64_t>(width));
    for (int64_t x = 0; x < outputs_; ++x) {
      fill(taps, x, static_cast<int64_t>(edge(x)), [&](int64_t source) {
        const auto start = static_cast<double>(source);
        return std::max(std::min(start + 1, edge(x + 1)) - std::max(start, edge(x)), 0.0);
      });
    }
    return taps;
  }

  [[nodiscard]] Taps filtered() const {
    const double stretch = sampling_.antialias ? std::max(scale_, 1.0F) : 1;
    const double reach = radius_of(sampling_.method) * stretch;
    // TensorFlow's plain bicubic looks its weights up at 1,024 steps a pixel.
    const bool is_stepped = sampling_.method == Method::Bicubic && !sampling_.antialias;
    Taps taps = allocate(static_cast<int64_t>(std::ceil(2 * reach)));
    for (int64_t x = 0; x < outputs_; ++x) {
      const double centre = is_stepped ? std::rint(position_of(x) * 1024) / 1024 : position_of(x);
      fill(taps, x, static_cast<int64_t>(std::floor(centre - reach)) + 1, [&](int64_t source) {
        if (sampling_.exclude_outside && source != clamped(source)) return 0.0;
        return kernel_at(sampling_, std::abs(static_cast<double>(source) - centre) / stretch);
      });
    }
    return taps;
  }

 private:
  [[nodiscard]] int64_t clamped(int64_t source) const { return std::clamp<int64_t>(source, 0, last_); }

  [[nodiscard]] double position_of(int64_t x) const {
    if (sampling_.coordinates == Coordinates::Asymmetric) return static_cast<float>(x) * scale_;
    const float centre = (static_cast<float>(x) + 0.5F) * scale_;
    return sampling_.coordinates == Coordinates::HalfPixel ? centre - 0.5F : centre;
  }

  [[nodiscard]] Taps allocate(int64_t width) const {
    return {width, std::vector<int64_t>(outputs_ * width), std::vector<double>(outputs_ * width)};
  }

  // Output x reads consecutive inputs from `first`, with weights that sum to 1.
  template <class Weight>
  void fill(Taps& taps, int64_t x, int64_t first, const Weight& weight_of) const {
    int64_t* sources = &taps.sources[x * taps.width];
    double* weights = &taps.weights[x * taps.width];
    double total = 0;
    for (int64_t tap = 0; tap < taps.width; ++tap) {
      weights[tap] = weight_of(first + tap);
      // A tap with no weight repeats its neighbour, so that it cannot bring in a NaN from further off.
      sources[tap] = weights[tap] == 0 && tap > 0 ? sources[tap - 1] : clamped(first + tap);
      total += weights[tap];
    }
    if (total == 0) total = weights[0] = 1;
    for (int64_t tap = 0; tap < taps.width; ++tap) weights[tap] /= total;
  }

  Sampling sampling_;
  int64_t last_;
  int64_t outputs_;
  float scale_;
};

}  // namespace

Taps taps_for(const Sampling& sampling, int64_t input_extent, int64_t output_extent) {
  const TapBuilder builder(sampling, input_extent, output_extent);
  if (sampling.method == Method::Nearest) return builder.nearest();
  return sampling.method == Method::Area ? builder.area() : builder.filtered();
}

}  // namespace nd4j::ops::images
