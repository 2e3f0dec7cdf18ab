package dev.nd4jx.cuda;

import dev.nd4jx.engine.Engine;
import org.nd4j.jita.memory.CudaMemoryManager;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The two calls that do nothing in stock's manager. */
public final class DeviceMemoryManager extends CudaMemoryManager {
  @Override
  public void memset(INDArray array) {
    array.assign(0);
  }

  @Override
  public synchronized void purgeCaches() {
    Engine.trimCaches();
  }
}
