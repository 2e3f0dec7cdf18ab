package dev.nd4jx.engine;

import java.util.function.Supplier;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.BaseOpContext;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.guava.primitives.Booleans;

/**
 * An op context with no native half, unless its pointer is asked for. It draws on the thread's generator until it is
 * given a state of its own.
 */
final class EngineContext extends BaseOpContext {
  private final Supplier<OpContext> handles;
  private OpContext handle;
  private boolean inPlace;
  private Random ownRandom;

  EngineContext(Supplier<OpContext> handles) {
    this.handles = handles;
  }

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

  /** The handle holds what the context does now, until this is called again. */
  @Override
  public Pointer contextPointer() {
    if (handle == null) handle = handles.get();
    handle.purge();
    handle.setInputArrays(getInputArrays());
    handle.setOutputArrays(getOutputArrays());
    handle.setIArguments(getIArguments().stream().mapToLong(Long::longValue).toArray());
    handle.setTArguments(getTArguments().stream().mapToDouble(Double::doubleValue).toArray());
    handle.setBArguments(Booleans.toArray(getBArguments()));
    handle.setDArguments(getDArguments().toArray(new DataType[0]));
    handle.setRngStates(random().rootState(), random().nodeState());
    handle.markInplace(inPlace);
    return handle.contextPointer();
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
