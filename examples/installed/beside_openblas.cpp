// A host with its own OpenBLAS and OpenMP. Its threads use both libraries at once, and its settings stay as they were.

#include <cblas.h>
#include <omp.h>

#include <iostream>

#include "nd4j/graph.h"
#include "nd4j/nd4j.h"

int main() {
  constexpr int kSide = 300;
  constexpr int kThreads = 3;
  omp_set_num_threads(kThreads);
  openblas_set_num_threads(kThreads);
  const nd4j::Graph model = nd4j::Graph::load("model.fb");
  const nd4j::NDArray x = nd4j::array({1.0F, 2.0F}).reshape({1, 2});
  // Whole numbers, so that both products are exact.
  const nd4j::NDArray a = nd4j::arange(kSide * kSide, nd4j::DType::Float64).reshape({kSide, kSide});
  const auto agrees = [&] {
    const nd4j::NDArray product = nd4j::zeros({kSide, kSide}, nd4j::DType::Float64);
    const auto* values = static_cast<const double*>(a.data());
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSide, kSide, kSide, 1, values, kSide, values, kSide, 0,
                static_cast<double*>(product.data()), kSide);
    return max(abs(matmul(a, a) - product)).item<double>() == 0 && model.run({{"x", x}}, {"y"}).at("y").size() == 3;
  };

  bool all_agree = agrees();
#pragma omp parallel for reduction(&& : all_agree)
  for (int i = 0; i < 12; ++i) all_agree = agrees() && all_agree;
  if (!all_agree || omp_get_max_threads() != kThreads || openblas_get_num_threads() != kThreads) {
    std::cerr << "the libraries disturb each other\n";
    return 1;
  }
  std::cout << model.run({{"x", x}}, {"y"}).at("y") << "\n";
}
