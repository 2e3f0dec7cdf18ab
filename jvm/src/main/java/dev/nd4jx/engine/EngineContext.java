package dev.nd4jx.engine;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ops.BaseOpContext;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;

/** An op context with no native half. It draws on the thread's generator until it is given a state of its own. */
final class EngineContext extends BaseOpContext {
  private boolean inPlace;
  private Random ownRandom;

  boolean isInPlace() {
    return inPlace;
  }

  Random random() {
    return ownRandom != null ? ownRandom : Nd4j.getRandom();
  }

  @Override
  public void markInplace(boolean reallyInplace) {
    inPlace = reallyInplace;
  }

  @Override
  public void setRngStates(long rootState, long nodeState) {
    if (ownRandom == null) ownRandom = Nd4j.getRandomFactory().getNewRandomInstance();
    ownRandom.setStates(rootState, nodeState);
  }

  @Override
  public Pair<Long, Long> getRngStates() {
    return Pair.of(random().rootState(), random().nodeState());
  }

  @Override
  public Pointer contextPointer() {
    throw new UnsupportedOperationException("this context lives in Java; NativeOps.createGraphContext makes a handle");
  }

  /** The engine picks its own kernels. */
  @Override
  public void allowHelpers(boolean reallyAllow) {}

  /** The engine always checks outputs. */
  @Override
  public void shapeFunctionOverride(boolean reallyOverride) {}

  @Override
  public void close() {}
}
