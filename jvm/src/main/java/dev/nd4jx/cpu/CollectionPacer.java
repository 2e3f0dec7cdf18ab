package dev.nd4jx.cpu;

import dev.nd4jx.engine.Engine;
import java.util.function.Supplier;
import org.bytedeco.javacpp.Pointer;

/**
 * Prompts collections as off-heap garbage grows. An array's Java objects are too small to cause one, and until there is
 * one, every temporary takes fresh pages, which cost more than most ops.
 */
final class CollectionPacer {
  private static final long LEAST_BUDGET = 32L << 20;
  // Between these two, the most garbage is the size of the heap, since a larger heap takes longer to collect.
  private static final long SMALL_HEAP_BUDGET = 512L << 20;
  private static final long LARGE_HEAP_BUDGET = 2L << 30;
  private static final double GREATEST_SHARE_OF_TIME = 0.05;
  // A full collection costs about what filling this much of the heap does, plus 8 bytes for each that is live.
  private static final long FULL_COLLECTION_BYTES = 48L << 20;
  private static final int ATTEMPTS = 3;

  /** The garbage that keeps collection within its share of the time. */
  private static long budget = LEAST_BUDGET;
  /** How far the claimed bytes may rise above their low water before the next collection. */
  private static volatile long allowance;
  /** What was live after the last full collection. Negative until the next collection can tell. */
  private static long liveAfterFull;
  private static long liveHeap = Long.MAX_VALUE;
  private static long lastEnd = System.nanoTime();

  static {
    setAllowance();
  }

  private CollectionPacer() {}

  static long takeBlock(long bytes, boolean zeroed) {
    if (isDue()) collect();
    long address = Engine.takeBlock(bytes, zeroed);
    return address != 0 ? address : retrying(() -> {
      long retried = Engine.takeBlock(bytes, zeroed);
      if (retried == 0) throw Engine.failure();
      return retried;
    });
  }

  /** Repeats an allocation that fails, after freeing all that can be freed. */
  static <T> T retrying(Supplier<T> allocation) {
    for (int attempt = 1;; attempt++) {
      try {
        return allocation.get();
      } catch (RuntimeException failure) {
        if (attempt == ATTEMPTS) throw failure;
        HeapCollector.forceCollectAll();
        Engine.trimCaches();
      }
    }
  }

  private static boolean isDue() {
    return Claim.claimedBytes() - Claim.lowWater() > allowance;
  }

  private static synchronized void collect() {
    if (!isDue()) return;
    long start = System.nanoTime();
    long live = Claim.lowWater();
    liveAfterFull = liveAfterFull < 0 ? live : Math.min(liveAfterFull, live);
    // Arrays that died in the old generation survive young collections, and so look live.
    long promoted = live - liveAfterFull;
    long freeHeap = Runtime.getRuntime().freeMemory();
    boolean fullIsCheaper = FULL_COLLECTION_BYTES + 8 * Math.min(liveHeap, HeapCollector.usedHeap()) < freeHeap;
    if (promoted > Math.min(Math.max(liveAfterFull, SMALL_HEAP_BUDGET), Math.max(headroom() / 2, live / 8))) {
      HeapCollector.forceCollectAll();
      liveAfterFull = -1;
    } else if (fullIsCheaper && HeapCollector.collectAll()) {
      liveAfterFull = -1;
    } else {
      HeapCollector.collectYoung();
    }
    liveHeap = HeapCollector.usedHeap();
    Claim.resetLowWater();

    long end = System.nanoTime();
    double share = (double) (end - start) / (end - lastEnd);
    lastEnd = end;
    long greatest = Math.max(SMALL_HEAP_BUDGET, Math.min(Runtime.getRuntime().totalMemory(), LARGE_HEAP_BUDGET));
    if (share > GREATEST_SHARE_OF_TIME) budget = Math.min(2 * budget, greatest);
    if (share < GREATEST_SHARE_OF_TIME / 4) budget = Math.max(budget / 2, LEAST_BUDGET);
    setAllowance();
  }

  private static void setAllowance() {
    long room = Math.max(headroom() / 4, LEAST_BUDGET / 4);
    // While the live data grows, collections find nothing, so space them in proportion to it.
    long live = Math.max(liveAfterFull, 0);
    allowance = Math.max(Math.min(Math.max(budget, live / 4), room), live / 32);
    Engine.setCacheLimit(Math.min(budget, room) * 5 / 4);
  }

  /** What JavaCPP's limit on the process leaves for garbage and caches. */
  private static long headroom() {
    long limit = Pointer.maxPhysicalBytes() > 0 ? Pointer.maxPhysicalBytes() : 2 * Runtime.getRuntime().maxMemory();
    long garbage = Claim.claimedBytes() - Claim.lowWater();
    return limit - (Pointer.physicalBytes() - Engine.cachedBytes() - garbage);
  }
}
