#include "legacy/NativeOps.h"
#include "nd4j/io.h"
#include "target.h"

void try_input(std::span<const uint8_t> bytes) {
  const std::filesystem::path file = file_with(bytes);
  void* image = numpyFromFile(file.c_str());
  const bool has_image = image != nullptr;
  deleteNPArrayStruct(loadNpyFromHeader(image));
  releaseNumpy(image);

  const nd4j::NDArray array = nd4j::load_npy(file);
  // The two readers agree on what is valid, and every element can be read.
  if (!has_image || array.copy().bytes() > bytes.size()) std::abort();
}
