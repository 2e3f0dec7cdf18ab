#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

// The gradient and the states going in; the update and the states coming out.
using Numbers = std::vector<Number>;

// Exact in every float dtype.
constexpr Number kRate = 0.5;
constexpr Number kBeta1 = 0.75;
constexpr Number kBeta2 = 0.875;
constexpr Number kEpsilon = 0.125;
const Values kArrays[] = {row({2, -0.5, 0}), row({1, 4, 0.25}), row({0.5, 3, 1.5}), row({8, 0.5, 0})};
const Numbers kAdamSettings{kRate, kBeta1, kBeta2, kEpsilon};
// Iteration 2 is the third step.
const Number kBias1 = 1 - std::pow(kBeta1, 3);
const Number kBias2 = 1 - std::pow(kBeta2, 3);

OpTable updater(const std::string& op, size_t arrays, const Numbers& settings,
                const std::function<Numbers(const Numbers&)>& rule) {
  Case by_arguments{.name = "takes_a_step", .inputs = {kArrays, kArrays + arrays}, .arguments = {.ints = {2}}};
  for (size_t output = 0; output < arrays; ++output) {
    by_arguments.expect.push_back(generated({3}, [&](int64_t i) {
      Numbers element;
      for (const Values& array : kArrays) element.push_back(array.elements[i]);
      return rule(element)[output];
    }));
  }
  Case by_inputs = by_arguments;
  by_inputs.name = "reads_settings_from_inputs";
  Case unset = by_arguments;
  unset.name = "needs_its_settings";
  unset.error = "float argument 0";
  for (const Number setting : settings) {
    by_arguments.arguments.floats.push_back(static_cast<double>(setting));
    by_inputs.inputs.push_back(single(setting));
  }
  return {op, Form::Elementwise, {by_arguments, by_inputs, unset}};
}

Number blend(Number old, Number fresh, Number decay) { return decay * old + (1 - decay) * fresh; }
Number adam_step(Number m, Number v) { return kRate * std::sqrt(kBias2) / kBias1 * m / (std::sqrt(v) + kEpsilon); }
Number m_of(const Numbers& in) { return blend(in[2], in[0], kBeta1); }
Number v_of(const Numbers& in) { return blend(in[1], in[0] * in[0], kBeta2); }

const OpTable kTables[] = {
    updater("sgd_updater", 1, {kRate}, [](const Numbers& in) -> Numbers { return {kRate * in[0]}; }),
    updater("nesterovs_updater", 2, {kRate, kBeta1},
            [](const Numbers& in) -> Numbers {
              const Number velocity = kBeta1 * in[1] - kRate * in[0];
              return {kRate * in[0] - kBeta1 * velocity, velocity};
            }),
    updater("ada_grad_updater", 2, {kRate, kEpsilon},
            [](const Numbers& in) -> Numbers {
              const Number total = in[1] + in[0] * in[0];
              return {kRate * in[0] / (std::sqrt(total) + kEpsilon), total};
            }),
    updater("rms_prop_updater", 2, {kRate, kBeta2, kEpsilon},
            [](const Numbers& in) -> Numbers { return {kRate * in[0] / (std::sqrt(v_of(in)) + kEpsilon), v_of(in)}; }),
    updater("ada_delta_updater", 3, {kBeta2, kEpsilon},
            [](const Numbers& in) -> Numbers {
              const Number update = in[0] * std::sqrt((in[2] + kEpsilon) / (v_of(in) + kEpsilon));
              return {update, v_of(in), blend(in[2], update * update, kBeta2)};
            }),
    updater("adam_updater", 3, kAdamSettings,
            [](const Numbers& in) -> Numbers { return {adam_step(m_of(in), v_of(in)), v_of(in), m_of(in)}; }),
    updater("adabelief_updater", 3, kAdamSettings,
            [](const Numbers& in) -> Numbers {
              const Number belief = blend(in[1], std::pow(in[0] - m_of(in), 2), kBeta2) + kEpsilon;
              return {adam_step(m_of(in), belief), belief, m_of(in)};
            }),
    updater("ams_grad_updater", 4, kAdamSettings,
            [](const Numbers& in) -> Numbers {
              const Number highest = std::max(in[3], v_of(in));
              return {adam_step(m_of(in), highest), v_of(in), m_of(in), highest};
            }),
    updater("ada_max_updater", 3, kAdamSettings,
            [](const Numbers& in) -> Numbers {
              const Number u = std::max(kBeta2 * in[1], std::abs(in[0]));
              return {kRate / kBias1 * m_of(in) / u, u, m_of(in)};
            }),
    updater("nadam_updater", 3, kAdamSettings,
            [](const Numbers& in) -> Numbers {
              return {kRate * blend(m_of(in), in[0], kBeta1) / kBias1 / (std::sqrt(v_of(in)) + kEpsilon), v_of(in),
                      m_of(in)};
            }),
};

const Values kZero = row({0});

const OpTable kAdamEdges("adam_updater", Form::Elementwise,
                         {
                             {.name = "first_moves_by_the_rate",
                              .inputs = {row({-2}), kZero, kZero},
                              .arguments = {.floats = {0.25, 0.5, 0.75, 0}},
                              .expect = {row({-0.25}), row({1}), row({-1})}},
                             {.name = "refuses_a_misshapen_state",
                              .inputs = {kZero, kZero, row({0, 0})},
                              .arguments = {.floats = {1, 0.5, 0.5, 0}},
                              .expect = {kZero, kZero, kZero},
                              .error = "like the gradient"},
                             {.name = "refuses_a_beta_of_one",
                              .inputs = {kZero, kZero, kZero},
                              .arguments = {.floats = {1, 1, 0.5, 0}},
                              .error = "must be below 1"},
                             {.name = "refuses_a_negative_iteration",
                              .inputs = {kZero, kZero, kZero},
                              .arguments = {.ints = {-1}},
                              .error = "cannot be negative"},
                             {.name = "refuses_some_settings_as_inputs",
                              .inputs = {kZero, kZero, kZero, single(1)},
                              .error = "needs at least 5 inputs"},
                         });

}  // namespace
}  // namespace nd4j::test
