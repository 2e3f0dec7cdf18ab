package dev.nd4jx.cuda;

import dev.nd4jx.engine.EngineBackend;
import dev.nd4jx.engine.EngineEnvironment;
import java.io.File;
import org.nd4j.linalg.jcublas.JCublasNDArray;

/** What ND4J's service loader finds. */
public final class Nd4jxCudaBackend extends EngineBackend {
  /** Above stock's CUDA backend at 100. */
  static final int PRIORITY = 110;

  public Nd4jxCudaBackend() {
    super(new DeviceAddresses(), new EngineEnvironment(false));
  }

  /** Null if the calling thread's device can be used. */
  private static native String whyNoDevice();

  @Override
  protected void checkMachine(File libraries) {
    String probe = new File(libraries, "libnd4jx_probe.so").getPath();
    try {
      System.load(probe);
    } catch (UnsatisfiedLinkError cause) {
      throw new IllegalStateException("nd4jx needs CUDA 13's NVRTC, cuBLAS and cuSOLVER, through ldconfig or "
              + "LD_LIBRARY_PATH: " + cause.getMessage().replace(probe + ": ", ""),
          cause);
    }
    String reason = whyNoDevice();
    if (reason != null) throw new IllegalStateException("nd4jx: " + reason);
  }

  @Override
  public int getPriority() {
    return PRIORITY;
  }

  @Override
  public Class<?> getNDArrayClass() {
    return JCublasNDArray.class;
  }
}
