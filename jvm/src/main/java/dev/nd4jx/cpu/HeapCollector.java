package dev.nd4jx.cpu;

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import javax.management.JMException;
import javax.management.ObjectName;

/** The ways to make the JVM collect. Each then releases the blocks that the collection found. */
final class HeapCollector {
  private static final int BALLAST_BYTES = 32 << 10;
  private static final long QUEUE_WAIT_MILLISECONDS = 100;
  private static volatile byte[] ballast;

  private HeapCollector() {}

  /** Java has no call for a young collection, but filling the young generation brings one. */
  static void collectYoung() {
    collect(witness -> {
      long left = Runtime.getRuntime().maxMemory();
      for (; left > 0 && witness.isAlive(); left -= BALLAST_BYTES) ballast = new byte[BALLAST_BYTES];
    });
  }

  /** Returns false if the JVM ignores the request, as under -XX:+DisableExplicitGC. */
  static boolean collectAll() {
    return collect(witness -> System.gc());
  }

  /** For when memory is about to run out. */
  static void forceCollectAll() {
    if (!collectAll() && !collect(witness -> runDiagnosticCommand()))
      collectYoung();
  }

  private static void runDiagnosticCommand() {
    try {
      ManagementFactory.getPlatformMBeanServer().invoke(
          new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcRun", null, null);
    } catch (JMException | LinkageError absent) {
      // Not every JVM has the command, and the caller sees that nothing was collected.
    }
  }

  private interface Method {
    void prompt(Witness witness);
  }

  /** An object that the next collection finds unreachable. */
  private static final class Witness {
    final ReferenceQueue<Object> queue = new ReferenceQueue<>();
    final Reference<Object> reference = new WeakReference<>(new Object(), queue);

    boolean isAlive() {
      return reference.get() != null;
    }
  }

  private static boolean collect(Method method) {
    Witness witness = new Witness();
    method.prompt(witness);
    if (witness.isAlive())
      return false;
    try {
      // Another thread queues the references, ours among the claims.
      witness.queue.remove(QUEUE_WAIT_MILLISECONDS);
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    }
    Claim.releaseUnreachable();
    Reference.reachabilityFence(witness);
    return true;
  }
}
