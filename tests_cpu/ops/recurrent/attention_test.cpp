#include "ops/recurrent/support.h"

namespace nd4j::test {
namespace {

const OpTable kDotProductAttention(
    "dot_product_attention", Form::General,
    {
        gives("with_weights", waves({{2, 2, 2}, {2, 2, 3}, {2, 1, 3}}), {.ints = {1, 1}},
              {tensor({2, 1, 2}, {0.1831674, 0.2053368, 0.1117217, 0.10472}),
               tensor({2, 3, 2}, {0.389995, 0.343535, 0.2822982, 0.3268726, 0.3277068, 0.3295924, 0.3052589, 0.3141158,
                                  0.3817986, 0.3769312, 0.3129425, 0.3089529})}),
        gives("heads_masked_unscaled",
              with(waves({{2, 2, 2, 1}, {2, 2, 2, 3}, {2, 2, 2, 3}}), 3, matrix({{1, 0, 1}, {0, 1, 1}})),
              {.ints = {0, 0}},
              {tensor({2, 2, 2, 1},
                      {0.0302128, -0.0823406, 0.3198158, 0.0917634, -0.4375, -0.03125, 0.2998156, -0.0221977})}),
        gives("all_masked_gives_the_mean",
              with(waves({{2, 2, 2}, {2, 2, 3}, {2, 1, 3}}), 3, filled({2, 3}, 0).as(DType::Bool)), {.ints = {1, 0}},
              {tensor({2, 1, 2}, {0.2083333, 0.2083333, 0.0833333, 0.0833333})}),
        gives("no_keys", waves({{2, 2, 2}, {2, 2, 0}, {2, 1, 0}}), {.ints = {1, 0}}, {tensor({2, 1, 2}, {0, 0, 0, 0})}),
        refuses("other_features", {{2, 3, 2}, {2, 2, 3}, {2, 1, 3}}, {.ints = {1, 0}},
                "k must have shape [2, 3, 3], but has [2, 2, 3]"),
        refuses("wrong_mask", {{2, 2, 2}, {2, 2, 3}, {2, 1, 3}, {2, 2}}, {.ints = {1, 0}},
                "mask must have shape [2, 3]"),
    });

const OpTable kDotProductAttentionBp(
    "dot_product_attention_bp", Form::General,
    {
        gives("masked", with(waves({{2, 2, 2}, {2, 2, 3}, {2, 1, 3}, {2, 1, 2}}), 4, matrix({{1, 0, 1}, {0, 1, 1}})),
              {.ints = {1}},
              {tensor({2, 2, 2},
                      {0.000257, -0.0002157, 0.002056, -0.0017256, -0.001923, 0.0007692, -0.0057691, 0.0023077}),
               tensor({2, 2, 3}, {-0.0020973, 0, 0.0020973, 0.0018816, 0, -0.0018816, 0, -0.0003846, 0.0003846, 0,
                                  -0.0029487, 0.0029487}),
               tensor({2, 1, 3}, {0.0442864, 0, 0.0182136, 0, 0.1030416, 0.0844584})}),
        refuses("wrong_gradient", {{2, 2, 2}, {2, 2, 3}, {2, 1, 3}, {2, 1, 3}}, {.ints = {1}},
                "dOut has shape [2, 1, 3]"),
    });

const OpTable kMultiHeadDotProductAttention(
    "multi_head_dot_product_attention", Form::General,
    {
        gives("masked_with_weights",
              with(waves({{2, 2, 2}, {2, 2, 3}, {2, 1, 3}, {2, 3, 2}, {2, 3, 2}, {2, 1, 1}, {2, 3}}), 7,
                   matrix({{1, 0, 1}, {0, 1, 1}})),
              {.ints = {1, 1}},
              {tensor({2, 3, 2}, {-0.0043969, -0.0043869, 0.0081185, 0.0081578, 0.0027142, 0.0026838, -0.0480484,
                                  -0.0479668, 0.0895241, 0.0894453, 0.0293206, 0.0292399}),
               tensor({2, 2, 3, 2},
                      {0.4863462, 0.4976721, 0,         0,         0.5136538, 0.5023279, 0.5030525, 0.4994296,
                       0,         0,         0.4969475, 0.5005704, 0,         0,         0.4961811, 0.498335,
                       0.5038189, 0.501665,  0,         0,         0.4875017, 0.4833559, 0.5124983, 0.5166441})}),
        refuses("wrong_output_weights", {{2, 2, 2}, {2, 2, 3}, {2, 1, 3}, {2, 3, 2}, {2, 3, 2}, {2, 1, 1}, {3, 3}},
                {.ints = {1, 0}}, "Wo must have shape [2, 3]"),
    });

const OpTable kMultiHeadDotProductAttentionBp(
    "multi_head_dot_product_attention_bp", Form::General,
    {
        gives("masked",
              with(waves({{2, 2, 2}, {2, 2, 3}, {2, 1, 3}, {2, 3, 2}, {2, 3, 2}, {2, 1, 1}, {2, 3}, {2, 3, 2}}), 8,
                   matrix({{1, 0, 1}, {0, 1, 1}})),
              {.ints = {1}},
              {tensor({2, 2, 2},
                      {0.0000604, 0.0000483, -0.0000006, 0.0000275, -0.0003758, 0.0001512, -0.000403, 0.0001206}),
               tensor({2, 2, 3}, {0.0000331, 0, -0.0000331, -0.000072, 0, 0.000072, 0, -0.0000213, 0.0000213, 0,
                                  -0.0002504, 0.0002504}),
               tensor({2, 1, 3}, {-0.0131161, 0, -0.0120304, 0, -0.0511073, -0.0526524}),
               tensor({2, 3, 2}, {0.0000236, 0.0000488, -0.0000102, 0.0000104, 0.0000671, 0.0000864, 0.0000002,
                                  0.0002106, 0.0000043, -0.0000751, 0.0000071, 0.0000824}),
               tensor({2, 3, 2}, {0.0000128, 0.0000008, -0.0000025, -0.0000315, -0.0000343, -0.0000479, -0.0000887,
                                  -0.000273, 0.0000239, 0.0000559, 0.0000418, 0.0001603}),
               tensor({2, 1, 1}, {0.080644, -0.067909}),
               tensor({2, 3}, {-0.0009929, 0.0263715, -0.0026031, 0.0019966, -0.0435867, 0.0042256})}),
        refuses("other_heads", {{2, 2, 2}, {2, 2, 3}, {2, 1, 3}, {2, 3, 2}, {1, 3, 2}, {2, 1, 1}, {2, 3}, {2, 3, 2}},
                {.ints = {1}}, "Wk must have shape [2, 3, 2]"),
    });

TEST(Attention, Gradients) {
  check_all_outputs("dot_product_attention", noises({{2, 2, 3, 2}, {2, 2, 3, 4}, {2, 2, 2, 4}}), {.ints = {1}});
  check_all_outputs("dot_product_attention", noises({{2, 3, 1}, {2, 3, 4}, {2, 2, 4}}), {.ints = {0}});
  check_all_outputs("dot_product_attention", noises({{2, 0, 2}, {2, 0, 4}, {2, 2, 4}}), {.ints = {1}});
  for (const int64_t heads : {2, 0}) {
    check_all_outputs(
        "multi_head_dot_product_attention",
        noises({{2, 3, 2}, {2, 2, 4}, {2, 1, 4}, {heads, 2, 3}, {heads, 2, 2}, {heads, 3, 1}, {3 * heads, 2}}),
        {.ints = {1}});
  }
}

// The shapes cut the queries, the heads and the batch in turn.
TEST(Attention, BlocksAgreeWithWholeMatrices) {
  const auto flip = [](const NDArray& array) { return array.swapaxes(-1, -2); };
  for (const Dims& size : {Dims{2, 2, 150, 300}, {2, 7, 70, 90}, {23, 2, 30, 40}}) {
    const auto shape = [&](int64_t rows, int64_t columns) { return Dims{size[0], size[1], rows, columns}; };
    const std::vector<NDArray> in =
        noises({shape(5, size[2]), shape(5, size[3]), shape(3, size[3]), shape(3, size[2])});
    const NDArray mask = noise({size[0], size[3]}, 7) > -0.3;
    const NDArray weights =
        softmax(where(mask.reshape({size[0], 1, size[3], 1}), matmul(flip(in[1]), in[0]), -1e9), -2);
    const std::vector<NDArray> outputs = call("dot_product_attention", {in[0], in[1], in[2], mask}, {.ints = {0, 1}});
    EXPECT_TRUE(close(outputs[0], matmul(in[2], weights)));
    EXPECT_TRUE(close(outputs[1], weights));

    const NDArray d_scores = call("softmax_bp", {log(weights), matmul(flip(in[2]), in[3])}, {.ints = {2}})[0];
    const std::vector<NDArray> gradients = call("dot_product_attention_bp", in + std::vector{mask}, {.ints = {0}});
    EXPECT_TRUE(close(gradients[0], matmul(in[1], d_scores)));
    EXPECT_TRUE(close(gradients[1], matmul(in[0], flip(d_scores))));
    EXPECT_TRUE(close(gradients[2], matmul(in[3], flip(weights))));
  }
}

}  // namespace
}  // namespace nd4j::test
