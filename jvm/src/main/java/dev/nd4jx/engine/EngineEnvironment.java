package dev.nd4jx.engine;

import org.nd4j.linalg.factory.Environment;

/** The thread count and the memory limit reach the engine. It needs none of the hints, which are only remembered. */
public final class EngineEnvironment implements Environment {
  private static final int HOST_GROUP = 0;
  private static final long NO_LIMIT = -1;

  private final boolean onCpu;
  private volatile long memoryLimit = NO_LIMIT;
  private volatile boolean verbose;
  private volatile boolean debug;
  private volatile boolean profiling;
  private volatile boolean detectingLeaks;
  private volatile boolean helpersAllowed = true;
  private volatile int tadThreshold = 1;
  private volatile int elementwiseThreshold = 1024;

  public EngineEnvironment(boolean onCpu) {
    this.onCpu = onCpu;
  }

  @Override
  public boolean isCPU() {
    return onCpu;
  }

  @Override
  public int maxThreads() {
    return Engine.threadCount();
  }

  @Override
  public void setMaxThreads(int count) {
    Engine.check(Engine.setThreadCount(count));
  }

  @Override
  public int maxMasterThreads() {
    return maxThreads();
  }

  @Override
  public void setMaxMasterThreads(int count) {
    setMaxThreads(count);
  }

  @Override
  public synchronized void setMaxPrimaryMemory(long bytes) {
    memoryLimit = bytes > 0 ? bytes : NO_LIMIT;
    Engine.setMemoryLimit(memoryLimit);
  }

  /** A CPU has no other memory. */
  @Override
  public void setMaxSpecialMemory(long bytes) {
    if (!onCpu) setMaxPrimaryMemory(bytes);
  }

  @Override
  public void setMaxDeviceMemory(long bytes) {
    setMaxSpecialMemory(bytes);
  }

  @Override
  public void setGroupLimit(int group, long bytes) {
    if (isEngineMemory(group)) setMaxPrimaryMemory(bytes);
  }

  @Override
  public long getGroupLimit(int group) {
    return isEngineMemory(group) ? memoryLimit : NO_LIMIT;
  }

  private boolean isEngineMemory(int group) {
    return (group == HOST_GROUP) == onCpu;
  }

  @Override
  public void setDeviceLimit(int device, long bytes) {
    setMaxPrimaryMemory(bytes);
  }

  @Override
  public long getDeviceLimit(int device) {
    return Math.max(memoryLimit, 0);
  }

  @Override
  public long getDeviceCouner(int device) {
    return Engine.usedBytes();
  }

  @Override
  public boolean isVerbose() {
    return verbose;
  }

  @Override
  public void setVerbose(boolean enabled) {
    verbose = enabled;
  }

  @Override
  public boolean isDebug() {
    return debug;
  }

  @Override
  public void setDebug(boolean enabled) {
    debug = enabled;
  }

  @Override
  public boolean isProfiling() {
    return profiling;
  }

  @Override
  public void setProfiling(boolean enabled) {
    profiling = enabled;
  }

  @Override
  public boolean isDetectingLeaks() {
    return detectingLeaks;
  }

  @Override
  public void setLeaksDetector(boolean enabled) {
    detectingLeaks = enabled;
  }

  @Override
  public boolean helpersAllowed() {
    return helpersAllowed;
  }

  @Override
  public void allowHelpers(boolean enabled) {
    helpersAllowed = enabled;
  }

  @Override
  public boolean isDebugAndVerbose() {
    return debug && verbose;
  }

  @Override
  public int tadThreshold() {
    return tadThreshold;
  }

  @Override
  public void setTadThreshold(int threshold) {
    tadThreshold = threshold;
  }

  @Override
  public int elementwiseThreshold() {
    return elementwiseThreshold;
  }

  @Override
  public void setElementwiseThreshold(int threshold) {
    elementwiseThreshold = threshold;
  }

  /** ND4J asks for the version only to compare cuBLAS builds, and the engine brings its own BLAS. */
  @Override
  public int blasMajorVersion() {
    return 0;
  }

  @Override
  public int blasMinorVersion() {
    return 0;
  }

  @Override
  public int blasPatchVersion() {
    return 0;
  }
}
