package dev.nd4jx.tests;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Prints OpTimings on our backend beside stock at its best, worst ratio first. Arguments: the folder, a pattern. */
public final class OpBenchmark {
  private OpBenchmark() {}

  public static void main(String[] arguments) {
    String pattern = arguments.length > 1 ? arguments[1] : "";
    Map<String, Double> ours = measure(Jvm.ours(), arguments[0], pattern, true);
    Map<String, Double> stock = new LinkedHashMap<>();
    for (Jvm variant : Benchmark.stockVariants())
      measure(variant, arguments[0], pattern, false).forEach((row, time) -> stock.merge(row, time, Math::min));

    List<String> rows = new ArrayList<>(ours.keySet());
    rows.removeIf(row -> !stock.containsKey(row));
    rows.sort(Comparator.comparingDouble(row -> stock.get(row) / ours.get(row)));
    System.out.println("| Row | Stock, us | Ours, us | Stock / ours |\n|---|--:|--:|--:|");
    for (String row : rows)
      System.out.printf(
          "| %s | %.2f | %.2f | %.2f |%n", row, stock.get(row), ours.get(row), stock.get(row) / ours.get(row));
    ours.forEach((row, time) -> {
      if (!stock.containsKey(row)) System.out.printf("| %s | fails | %.2f | |%n", row, time);
    });
    for (String size : List.of(" small", " large")) {
      var logs = rows.stream()
                     .filter(row -> row.contains(size))
                     .mapToDouble(row -> Math.log(stock.get(row) / ours.get(row)))
                     .summaryStatistics();
      System.out.printf(
          "| Geometric mean of %d%s rows | | | %.2f |%n", logs.getCount(), size, Math.exp(logs.getAverage()));
    }
  }

  /** Carries on in a new JVM after a row that kills one. */
  private static Map<String, Double> measure(Jvm jvm, String folder, String pattern, boolean showsFailures) {
    Map<String, Double> times = new LinkedHashMap<>();
    String last = "";
    while (true) {
      StringBuilder output = new StringBuilder();
      int status = jvm.run(output, OpTimings.class, folder, pattern, last);
      String before = last;
      for (String line : output.toString().split("\n")) {
        String[] fields = line.split("\t");
        if (fields[0].equals("start")) last = fields[1];
        if (!fields[0].equals("row")) continue;
        if (!fields[2].startsWith(Recorder.ERROR)) {
          times.put(fields[1], Double.parseDouble(fields[2]));
        } else if (showsFailures) {
          System.out.println(fields[1] + " fails: " + fields[2]);
        }
      }
      if (status == 0) return times;
      if (showsFailures || last.equals(before))
        throw new AssertionError("OpTimings died after " + last + ":\n" + output);
    }
  }
}
