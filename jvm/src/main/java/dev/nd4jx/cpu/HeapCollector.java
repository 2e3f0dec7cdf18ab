package dev.nd4jx.cpu;

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import javax.management.JMException;
import javax.management.ObjectName;

/** The ways to make the JVM collect. Each then releases the blocks that the collection found. */
final class HeapCollector {
  private static final int BALLAST_BYTES = 64 << 10;
  private static final long QUEUE_WAIT_MILLISECONDS = 100;
  private static volatile byte[] ballast;

  private HeapCollector() {}

  /** Java has no call for a young collection, but filling the young generation brings one. */
  static void collectYoung() {
    collect(() -> {
      long before = 0;
      for (long left = Runtime.getRuntime().maxMemory(); left > 0; left -= BALLAST_BYTES) {
        long used = usedHeap();
        if (used < before - BALLAST_BYTES) return;
        before = used;
        ballast = new byte[BALLAST_BYTES];
      }
    });
  }

  static long usedHeap() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  /** Returns false if the JVM ignores the request, as under -XX:+DisableExplicitGC. */
  static boolean collectAll() {
    return collect(System::gc);
  }

  /** For when memory is about to run out. */
  static void forceCollectAll() {
    if (!collectAll() && !collect(HeapCollector::runDiagnosticCommand)) collectYoung();
  }

  private static void runDiagnosticCommand() {
    try {
      ManagementFactory.getPlatformMBeanServer().invoke(
          new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcRun", null, null);
    } catch (JMException | LinkageError absent) {
      // Not every JVM has the command, and the caller sees that nothing was collected.
    }
  }

  /** Returns whether a collection found an object that became unreachable just before the prompt. */
  private static boolean collect(Runnable prompt) {
    ReferenceQueue<Object> queue = new ReferenceQueue<>();
    Reference<Object> witness = new WeakReference<>(new Object(), queue);
    prompt.run();
    boolean collected = witness.get() == null;
    try {
      // Another thread queues the references, the witness among the claims.
      if (collected) queue.remove(QUEUE_WAIT_MILLISECONDS);
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    }
    Claim.releaseUnreachable();
    Reference.reachabilityFence(witness);
    return collected;
  }
}
