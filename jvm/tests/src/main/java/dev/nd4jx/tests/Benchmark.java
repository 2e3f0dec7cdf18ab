package dev.nd4jx.tests;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Prints a table of Timings on our backend, with its default settings, beside stock at its best: for each row, the
 * best of its plain and oneDNN builds, with default threads and with one. The arguments choose Timings' parts.
 */
public final class Benchmark {
  private static final String MEMORY = " peak memory, MB";

  private Benchmark() {}

  public static void main(String[] arguments) {
    String[] parts =
        arguments.length > 0 ? arguments : new String[] {"start", "small", "large", "MLP", "LENET", "LSTM"};
    System.out.println("| Row | Stock | Ours | Stock / ours |\n|---|--:|--:|--:|");
    for (String part : parts) {
      Map<String, Double> ours = measure(Jvm.ours(), part);
      List<Map<String, Double>> runs = new ArrayList<>();
      for (Jvm stock : stockVariants()) runs.add(measure(stock, part));

      double logSum = 0;
      for (String row : ours.keySet()) {
        double stock = row.endsWith(MEMORY) ? fastest(runs).get(row)
                                            : runs.stream().mapToDouble(run -> run.get(row)).min().getAsDouble();
        System.out.printf("| %s | %.2f | %.2f | %.2f |%n", row, stock, ours.get(row), stock / ours.get(row));
        if (!row.endsWith(MEMORY)) logSum += Math.log(stock / ours.get(row));
      }
      if (ours.size() > 2)
        System.out.printf("| %s, geometric mean | | | %.2f |%n", part, Math.exp(logSum / (ours.size() - 1)));
    }
  }

  static List<Jvm> stockVariants() {
    List<Jvm> variants = new ArrayList<>(List.of(Jvm.stock(), Jvm.stock().variable("OMP_NUM_THREADS", "1")));
    if (Files.exists(Jvm.TARGET.resolve("stock-onednn"))) {
      variants.add(oneDnn());
      variants.add(oneDnn().variable("OMP_NUM_THREADS", "1"));
    }
    return variants;
  }

  private static Jvm oneDnn() {
    return Jvm.stock().without("nd4j-native-1.0.0-M2.1-").with("stock-onednn");
  }

  /** Memory comes from the same run as the time. */
  private static Map<String, Double> fastest(List<Map<String, Double>> runs) {
    return runs.stream().min((a, b) -> Double.compare(logTime(a), logTime(b))).get();
  }

  private static double logTime(Map<String, Double> run) {
    return run.keySet().stream().filter(row -> !row.endsWith(MEMORY)).mapToDouble(row -> Math.log(run.get(row))).sum();
  }

  private static Map<String, Double> measure(Jvm jvm, String part) {
    // A first run unpacks the native libraries into JavaCPP's cache.
    if (part.equals("start")) jvm.run(Timings.class, part);
    Map<String, Double> rows = new LinkedHashMap<>();
    jvm.run(Timings.class, part)
        .lines()
        .filter(line -> line.startsWith("row\t"))
        .map(line -> line.split("\t"))
        .forEach(fields -> rows.put(fields[1], Double.parseDouble(fields[2])));
    return rows;
  }
}
