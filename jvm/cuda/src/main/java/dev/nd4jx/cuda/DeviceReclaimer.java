package dev.nd4jx.cuda;

import dev.nd4jx.engine.Engine;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Prompts collections. Only they free an array that is never closed, and the JVM cannot see the device filling. */
final class DeviceReclaimer {
  private static final int ATTEMPTS = 4;
  /** For ND4J's threads to free what a collection found. */
  private static final long PAUSE_MILLISECONDS = 50;

  private final AtomicLong bytesSinceCollection = new AtomicLong();
  private final long allowance;

  /** Garbage gets a quarter of the device, so that ops still find room for their own temporaries. */
  DeviceReclaimer(long deviceBytes) {
    allowance = deviceBytes / 4;
  }

  /** The allocation fails by throwing, or by returning null with the cause left in the engine. */
  <T> T allocate(long bytes, Supplier<T> allocation) {
    if (bytesSinceCollection.addAndGet(Math.max(bytes, 0)) > allowance) collect();
    for (int attempt = 1;; attempt++) {
      try {
        T memory = allocation.get();
        if (memory == null) throw Engine.failure();
        return memory;
      } catch (RuntimeException failure) {
        if (attempt == ATTEMPTS) throw failure;
        collect();
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(attempt * PAUSE_MILLISECONDS));
      }
    }
  }

  private void collect() {
    bytesSinceCollection.set(0);
    System.gc();
  }
}
