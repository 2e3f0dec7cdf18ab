package dev.nd4jx.tests;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import org.bytedeco.javacpp.BytePointer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Loops that close nothing. The argument names one, and it prints figures as "name=value". */
public final class Garbage {
  private static final int FOUR_MEGABYTES = 1 << 20;
  private static Object kept;

  private Garbage() {}

  public static void main(String[] arguments) throws IOException {
    switch (arguments[0]) {
      case "temporaries": temporaries(Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2])); break;
      case "aged": aged(); break;
      case "shapes": shapes(); break;
      default: throw new IllegalArgumentException(arguments[0]);
    }
    System.out.println("peak=" + Timings.peakMegabytes());
  }

  private static void temporaries(int gigabytes, int liveHeapMegabytes) {
    byte[][] live = new byte[liveHeapMegabytes << 13][];
    Arrays.setAll(live, i -> new byte[108]);
    kept = live;
    INDArray x = Nd4j.ones(FOUR_MEGABYTES);
    for (int half = 0; half < 2; half++) {
      long start = System.currentTimeMillis();
      long collecting = collectionMilliseconds();
      for (int i = 0; i < gigabytes * 128; i++) {
        if (x.add(i).getDouble(i) != i + 1) throw new AssertionError("wrong sum");
        // JavaCPP checks the size of the process whenever it allocates.
        new BytePointer(1).close();
      }
      long elapsed = System.currentTimeMillis() - start;
      System.out.println("collecting=" + 100.0 * (collectionMilliseconds() - collecting) / elapsed);
      System.out.println("microseconds=" + 1000 * elapsed / (gigabytes * 128));
    }
  }

  private static long collectionMilliseconds() {
    return ManagementFactory.getGarbageCollectorMXBeans()
        .stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionTime)
        .sum();
  }

  /** Arrays that live long enough to be promoted, which only a full collection then finds. */
  private static void aged() {
    INDArray[] recent = new INDArray[16];
    for (int i = 0; i < 1000; i++) recent[i % recent.length] = Nd4j.ones(FOUR_MEGABYTES);
  }

  /** Each pass has shapes and TAD packs that were never seen before. */
  private static void shapes() {
    INDArray table = Nd4j.ones(200_000);
    for (int rows = 1; rows <= 20_000; rows++) {
      INDArray matrix = Nd4j.create(table.data(), new long[] {rows + 1, 2}, new long[] {2, 1}, 0, 'c');
      if (matrix.tensorAlongDimension(rows, 1).sumNumber().intValue() != 2) throw new AssertionError("wrong sum");
    }
  }
}
