// With d a tile of the input and g a kernel, the tile of the output is A' [(G g G') * (B' d B)] A. The gradient of the
// kernel is G' [(A dy A') * (B' d B)] G, summed over the tiles.

#include <algorithm>

#include "backend/cpu/scratch.h"
#include "backend/cpu/winograd_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/winograd.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/finish-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats plus(Floats sum, double factor, Floats x) { return fma(Floats(factor), x, sum); }
HWY_INLINE Floats times(double factor, Floats x) { return Floats(factor) * x; }

// The matrices, each as its product with one line.
template <int kSide>
struct Matrices;

// Interpolates at 0, 1, -1 and infinity.
template <>
struct Matrices<2> {
  static HWY_INLINE void b_transposed(const Floats* d, Floats* to) {
    to[0] = d[0] - d[2];
    to[1] = d[2] + d[1];
    to[2] = d[2] - d[1];
    to[3] = d[3] - d[1];
  }
  static HWY_INLINE void a_transposed(const Floats* m, Floats* to) {
    to[0] = m[0] + m[1] + m[2];
    to[1] = m[1] - m[2] + m[3];
  }
  static HWY_INLINE void g(const Floats* w, Floats* to) {
    to[0] = w[0];
    to[1] = times(0.5, w[0] + w[2] + w[1]);
    to[2] = times(0.5, w[0] + w[2] - w[1]);
    to[3] = w[2];
  }
};

// Interpolates at 0, p, -p, q, -q and infinity. These round several times less than the usual 1 and 2.
template <>
struct Matrices<4> {
  static constexpr double kP = 0.625;
  static constexpr double kQ = 1.5;
  static constexpr double kPP = kP * kP;
  static constexpr double kQQ = kQ * kQ;
  // The reciprocal of the product of a point's distances from the others.
  static constexpr double kAtZero = 1 / (kPP * kQQ);
  static constexpr double kAtP = 1 / (2 * kPP * (kPP - kQQ));
  static constexpr double kAtQ = 1 / (2 * kQQ * (kQQ - kPP));

  static HWY_INLINE void pair(Floats even, double factor, Floats odd, Floats* to) {
    to[0] = plus(even, factor, odd);
    to[1] = hn::NegMulAdd(Floats(factor).raw, odd.raw, even.raw);
  }
  static HWY_INLINE void b_transposed(const Floats* d, Floats* to) {
    to[0] = plus(plus(d[4], -(kPP + kQQ), d[2]), kPP * kQQ, d[0]);
    pair(plus(d[4], -kQQ, d[2]), kP, plus(d[3], -kQQ, d[1]), to + 1);
    pair(plus(d[4], -kPP, d[2]), kQ, plus(d[3], -kPP, d[1]), to + 3);
    to[5] = plus(plus(d[5], -(kPP + kQQ), d[3]), kPP * kQQ, d[1]);
  }
  static HWY_INLINE void a_transposed(const Floats* m, Floats* to) {
    to[0] = m[0] + (m[1] + m[2]) + (m[3] + m[4]);
    to[1] = plus(times(kP, m[1] - m[2]), kQ, m[3] - m[4]);
    to[2] = plus(times(kPP, m[1] + m[2]), kQQ, m[3] + m[4]);
    to[3] = plus(plus(m[5], kP * kPP, m[1] - m[2]), kQ * kQQ, m[3] - m[4]);
  }
  static HWY_INLINE void a(const Floats* y, Floats* to) {
    to[0] = y[0];
    pair(plus(y[0], kPP, y[2]), kP, plus(y[1], kPP, y[3]), to + 1);
    pair(plus(y[0], kQQ, y[2]), kQ, plus(y[1], kQQ, y[3]), to + 3);
    to[5] = y[3];
  }
  static HWY_INLINE void g(const Floats* w, Floats* to) {
    to[0] = times(kAtZero, w[0]);
    pair(times(kAtP, plus(w[0], kPP, w[2])), kAtP * kP, w[1], to + 1);
    pair(times(kAtQ, plus(w[0], kQQ, w[2])), kAtQ * kQ, w[1], to + 3);
    to[5] = w[2];
  }
  static HWY_INLINE void g_transposed(const Floats* u, Floats* to) {
    to[0] = plus(plus(times(kAtZero, u[0]), kAtP, u[1] + u[2]), kAtQ, u[3] + u[4]);
    to[1] = plus(times(kAtP * kP, u[1] - u[2]), kAtQ * kQ, u[3] - u[4]);
    to[2] = plus(plus(u[5], kAtP * kPP, u[1] + u[2]), kAtQ * kQQ, u[3] + u[4]);
  }
};

using Line = void (*)(const Floats*, Floats*);

// Applies kLine down and then across a square. `load` and `store` take row-major positions.
template <int kFrom, int kTo, Line kLine, class Load, class Store>
HWY_INLINE void transform(const Load& load, const Store& store) {
  Floats half[kTo][kFrom];
#pragma GCC unroll 6
  for (int j = 0; j < kFrom; ++j) {
    Floats from[kFrom];
    Floats to[kTo];
#pragma GCC unroll 6
    for (int i = 0; i < kFrom; ++i) from[i] = load(i * kFrom + j);
    kLine(from, to);
#pragma GCC unroll 6
    for (int i = 0; i < kTo; ++i) half[i][j] = to[i];
  }
#pragma GCC unroll 6
  for (int i = 0; i < kTo; ++i) {
    Floats to[kTo];
    kLine(half[i], to);
#pragma GCC unroll 6
    for (int j = 0; j < kTo; ++j) store(i * kTo + j, to[j]);
  }
}

