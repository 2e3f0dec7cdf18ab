/* Runs model.fb, a small model whose input x has two columns, and prints its output y. */
#include <stdio.h>

#include "nd4j/c_graph.h"

int main(void) {
  static char bytes[1 << 16];
  FILE* file = fopen("model.fb", "rb");
  if (file == NULL) return perror("model.fb"), 1;
  const size_t length = fread(bytes, 1, sizeof bytes, file);
  fclose(file);

  float x[] = {1, 2};
  const int64_t shape[] = {1, 2};
  int64_t x_info[ND4J_MAX_SHAPE_INFO_LENGTH];
  nd4j_make_shape_info(ND4J_FLOAT32, 2, shape, NULL, x_info);
  const Nd4jNamedArray input = {"x", {x, x_info, sizeof x}};
  const char* const output = "y";

  Nd4jGraph* model = nd4j_graph_load(bytes, (int64_t)length, true);
  Nd4jResults* results = model == NULL ? NULL : nd4j_graph_run(model, &input, 1, &output, 1);
  if (results == NULL) return fprintf(stderr, "%s\n", nd4j_last_error()), 1;
  const float* y = nd4j_results_arrays(results)->array.data;
  printf("[[%g, %g, %g]]\n", y[0], y[1], y[2]);
  nd4j_results_free(results);
  nd4j_graph_free(model);
  return 0;
}
