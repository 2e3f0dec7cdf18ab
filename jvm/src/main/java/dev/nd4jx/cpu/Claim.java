package dev.nd4jx.cpu;

import dev.nd4jx.engine.Engine;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;

/**
 * Gives a block back to the engine, once: when its array is closed, or after the collector has found it unreachable.
 */
final class Claim extends PhantomReference<HostMemory> {
  private static final ReferenceQueue<HostMemory> UNREACHABLE = new ReferenceQueue<>();
  // A reference that is itself unreachable is never queued, so all open claims are in one list, under this lock.
  private static final Object LOCK = new Object();
  private static Claim newest;
  private static volatile long claimedBytes;
  private static volatile long lowWater;

  static {
    Thread reclaimer = new Thread(Claim::releaseForEver, "nd4jx-reclaimer");
    reclaimer.setDaemon(true);
    reclaimer.setContextClassLoader(null);
    reclaimer.start();
  }

  private final long address;
  private final long bytes;
  private Claim older;
  private Claim newer;
  private boolean released;

  Claim(HostMemory memory) {
    super(memory, UNREACHABLE);
    address = memory.address;
    bytes = memory.bytes;
    synchronized (LOCK) {
      older = newest;
      if (older != null) older.newer = this;
      newest = this;
      claimedBytes += bytes;
    }
  }

  void release() {
    synchronized (LOCK) {
      if (released) return;
      released = true;
      if (older != null) older.newer = newer;
      if (newer != null) newer.older = older;
      if (newest == this) newest = older;
      older = null;
      newer = null;
      claimedBytes -= bytes;
      if (claimedBytes < lowWater) lowWater = claimedBytes;
    }
    Engine.giveBlock(address, bytes);
  }

  static long claimedBytes() {
    return claimedBytes;
  }

  /** The least that has been claimed since the last reset: after a collection, an estimate of what is live. */
  static long lowWater() {
    return lowWater;
  }

  static void resetLowWater() {
    synchronized (LOCK) {
      lowWater = claimedBytes;
    }
  }

  static void releaseUnreachable() {
    for (Object claim; (claim = UNREACHABLE.poll()) != null;) ((Claim) claim).release();
  }

  private static void releaseForEver() {
    try {
      while (true) ((Claim) UNREACHABLE.remove()).release();
    } catch (InterruptedException stopped) {
      // The threads that allocate still release blocks whenever they prompt a collection.
    }
  }
}