template <int kFrom, int kTo, Line kLine>
HWY_FLATTEN void transform_planes(const float* from, int64_t from_stride, float* to, int64_t to_stride, int64_t count) {
  for (int64_t at = 0; at < count; at += kFloatLanes) {
    transform<kFrom, kTo, kLine>([&](int i) { return Floats::load(from + i * from_stride + at); },
                                 [&](int i, Floats value) { value.store(to + i * to_stride + at); });
  }
}

// Calls `visit` with the position and the offset of each pixel of a tile's square that is inside the image.
template <int kSide, int kSquare, class Visit>
HWY_INLINE void visit_pixels(const TiledImages& images, int64_t tile, const Visit& visit) {
  const int64_t band = tile / images.tiles_across;
  const int64_t top = band % images.tiles_down * kSide - images.top;
  const int64_t left = tile % images.tiles_across * kSide - images.left;
  const int64_t corner =
      band / images.tiles_down * images.image_stride + top * images.row_stride + left * images.pixel_stride;
  const int64_t rows = std::min<int64_t>(kSquare, images.height - top);
  const int64_t columns = std::min<int64_t>(kSquare, images.width - left);
  for (int64_t i = std::max<int64_t>(-top, 0); i < rows; ++i) {
    for (int64_t j = std::max<int64_t>(-left, 0); j < columns; ++j)
      visit(i * kSquare + j, corner + i * images.row_stride + j * images.pixel_stride);
  }
}

HWY_INLINE float* first_point(const TilePoints& points, int64_t tile, size_t channel) {
  return points.data + tile * points.tile_stride + channel / kPanel * points.panel_stride + channel % kPanel;
}

template <int kSide, int kSquare, Line kLine>
HWY_FLATTEN void from_images(const TiledImages& images, const TilePoints& points) {
  constexpr int kPixels = kSquare * kSquare;
  const int64_t channels = images.channels;
  const int64_t point_stride = points.point_stride;
  const Scratch zeros(channels * sizeof(float));
  std::fill_n(zeros.data<float>(), channels, 0.0F);
  HWY_ALIGN float ragged[kPixels][kPanel] = {};
  for (int64_t tile = 0; tile < points.tiles; ++tile) {
    const float* pixels[kPixels];
    std::fill_n(pixels, kPixels, zeros.data<float>());
    visit_pixels<kSide, kSquare>(images, points.first_tile + tile,
                                 [&](int64_t i, int64_t offset) { pixels[i] = images.data + offset; });
    for (int64_t channel = 0, at = 0; channel < panels_for(channels) * kPanel; channel += kFloatLanes) {
      if (channel == channels / kPanel * kPanel) {
        for (int i = 0; i < kPixels; ++i) {
          std::copy_n(pixels[i] + channel, channels - channel, ragged[i]);
          pixels[i] = ragged[i];
        }
        at = 0;
      }
      float* to = first_point(points, tile, channel);
      transform<kSquare, kSide + 2, kLine>([&](int i) { return Floats::load(pixels[i] + at); },
                                           [&](int, Floats value) {
                                             value.store(to);
                                             to += point_stride;
                                           });
      at += kFloatLanes;
    }
  }
}

template <int kSide>
HWY_FLATTEN bool to_outputs(const TilePoints& points, const TiledImages& images, const Finish& given) {
  const Finish finish = given;
  const int64_t point_stride = points.point_stride;
  float* const result = images.data;
  Floats poison(0);  // Stays zero while everything is finite.
  for (int64_t tile = 0; tile < points.tiles; ++tile) {
    int64_t positions[kSide * kSide];
    int64_t offsets[kSide * kSide];
    int count = 0;
    visit_pixels<kSide, kSide>(images, points.first_tile + tile, [&](int64_t i, int64_t offset) {
      positions[count] = i;
      offsets[count++] = offset;
    });
    for (int64_t channel = 0; channel < images.channels; channel += kFloatLanes) {
      const float* from = first_point(points, tile, channel);
      HWY_ALIGN float sums[kSide * kSide][kFloatLanes];
      Floats total(0);
      transform<kSide + 2, kSide, Matrices<kSide>::a_transposed>(
          [&](int i) { return Floats::load(from + i * point_stride); },
          [&](int i, Floats sum) {
            sum.store(sums[i]);
            total = total + sum;
          });
      poison = plus(poison, 0, total);
      const int64_t rest = images.channels - channel;
      if (rest >= kFloatLanes) {
        for (int i = 0; i < count; ++i)
          store_finished(Floats::load(sums[positions[i]]), finish, result, offsets[i] + channel, channel);
        continue;
      }
      for (int i = 0; i < count; ++i)
        store_finished(sums[positions[i]], rest, finish.at(offsets[i] + channel, channel),
                       result + offsets[i] + channel);
    }
  }
  return all(poison == Floats(0));
}

const WinogradKernels& table(int side) {
  using Small = Matrices<2>;
  using Large = Matrices<4>;
  static constexpr WinogradKernels kSmall{.from_inputs = from_images<2, 4, Small::b_transposed>,
                                          .to_outputs = to_outputs<2>,
                                          .from_weights = transform_planes<3, 4, Small::g>};
  static constexpr WinogradKernels kLarge{.from_inputs = from_images<4, 6, Large::b_transposed>,
                                          .from_output_gradients = from_images<4, 4, Large::a>,
                                          .to_outputs = to_outputs<4>,
                                          .from_weights = transform_planes<3, 6, Large::g>,
                                          .to_weight_gradients = transform_planes<6, 3, Large::g_transposed>};
  return side == 2 ? kSmall : kLarge;
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const nd4j::cpu::WinogradKernels& nd4j::cpu::winograd_kernels(int side) {
  return at_simd_level(&HWY_STATIC_DISPATCH(table), HWY_CHOOSE_AVX2(table), HWY_CHOOSE_AVX3(table))(side);
}
#endif
