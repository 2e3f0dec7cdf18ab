// Runs model.fb, whose input x has two columns, and prints its output y.

#include <iostream>

#include "nd4j/graph.h"
#include "nd4j/nd4j.h"

int main() try {
  const nd4j::NDArray x = nd4j::array({1.0F, 2.0F}).reshape({1, 2});
  const nd4j::Graph model = nd4j::Graph::load("model.fb");
  const nd4j::NDArray y = model.run({{"x", x}}, {"y"}).at("y");
  std::cout << y << "\n";
} catch (const nd4j::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
