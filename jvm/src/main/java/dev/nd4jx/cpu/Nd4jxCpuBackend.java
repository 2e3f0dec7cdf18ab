package dev.nd4jx.cpu;

import dev.nd4jx.engine.EngineBackend;
import dev.nd4jx.engine.EngineEnvironment;
import org.nd4j.autodiff.samediff.SameDiff;

/** What ND4J's service loader finds. */
public final class Nd4jxCpuBackend extends EngineBackend {
  public Nd4jxCpuBackend() {
    super(new HostAddresses(), new EngineEnvironment(true));
  }

  /**
   * Turns on DL4J's fused helpers and the engine's graphs, unless the user has chosen. ND4J calls this once it has
   * picked the backend.
   */
  @Override
  public void logBackendInit() {
    System.getProperties().putIfAbsent("org.eclipse.deeplearning4j.helpers.disable", "false");
    if (Boolean.parseBoolean(System.getProperty("nd4jx.graphs.native", "true"))) {
      SameDiff.bindInferenceFactory(NativeSession::new);
    }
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
