package dev.nd4jx.blas;

import dev.nd4jx.engine.AnonymousOp;
import dev.nd4jx.engine.CallFrame;
import dev.nd4jx.engine.Engine;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What levels 2 and 3 share: BLAS's letters, and the way from its special storage to ordinary matrices. */
final class Matrices {
  // Nd4jMatrixForm.
  static final int FULL = 0;
  static final int BAND = 1;
  static final int PACKED = 2;
  static final int SYMMETRIC = 4;
  private static final int UNIT_DIAGONAL = 8;

  private Matrices() {}

  /** Whether the letter is the first of the choices. */
  private static boolean chooses(char letter, String choices) {
    int choice = choices.indexOf(Character.toUpperCase(letter));
    if (choice < 0) throw new IllegalArgumentException("'" + letter + "' is not one of the letters " + choices);
    return choice == 0;
  }

  static boolean isLower(char triangle) {
    return chooses(triangle, "LU");
  }

  static boolean isLeft(char side) {
    return chooses(side, "LR");
  }

  static boolean transposes(char transpose) {
    return !chooses(transpose, "NTC");
  }

  static INDArray transposedIf(boolean transposed, INDArray a) {
    return transposed ? a.transpose() : a;
  }

  static int diagonalForm(char diagonal) {
    return chooses(diagonal, "UN") ? UNIT_DIAGONAL : 0;
  }

  static INDArray column(INDArray vector) {
    if (!vector.isVectorOrScalar()) throw new IllegalArgumentException(vector.shapeInfoToString() + " is not a vector");
    return vector.reshape(vector.length(), 1);
  }

  /** c = alpha * op(a) * op(b) + beta * c. */
  static void multiply(
      double alpha, INDArray a, boolean transposeA, INDArray b, boolean transposeB, double beta, INDArray c) {
    AnonymousOp product = new AnonymousOp("matmul", new INDArray[] {a, b}, transposeA ? 1 : 0, transposeB ? 1 : 0, 0);
    product.addTArgument(alpha, beta);
    product.addOutputArgument(c);
    Nd4j.exec(product);
  }

  static void multiply(double alpha, INDArray a, INDArray b, double beta, INDArray c) {
    multiply(alpha, a, false, b, false, beta, c);
  }

  static INDArray unpack(INDArray stored, int form, long below, long above, long rows, long columns) {
    INDArray dense = Nd4j.createUninitialized(stored.dataType(), new long[] {rows, columns}, 'f');
    CallFrame.call(at -> Engine.unpackMatrix(at[0], form, below, above, at[1]), stored, dense);
    return dense;
  }

  /** An n by n matrix of which one triangle is stored. A band has as many diagonals as its storage has rows. */
  static INDArray unpack(INDArray stored, int form, char triangle, long n) {
    long diagonals = (form & BAND) != 0 ? stored.size(0) - 1 : n;
    return isLower(triangle) ? unpack(stored, form, diagonals, 0, n, n) : unpack(stored, form, 0, diagonals, n, n);
  }

  /** Replaces one triangle with that of alpha * (x * y' + y * x') + beta * stored, or with no y of alpha * x * x'. */
  static void updateTriangle(
      double alpha, INDArray x, INDArray y, double beta, INDArray stored, int storage, char triangle) {
    long n = x.size(0);
    INDArray sum = unpack(stored, storage, triangle, n);
    multiply(alpha, x, false, y == null ? x : y, true, beta, sum);
    if (y != null) multiply(alpha, y, false, x, true, 1, sum);
    long below = isLower(triangle) ? n : 0;
    CallFrame.call(at -> Engine.packMatrix(at[0], storage, below, n - below, at[1]), sum, stored);
  }

  /** b = op(a) * b, or b = inverse(op(a)) * b, for a triangular a. */
  static void applyTriangle(boolean solves, INDArray stored, int form, char triangle, boolean transposed, INDArray b) {
    INDArray a = transposedIf(transposed, unpack(stored, form, triangle, b.size(0)));
    if (solves) {
      CallFrame.call(at -> Engine.solveTriangular(at[0], isLower(triangle) != transposed, at[1]), a, b);
    } else {
      multiply(1, a, b, 0, b);
    }
  }
}
