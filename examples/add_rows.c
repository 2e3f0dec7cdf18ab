/* Adds a row to a matrix through the C interface, on the caller's own memory. */
#include <stdio.h>

#include "nd4j/c_api.h"

int main(void) {
  float matrix[2][3] = {{1, 2, 3}, {4, 5, 6}};
  float row[3] = {10, 20, 30};
  const int64_t shape[] = {2, 3};
  int64_t matrix_info[ND4J_MAX_SHAPE_INFO_LENGTH];
  int64_t row_info[ND4J_MAX_SHAPE_INFO_LENGTH];
  int64_t add = 0;

  const Nd4jArray arrays[] = {{matrix, matrix_info, sizeof matrix}, {row, row_info, sizeof row}};
  const Nd4jOpCall in_place = {.inputs = arrays, .input_count = 2, .outputs = arrays, .output_count = 1};
  if (nd4j_make_shape_info(ND4J_FLOAT32, 2, shape, NULL, matrix_info) != 0 ||
      nd4j_make_shape_info(ND4J_FLOAT32, 1, shape + 1, NULL, row_info) != 0 || nd4j_find_op("add", &add) != 0 ||
      nd4j_run_op(add, &in_place) != 0) {
    fprintf(stderr, "%s\n", nd4j_last_error());
    return 1;
  }

  for (int i = 0; i < 2; ++i) printf("%g %g %g\n", matrix[i][0], matrix[i][1], matrix[i][2]);
  return 0;
}
