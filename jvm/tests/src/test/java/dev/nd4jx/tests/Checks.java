package dev.nd4jx.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

final class Checks {
  private Checks() {}

  static INDArray vector(double... values) {
    return Nd4j.createFromArray(values);
  }

  static INDArray matrix(long rows, double... values) {
    return vector(values).reshape(rows, values.length / rows);
  }

  /** In row-major order. */
  static void assertValues(INDArray actual, double... expected) {
    assertArrayEquals(expected, Samples.values(actual), 1e-6);
  }

  /** Also checks that the failure leaves nothing behind for the next call. */
  static void assertFails(String message, Executable call) {
    RuntimeException failure = assertThrows(RuntimeException.class, call);
    assertTrue(String.valueOf(failure.getMessage()).contains(message), failure.toString());
    assertValues(Nd4j.sort(vector(2, 1).add(1), true), 2, 3);
  }
}
