package dev.nd4jx.tests;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Prints a table of Timings on our backend, with its default settings, beside stock at its best: for each row, the
 * best of its plain and oneDNN builds, with default threads and with one. PyTorch runs the same models. The
 * arguments choose Timings' parts.
 */
public final class Benchmark {
  private static final String MEMORY = " peak memory, MB";

  private Benchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> parts = new ArrayList<>(List.of(arguments));
    if (parts.isEmpty()) {
      parts.addAll(List.of("start", "small", "large"));
      parts.addAll(Learner.NAMES);
      parts.add("WORD2VEC");
    }
    System.out.println("| Row | Stock | PyTorch | Ours | Stock / ours |\n|---|--:|--:|--:|--:|");
    Map<String, List<Double>> ratios = new LinkedHashMap<>();
    for (String part : parts) {
      boolean isLearner = Learner.NAMES.contains(part);
      Map<String, Double> ours = measure(Jvm.ours(), part);
      Map<String, Double> torch = isLearner ? measurePyTorch(part) : Map.of();
      List<Map<String, Double>> runs = new ArrayList<>();
      for (Jvm stock : stockVariants()) runs.add(measure(stock, part));

      for (String row : ours.keySet()) {
        double stock = row.endsWith(MEMORY) ? fastest(runs).get(row)
                                            : runs.stream().mapToDouble(run -> run.get(row)).min().getAsDouble();
        String peer = torch.containsKey(row) ? String.format("%.3f", torch.get(row)) : "";
        double ratio = stock / ours.get(row);
        System.out.printf("| %s | %.3f | %s | %.3f | %.2f |%n", row, stock, peer, ours.get(row), ratio);
        String group = isLearner ? row.substring(part.length() + 1, row.indexOf(',')) : part;
        if (!row.endsWith(MEMORY)) ratios.computeIfAbsent(group, key -> new ArrayList<>()).add(ratio);
      }
    }
    ratios.forEach((group, values) -> {
      double mean = Math.exp(values.stream().mapToDouble(Math::log).sum() / values.size());
      if (values.size() > 1) System.out.printf("| %s, geometric mean | | | | %.2f |%n", group, mean);
    });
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
    return rowsOf(jvm.run(Timings.class, part));
  }

  private static Map<String, Double> measurePyTorch(String part) throws IOException, InterruptedException {
    Path benchmarks = Jvm.TARGET.resolve("../../../benchmarks");
    Process process =
        new ProcessBuilder(benchmarks.resolve("python.sh").toString(), benchmarks.resolve("models.py").toString(), part)
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) throw new IllegalStateException("PyTorch failed:\n" + output);
    return rowsOf(output);
  }

  private static Map<String, Double> rowsOf(String output) {
    Map<String, Double> rows = new LinkedHashMap<>();
    output.lines()
        .filter(line -> line.startsWith("row\t"))
        .map(line -> line.split("\t"))
        .forEach(fields -> rows.put(fields[1], Double.parseDouble(fields[2])));
    return rows;
  }
}
