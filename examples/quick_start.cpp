#include <iostream>

#include "nd4j/nd4j.h"

int main() {
  const nd4j::NDArray x = nd4j::arange(6.0).reshape({2, 3});
  const nd4j::NDArray y = relu(x * 2 - 3) + 1;  // One pass, with no temporaries.
  std::cout << matmul(y, x.T()) << "\n";        // [[5, 17], [22, 76]]
  std::cout << sum(x * y, 1) << "\n";           // [5, 76]
}
