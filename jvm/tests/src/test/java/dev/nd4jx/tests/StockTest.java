package dev.nd4jx.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/** Comparisons with the stock backend, which runs in JVMs of its own. */
class StockTest {
  /** It has no op number, so no backend can run it. */
  private static final Set<String> UNUSABLE_CLASSES = Set.of("transforms.MaxOut");

  @Test
  void everyOpAgreesOrIsListed() throws IOException, ClassNotFoundException {
    Differential result = new Differential("");
    System.out.println(result);
    assertEquals(List.of(), result.unexplained);
    assertEquals(Set.of(), result.unusedRows);

    Set<String> missed =
        LegacyCases.opClasses().stream().map(LegacyCases::nameOf).collect(Collectors.toCollection(TreeSet::new));
    missed.removeAll(result.ran);
    assertEquals(UNUSABLE_CLASSES, missed, "legacy op classes that no case runs");

    Map<String, CustomOpDescriptor> named = Nd4j.getExecutioner().getCustomOperations();
    Stream<String> onlyInGraphs = named.keySet().stream().filter(op -> op.matches("Switch|invoke|.*_list"));
    Set<Long> hashes = Stream.concat(Stream.concat(result.compared.stream(), result.excused.stream()), onlyInGraphs)
                           .filter(named::containsKey)
                           .map(op -> named.get(op).getHash())
                           .collect(Collectors.toSet());
    assertEquals(List.of(),
        named.keySet().stream().filter(op -> !hashes.contains(named.get(op).getHash())).collect(Collectors.toList()),
        "named ops with no row in named-ops/ that runs on both backends");
  }

  @Test
  void comparisonSeesValuesShapesAndErrors() {
    assertNull(Differential.difference("FLOAT[2] 1.0 NaN", "FLOAT[2] 1.00001 NaN"));
    for (String wrong : List.of("FLOAT[2] 1.001 NaN", "FLOAT[2] 1.0 0.0", "FLOAT[2] Infinity NaN", "FLOAT[1,2] 1.0 NaN",
             "DOUBLE[2] 1.0 NaN", "error: no")) {
      assertNotNull(Differential.difference(wrong, "FLOAT[2] 1.0 NaN"), wrong);
    }
  }

  @Test
  void networksFollowStockAndFilesCrossOver(@TempDir File ours, @TempDir File stock) throws IOException {
    Jvm.ours().run(Exchange.class, "write", ours);
    Jvm.stock().variable("OMP_NUM_THREADS", "1").run(Exchange.class, "write", stock);
    for (Networks kind : Networks.values()) {
      assertArrayEquals(read(stock, kind + ".weights"), read(ours, kind + ".weights"), 1e-6, kind + "'s first weights");
      double[] expected = read(stock, kind + ".losses");
      double[] losses = read(ours, kind + ".losses");
      double worst = 0;
      for (int step = 0; step < losses.length; step++)
        worst = Math.max(worst, Math.abs(losses[step] / expected[step] - 1));
      System.out.printf("%s: the loss goes from %.4f to %.4f, within %.1e of stock's%n", kind, losses[0],
          losses[losses.length - 1], worst);
      assertTrue(worst < 1e-3, kind + " strays from stock's loss by " + worst);
      assertTrue(losses[losses.length - 1] < losses[0], kind + " does not learn");
    }
    Jvm.ours().run(Exchange.class, "read", stock);
    Jvm.stock().variable("OMP_NUM_THREADS", "1").run(Exchange.class, "read", ours);
  }

  private static double[] read(File folder, String name) throws IOException {
    return Samples.values(Nd4j.readBinary(new File(folder, name)));
  }
}
