package dev.nd4jx.cuda;

import java.util.Comparator;
import java.util.ServiceLoader;
import org.nd4j.common.config.ND4JClassLoading;
import org.nd4j.common.io.Resource;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4jBackend;
import org.nd4j.linalg.jcublas.JCublasBackend;

/**
 * Stands for the best CPU backend once ours for CUDA has declined. Otherwise ND4J would next try stock's CUDA backend,
 * which comes with the classes that we extend, and which prints a stack trace when it finds no CUDA 11.
 */
public final class CpuFallbackBackend extends Nd4jBackend {
  private Nd4jBackend chosen;

  @Override
  public int getPriority() {
    return Nd4jxCudaBackend.PRIORITY - 1;
  }

  /** Throws an Error, since only that keeps ND4J from going on. */
  @Override
  public boolean isAvailable() {
    if (canRun()) return true;
    throw new LinkageError("nd4jx cannot use a GPU, and finds no CPU backend to take over: add dev.nd4jx:nd4jx-cpu");
  }

  @Override
  public boolean canRun() {
    chosen = ND4JClassLoading.loadService(Nd4jBackend.class)
                 .stream()
                 .map(ServiceLoader.Provider::get)
                 .filter(backend -> backend.getPriority() < getPriority() && !(backend instanceof JCublasBackend))
                 .sorted(Comparator.comparingInt(Nd4jBackend::getPriority).reversed())
                 .filter(Nd4jBackend::canRun)
                 .findFirst()
                 .orElse(null);
    return chosen != null;
  }

  @Override
  public boolean allowsOrder() {
    return chosen.allowsOrder();
  }

  @Override
  public Resource getConfigurationResource() {
    return chosen.getConfigurationResource();
  }

  @Override
  public Class<?> getNDArrayClass() {
    return chosen.getNDArrayClass();
  }

  @Override
  public Environment getEnvironment() {
    return chosen.getEnvironment();
  }

  @Override
  public String buildInfo() {
    return chosen.buildInfo();
  }

  @Override
  public void logBackendInit() {
    chosen.logBackendInit();
  }
}
