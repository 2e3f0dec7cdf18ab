package dev.nd4jx.cpu;

import java.lang.ref.Cleaner;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.cpu.nativecpu.rng.CpuNativeRandom;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.nativeblas.OpaqueRandomGenerator;

/** Remembers the native generator's state, which every named op is given. The collector frees the generator. */
public final class HostRandom extends CpuNativeRandom {
  private static final Cleaner CLEANER = Cleaner.create();

  private boolean known;
  private long root;
  private long node;

  public HostRandom() {}

  public HostRandom(long seed) {
    super(seed);
  }

  public HostRandom(long seed, long unusedBufferLength) {
    super(seed);
  }

  @Override
  public void init() {
    super.init();
    OpaqueRandomGenerator handle = (OpaqueRandomGenerator) statePointer;
    CLEANER.register(this, () -> NativeOpsHolder.getInstance().getDeviceNativeOps().deleteRandomGenerator(handle));
  }

  @Override
  public void close() {}

  @Override
  public long rootState() {
    fetch();
    return root;
  }

  @Override
  public long nodeState() {
    fetch();
    return node;
  }

  private void fetch() {
    if (known) return;
    root = super.rootState();
    node = super.nodeState();
    known = true;
  }

  @Override
  public void setSeed(long value) {
    super.setSeed(value);
    known = false;
  }

  @Override
  public void setStates(long rootState, long nodeState) {
    super.setStates(rootState, nodeState);
    known = false;
  }

  @Override
  public Pointer getStatePointer() {
    known = false;
    return statePointer;
  }

  @Override
  public int nextInt() {
    int value = super.nextInt();
    known = false;
    return value;
  }

  @Override
  public long nextLong() {
    long value = super.nextLong();
    known = false;
    return value;
  }

  @Override
  public float nextFloat() {
    float value = super.nextFloat();
    known = false;
    return value;
  }

  @Override
  public double nextDouble() {
    double value = super.nextDouble();
    known = false;
    return value;
  }
}
