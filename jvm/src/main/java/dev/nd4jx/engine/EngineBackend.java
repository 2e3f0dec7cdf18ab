package dev.nd4jx.engine;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import org.bytedeco.javacpp.Loader;
import org.nd4j.common.config.ND4JSystemProperties;
import org.nd4j.common.io.ClassPathResource;
import org.nd4j.common.io.Resource;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4jBackend;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.slf4j.LoggerFactory;

/** A backend jar. Beside the subclass lie backend.properties, and a folder of libraries for each platform. */
public abstract class EngineBackend extends Nd4jBackend {
  private static final String JNI_LIBRARY = "libnd4jx_jni.so";
  private static boolean loaded;

  private final ArrayMemory memory;
  private final Environment environment;

  protected EngineBackend(ArrayMemory memory, Environment environment) {
    this.memory = memory;
    this.environment = environment;
  }

  /** Declines by exception: ND4J logs its message as one line, and tries the next backend. */
  @Override
  public boolean isAvailable() {
    synchronized (EngineBackend.class) {
      try {
        if (!loaded) loadLibraries();
        loaded = true;
        return true;
      } catch (IOException | LinkageError cause) {
        throw new IllegalStateException("nd4jx cannot load its native libraries: " + cause.getMessage(), cause);
      }
    }
  }

  private void loadLibraries() throws IOException {
    String platform = Loader.getPlatform();
    String names;
    try (InputStream contents = getClass().getResourceAsStream(platform + "/contents.txt")) {
      if (contents == null) throw new IOException("this jar has none for " + platform);
      names = new String(contents.readAllBytes(), StandardCharsets.UTF_8);
    }
    // They all go to one folder of JavaCPP's cache, where each finds the others.
    File folder = null;
    for (String name : names.split("\n")) {
      folder = Loader.cacheResource(getClass().getResource(platform + "/" + name)).getParentFile();
    }
    checkMachine(folder);
    System.load(new File(folder, JNI_LIBRARY).getPath());
    Engine.joinMemoryTrimming();
    CallFrame.useMemory(memory);
  }

  /** The last chance to decline and leave no JNI library behind, by an IllegalStateException. */
  protected void checkMachine(File libraries) {}

  @Override
  public boolean canRun() {
    try {
      return isAvailable();
    } catch (IllegalStateException declined) {
      return false;
    }
  }

  @Override
  public boolean allowsOrder() {
    return false;
  }

  @Override
  public Resource getConfigurationResource() {
    return new ClassPathResource("backend.properties", getClass());
  }

  @Override
  public Environment getEnvironment() {
    return environment;
  }

  @Override
  public String buildInfo() {
    return NativeOpsHolder.getInstance().getDeviceNativeOps().buildInfo();
  }

  @Override
  public void logBackendInit() {
    if (Boolean.parseBoolean(System.getProperty(ND4JSystemProperties.LOG_INITIALIZATION, "true"))) {
      LoggerFactory.getLogger(getClass()).info("{}", buildInfo());
    }
  }
}
