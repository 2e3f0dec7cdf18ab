#pragma once

#include <filesystem>

#include "nd4j/ndarray.h"

struct Examples {
  nd4j::NDArray pixels;  // uint8 [count, pixels in an image]
  nd4j::NDArray labels;  // uint8 [count]
};

struct Dataset {
  Examples training;
  Examples test;
};

// Reads the four MNIST-format IDX files, gzipped or not.
Dataset read_dataset(const std::filesystem::path& folder);
// Noisy copies of ten random pictures.
Dataset generate_dataset();
