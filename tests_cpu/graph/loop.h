#pragma once

#include "graph/builder.h"

namespace nd4j::test {

// for (i = 0; i < limit; ++i) value = body(i, value)
inline std::string loop(GraphBuilder& g, int frame, const std::string& limit, const std::string& start,
                        const std::function<std::string(const std::string&, const std::string&)>& body) {
  const std::string tag = std::to_string(frame);
  const auto enter = [&](const std::string& value) { return g.logic("enter", {value}, "", frame); };
  const std::string i = g.logic("merge", {enter(g.constant(scalar(0))), "next_i" + tag});
  const std::string value = g.logic("merge", {enter(start), "next_value" + tag});
  const std::string goes_on = g.op("less", {i, enter(limit)});
  const std::string index = g.logic("switch", {i, goes_on}) + ":1";
  const std::string carried = g.logic("switch", {value, goes_on});
  g.logic("next_iteration", {g.op("add", {index, g.constant(scalar(1))})}, "next_i" + tag);
  g.logic("next_iteration", {body(index, carried + ":1")}, "next_value" + tag);
  return g.logic("exit", {carried});
}

}  // namespace nd4j::test
