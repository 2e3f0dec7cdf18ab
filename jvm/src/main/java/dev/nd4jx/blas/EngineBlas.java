package dev.nd4jx.blas;

import dev.nd4jx.engine.Engine;
import org.nd4j.nativeblas.Nd4jBlas;

/** BLAS shares the engine's threads. */
public final class EngineBlas extends Nd4jBlas {
  private final Vendor vendor;

  public EngineBlas(Vendor vendor) {
    this.vendor = vendor;
  }

  @Override
  public void setMaxThreads(int count) {
    // The superclass's constructor calls this with the machine's cores, whatever the container allows.
    if (vendor != null) Engine.check(Engine.setThreadCount(count));
  }

  @Override
  public int getMaxThreads() {
    return Engine.threadCount();
  }

  @Override
  public int getBlasVendorId() {
    return vendor.ordinal();
  }

  @Override
  public boolean logOpenMPBlasThreads() {
    return false;
  }
}
