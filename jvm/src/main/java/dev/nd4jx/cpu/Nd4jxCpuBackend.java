package dev.nd4jx.cpu;

import dev.nd4jx.engine.EngineBackend;
import dev.nd4jx.engine.EngineEnvironment;

/** What ND4J's service loader finds. */
public final class Nd4jxCpuBackend extends EngineBackend {
  public Nd4jxCpuBackend() {
    super(new HostAddresses(), new EngineEnvironment(true));
  }

  /** Turns DL4J's fused helpers on, unless the user has chosen. ND4J calls this once it has picked the backend. */
  @Override
  public void logBackendInit() {
    System.getProperties().putIfAbsent("org.eclipse.deeplearning4j.helpers.disable", "false");
    super.logBackendInit();
  }

  /** Above stock's CPU backend at 0, and below its CUDA backend at 100. */
  @Override
  public int getPriority() {
    return 10;
  }

  @Override
  public Class<?> getNDArrayClass() {
    return HostArray.class;
  }
}
