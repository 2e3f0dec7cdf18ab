package dev.nd4jx.tests;

import org.nd4j.linalg.dataset.DataSet;

/** Prints "losses", a learner's name and its loss at each step, for each name given. */
public final class LossCurve {
  private static final int STEPS = 8;
  private static final int BATCH = 4;

  private LossCurve() {}

  /** On one batch, so that a few steps are enough to learn it. */
  static double[] of(String name) {
    Learner learner = Learner.named(name);
    DataSet batch = learner.batch(1, BATCH);
    double[] losses = new double[STEPS];
    for (int step = 0; step < STEPS; step++) {
      losses[step] = learner.loss(batch);
      learner.fit(batch);
    }
    return losses;
  }

  public static void main(String[] arguments) {
    for (String name : arguments) {
      StringBuilder line = new StringBuilder("losses " + name);
      for (double loss : of(name)) line.append(' ').append(loss);
      System.out.println(line);
    }
  }
}
