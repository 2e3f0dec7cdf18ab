#include "ops/recurrent/support.h"

namespace nd4j::test {
namespace {

const OpTable kLstmLayer(
    "lstmLayer", Form::General,
    {
        gives("forward", waves({{3, 2, 2}, {2, 8}, {2, 8}, {8}, {2, 2}, {2, 2}}),
              {.ints = {0, 0, 2, 0, 0}, .floats = {0}, .bools = {true, false, true, true, false, true, true, true}},
              {tensor({3, 2, 2}, {-0.2801419, 0.1640298, -0.2390814, 0.2646611, -0.2937722, 0.1279188, -0.2904217,
                                  0.1751607, -0.3560732, 0.1787314, -0.2857206, 0.1830704}),
               tensor({2, 2}, {-0.3560732, 0.1787314, -0.2857206, 0.1830704}),
               tensor({2, 2}, {-0.6722225, 0.2855006, -0.5582115, 0.2993983})}),
        gives("batch_major_concatenated", waves({{2, 3, 2}, {2, 2, 8}, {2, 2, 8}, {2, 8}, {2, 2, 2}, {2, 2, 2}}),
              {.ints = {1, 3, 2, 0, 0}, .floats = {0}, .bools = {true, false, true, true, false, true, false, false}},
              {tensor({2, 3, 4},
                      {-0.2801419, 0.1640298, 0.0982915, 0.0181934,  -0.2816246, 0.2118104, 0.1676045, -0.0311972,
                       -0.2996414, 0.1476051, 0.066514,  0.0330744,  -0.2597363, 0.1743868, 0.0592665, 0.0404869,
                       -0.3346828, 0.2052967, 0.0852002, -0.0114094, -0.2978531, 0.1951756, 0.0481118, -0.032804})}),
        gives("time_last_summed", waves({{2, 2, 3}, {2, 2, 8}, {2, 2, 8}, {2, 8}, {2, 2, 2}, {2, 2, 2}}),
              {.ints = {2, 2, 2, 0, 0}, .floats = {0}, .bools = {true, false, true, true, false, true, false, false}},
              {tensor({2, 2, 3}, {-0.1966285, -0.1893432, -0.1487649, 0.2144952, 0.1753895, 0.1182507, -0.2099399,
                                  -0.3049867, -0.350125, 0.2546099, 0.288056, 0.2330084})}),
        gives("stacked_with_lengths",
              with(waves({{3, 2, 2}, {2, 2, 8}, {2, 2, 8}, {2, 8}, {2, 2, 2}, {2, 2, 2}}), 4,
                   row({2, 0}).as(DType::Int32)),
              {.ints = {3, 4, 2, 0, 0}, .floats = {0}, .bools = {true, true, true, true, false, true, true, true}},
              {tensor({3, 2, 2, 2},
                      {-0.2801419, 0.1640298, 0, 0, 0.0650858, 0.0473538, 0, 0, -0.2937722, 0.1279188, 0, 0,
                       0.066514,   0.0330744, 0, 0, 0,         0,         0, 0, 0,          0,         0, 0}),
               tensor({2, 2, 2}, {-0.2937722, 0.1279188, 0, 0, 0.0650858, 0.0473538, 0, 0}),
               tensor({2, 2, 2}, {-0.5762794, 0.2071976, 0, 0, 0.1766184, 0.1184436, 0, 0})}),
        gives("backward_counts_lengths_from_the_end",
              with(waves({{3, 2, 2}, {2, 8}, {2, 8}, {6}}), 3, row({2, 3}).as(DType::Int32)),
              {.ints = {0, 1, 2, 0, 0}, .floats = {0}, .bools = {false, true, false, false, true, true, false, true}},
              {tensor({3, 2, 2}, {0, 0, 0.0209978, -0.010208, 0.0081391, -0.0342662, 0.0223564, -0.0432334, -0.0146078,
                                  0.0211283, 0.0187714, -0.0179062}),
               tensor({2, 2}, {0.0172803, -0.0719645, 0.0424736, -0.0208299})}),
        gives("no_steps", waves({{0, 2, 2}, {2, 8}, {2, 8}, {8}, {2, 2}, {2, 2}}),
              {.ints = {0, 0, 2, 0, 0}, .floats = {0}, .bools = {true, false, true, true, false, true, true, true}},
              {tensor({0, 2, 2}, {}), tensor({2, 2}, {-0.5, 0, -0.5625, 0.1875}),
               tensor({2, 2}, {-0.1875, 0.3125, -0.25, 0.5})}),
        refuses("wrong_weights", {{3, 2, 5}, {2, 8}, {2, 8}}, {.ints = {0, 0, 2, 0, 0}},
                "Wx must have shape [5, 8], but has [2, 8]"),
        refuses("missing_input", {{3, 2, 2}, {2, 8}, {2, 8}}, {.ints = {0, 0, 2, 0, 0}, .floats = {0}, .bools = {true}},
                "call for 4 inputs, but got 3"),
        refuses("unknown_gate_order", {{3, 2, 2}, {2, 8}, {2, 8}}, {.ints = {0, 0, 2, 0, 0, 2}},
                "gateOrder must be from 0 to 1, but is 2"),
        gives("gates_as_in_dl4j",
              {tensor({5, 1, 1}, {1, 1, 1, 1, 1}), tensor({1, 4}, {1, 2, 3, 4}), tensor({1, 4}, {0, 0, 0, 0})},
              {.ints = {0, 0, 2, 0, 0, 1}, .floats = {0}},
              {generated({5, 1, 1},
                         [](int64_t step) {
                           // The gates' sums are the input weights, so the cell is a geometric series.
                           const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
                           const double series = (1 - std::pow(sigmoid(2), step + 1)) / (1 - sigmoid(2));
                           return sigmoid(3) * std::tanh(sigmoid(4) * std::tanh(1.0) * series);
                         })}),
        refuses("unknown_activation", {{3, 2, 2}, {2, 8}, {2, 8}}, {.ints = {0, 0, 11, 0, 0}},
                "gateAct must be from 0 to 10, but is 11"),
    });

const OpTable kLstmLayerGradient(
    "lstmLayer_bp", Form::General,
    {
        gives("all_outputs", waves({{3, 2, 2}, {2, 8}, {2, 8}, {8}, {2, 2}, {2, 2}, {3, 2, 2}, {2, 2}, {2, 2}}),
              {.ints = {0, 0, 2, 0, 0}, .floats = {0}, .bools = {true, false, true, true, false, true, true, true}},
              {tensor({3, 2, 2}, {0.0093512, -0.081825, -0.00824, -0.0335113, 0.0243007, -0.0086161, -0.0057998,
                                  0.0381495, 0.0002791, -0.1117928, -0.0345891, -0.0254984}),
               tensor({2, 8},
                      {0.0316996, 0.0048214, 0.0273117, -0.0055654, -0.1105749, -0.0096001, 0.0192599, -0.0303363,
                       0.0023427, -0.0078462, 0.0008342, -0.0100258, -0.0049574, -0.0334693, 0.0149859, -0.0198361}),
               tensor({2, 8},
                      {-0.0029667, 0.0277498, -0.0121037, 0.0195605, 0.0245294, 0.0761956, 0.0853058, 0.0505303,
                       0.0087596, -0.0055586, 0.0099483, -0.00091, -0.0359569, -0.0103264, -0.0413172, -0.0104662}),
               tensor({8},
                      {0.0222472, -0.0669987, 0.045343, -0.0364152, -0.1186259, -0.1676548, -0.2808591, -0.111316}),
               tensor({2, 2}, {-0.0077758, 0.0067983, -0.0267421, -0.0047178}),
               tensor({2, 2}, {0.0989873, -0.1200137, -0.0240004, -0.0744308})}),
        refuses("wrong_gradient", {{3, 2, 2}, {2, 8}, {2, 8}, {3, 2, 3}}, {.ints = {0, 0, 2, 0, 0}},
                "dOut has shape [3, 2, 3]"),
    });

const OpTable kLstmLayerCell(
    "lstmLayerCell", Form::General,
    {
        gives("peepholes_and_clip", waves({{2, 2}, {2, 8}, {2, 8}, {8}, {2, 2}, {2, 2}, {6}}),
              {.ints = {2, 0, 0}, .floats = {0.25}, .bools = {true, true}},
              {tensor({2, 2}, {-0.1426048, 0.1546526, -0.1305795, 0.1571238}),
               tensor({2, 2}, {-0.25, 0.24994, -0.25, 0.25})}),
        gives("activations_3_1_4", waves({{3}, {3, 12}, {3, 12}, {3}, {3}}),
              {.ints = {3, 1, 4}, .floats = {0, 0.5, 0.25, 0.25}},
              {tensor({3}, {0.0082262, 0.000635, -0.0101757}), tensor({3}, {0.1504211, 0.0012131, -0.1184082})}),
        gives("activations_5_6_7", waves({{3}, {3, 12}, {3, 12}, {3}, {3}}),
              {.ints = {5, 6, 7}, .floats = {0, 0.1, 1.5, 0.5}},
              {tensor({3}, {0, 0.2734763, 0.0927185}), tensor({3}, {0.0774139, 0.0003548, -0.0275074})}),
        gives("activations_8_9_10", waves({{3}, {3, 12}, {3, 12}, {3}, {3}}), {.ints = {8, 9, 10}, .floats = {0, 0.5}},
              {tensor({3}, {-0.1243862, 0.3791937, 0.128005}), tensor({3}, {0.1469541, 0.0004712, -0.0210182})}),
        refuses("wrong_state", {{2, 2}, {2, 8}, {2, 8}, {2, 2}, {2, 3}}, {.ints = {2, 0, 0}},
                "c0 must have shape [2, 2], but has [2, 3]"),
    });

const OpTable kLstmLayerCellBp(
    "lstmLayerCellBp", Form::General,
    {
        gives("peepholes_and_clip", waves({{2, 2}, {2, 8}, {2, 8}, {8}, {2, 2}, {2, 2}, {6}, {2, 2}}),
              {.ints = {2, 0, 0}, .floats = {0.25}, .bools = {true, true}},
              {tensor({2, 2}, {-0.0019201, -0.0394087, 0.0030775, -0.0078038}),
               tensor({2, 8}, {0, 0.0071571, 0, 0.0065837, 0, 0.0201005, 0.0018016, 0.0060321, 0, 0.0007952, 0,
                               0.0007315, 0, 0.0022334, -0.0012286, 0.0004502}),
               tensor({2, 8}, {0, 0.0063619, 0, 0.0058522, 0, 0.0178671, 0.0258904, 0.0091021, 0, 0, 0, 0, 0, 0,
                               -0.0042863, -0.00066}),
               tensor({8}, {0, -0.0127238, 0, -0.0117043, 0, -0.0357343, -0.0489232, -0.0177641}),
               tensor({2, 2}, {-0.0194178, 0.0176884, -0.0051663, 0.0110987}), tensor({2, 2}, {0, -0.054069, 0, 0}),
               tensor({6}, {0, -0.0039762, 0, -0.0036576, 0.0122308, -0.0044402})}),
        refuses("missing_gradient", {{2, 2}, {2, 8}, {2, 8}, {8}, {2, 2}, {2, 2}, {6}},
                {.ints = {2, 0, 0}, .floats = {0}, .bools = {true, true}}, "call for 8 inputs"),
    });

constexpr std::initializer_list<bool> kEverything{true, true, true, true, true, true, true, true};

std::vector<NDArray> layer_inputs(const Dims& x, bool both_ways, const NDArray& lengths) {
  std::vector<Dims> shapes{{2, 8}, {2, 8}, {8}, {3, 2}, {3, 2}, {6}};
  for (Dims& shape : shapes) {
    if (both_ways) shape.insert(shape.begin(), 2);
  }
  shapes.insert(shapes.begin(), x);
  std::vector<NDArray> inputs = noises(shapes);
  inputs.insert(inputs.begin() + 4, lengths);
  return inputs;
}

TEST(LstmLayer, GradientInEachFormatAndDirection) {
  const Dims shapes[] = {{4, 3, 2}, {3, 4, 2}, {3, 2, 4}, {4, 3, 2}};
  for (const auto& [format, direction] : {std::pair(0, 0), {1, 1}, {2, 2}, {1, 3}, {3, 4}}) {
    SCOPED_TRACE(direction);
    check_all_outputs("lstmLayer", layer_inputs(shapes[format], direction >= 2, array({4, 0, 2})),
                      {.ints = {format, direction, 2, 0, 0}, .floats = {0.4}, .bools = kEverything});
  }
}

// These also make the longest expressions that a step can have.
TEST(LstmLayer, GradientOfEachActivation) {
  for (int64_t code = 0; code <= 10; ++code) {
    SCOPED_TRACE(code);
    check_all_outputs(
        "lstmLayer", layer_inputs({3, 3, 2}, false, array({3, 1, 2})),
        {.ints = {0, 0, code, code, code}, .floats = {0.6, 0.11, 0.7, 0.13, 0.9, 1.1, 0.8}, .bools = kEverything});
  }
}

TEST(LstmLayer, CellGradient) {
  const std::vector<NDArray> inputs = noises({{3}, {3, 8}, {2, 8}, {8}, {2}, {2}, {6}});
  const OpArguments arguments{.ints = {2, 0, 0}, .bools = {true, true}};
  const std::vector<NDArray> seeds{noise({2}, 9)};
  check_slopes("lstmLayerCell", inputs, arguments, seeds, call("lstmLayerCellBp", inputs + seeds, arguments));
}

TEST(LstmLayer, PaddingIsNeverUsed) {
  const OpArguments arguments{.ints = {0, 3, 2, 0, 0}, .bools = kEverything};
  const std::vector<NDArray> inputs = layer_inputs({4, 3, 2}, true, array({4, 1, 2}));
  const std::vector<NDArray> all = inputs + seeds_for(call("lstmLayer", inputs, arguments));
  const std::vector<NDArray> expected = call("lstmLayer_bp", all, arguments);
  inputs[0](Slice{1}, 1) = std::nan("");
  const std::vector<NDArray> gradients = call("lstmLayer_bp", all, arguments);
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(close(gradients[i], expected[i])) << i;
}

// A batch lays the weights out in panels and is shared among threads. One example alone does neither.
TEST(LstmLayer, LargeBatchAgreesWithItsExamples) {
  const OpArguments arguments{.ints = {0, 0, 2, 0, 0}};
  for (const int64_t units : {37, 128}) {
    const std::vector<NDArray> in = noises({{5, 19, 7}, {7, 4 * units}, {units, 4 * units}, {5, 19, units}}, 0.2);
    const NDArray h = call("lstmLayer", {in[0], in[1], in[2]}, arguments)[0];
    const std::vector<NDArray> gradients = call("lstmLayer_bp", in, arguments);
    const NDArray total = zeros_like(in[2]);
    for (int64_t n = 0; n < 19; ++n) {
      const auto one = [n](const NDArray& array) { return array.slice(1, n, n + 1); };
      EXPECT_TRUE(close(one(h), call("lstmLayer", {one(in[0]), in[1], in[2]}, arguments)[0]));
      const std::vector<NDArray> own = call("lstmLayer_bp", {one(in[0]), in[1], in[2], one(in[3])}, arguments);
      EXPECT_TRUE(close(one(gradients[0]), own[0]));
      total += own[2];
    }
    EXPECT_TRUE(close(gradients[2], total));
  }
}

}  // namespace
}  // namespace nd4j::test
