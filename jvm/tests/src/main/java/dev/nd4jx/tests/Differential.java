package dev.nd4jx.tests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Runs Recorder's cases on stock and on our backend, and compares them. A case that stock refuses proves nothing, and
 * one that matches a row of stock-differences/ may differ. The argument, if any, is a pattern for the cases to run.
 */
public final class Differential {
  /** Relative to the larger of 1 and the value. Stock's double maths has constants of float precision. */
  private static final Map<String, Double> TOLERANCES =
      Map.of("FLOAT", 2e-5, "DOUBLE", 1e-6, "HALF", 1e-2, "BFLOAT16", 8e-2);
  private static final String CRASH = "crash";

  /** Differences that no row explains. */
  final List<String> unexplained = new ArrayList<>();
  /** Rows that explain nothing. */
  final Set<String> unusedRows = new TreeSet<>();
  /** The ops with a result on our backend, and those with one on stock too. */
  final Set<String> ran = new TreeSet<>();
  final Set<String> compared = new TreeSet<>();
  /** The ops with a result on our backend in a case that stock is known to refuse or die of. */
  final Set<String> excused = new TreeSet<>();
  private final List<Pattern> excuses = new ArrayList<>();
  private final Set<String> tried = new TreeSet<>();
  private int agreed;
  private int explained;
  private int refusedByStock;

  Differential(String wanted) throws IOException {
    List<Pattern> rows = new ArrayList<>();
    List<String> fatal = new ArrayList<>();
    for (String[] row : Tables.resources("stock-differences")) {
      if (row[1].startsWith(CRASH)) {
        fatal.add(row[0]);
        excuses.add(Pattern.compile(row[0]));
      } else if (row[1].startsWith("refused")) {
        excuses.add(Pattern.compile(row[0]));
      } else {
        rows.add(Pattern.compile(row[0]));
        unusedRows.add(row[0]);
      }
    }
    Map<String, String> ours = record(Jvm.ours(), "ours", wanted, "");
    Map<String, String> stock =
        record(Jvm.stock().variable("OMP_NUM_THREADS", "1"), "stock", wanted, String.join("|", fatal));
    ours.forEach((name, outcome) -> judge(name, outcome, stock.getOrDefault(name, Recorder.ERROR), rows));
  }

  /** The ops that have cases, but none with a result on both backends, and no row that says why. */
  Set<String> unmatched() {
    Set<String> ops = new TreeSet<>(tried);
    ops.removeAll(compared);
    ops.removeAll(excused);
    return ops;
  }

  private void judge(String name, String ours, String stock, List<Pattern> rows) {
    String op = name.split(" ")[0];
    tried.add(op);
    if (!ours.startsWith(Recorder.ERROR)) ran.add(op);
    if (!ours.startsWith(Recorder.ERROR) && !stock.startsWith(Recorder.ERROR)) compared.add(op);
    if (!ours.startsWith(Recorder.ERROR) && excuses.stream().anyMatch(row -> row.matcher(name).matches()))
      excused.add(op);
    String difference =
        ours.equals(CRASH) || stock.equals(CRASH) ? ours + " against " + stock : difference(ours, stock);
    if (stock.startsWith(Recorder.ERROR) && !ours.equals(CRASH)) {
      refusedByStock++;
    } else if (difference == null) {
      agreed++;
    } else {
      Pattern row = rows.stream().filter(pattern -> pattern.matcher(name).matches()).findFirst().orElse(null);
      if (row == null || ours.equals(CRASH)) {
        unexplained.add(name + ": " + difference);
      } else {
        explained++;
        unusedRows.remove(row.pattern());
      }
    }
  }

  /** Carries on with the next op, in a new JVM, after a case that kills one. */
  static Map<String, String> record(Jvm jvm, String label, String wanted, String unwanted) throws IOException {
    Map<String, String> outcomes = new LinkedHashMap<>();
    Path file = Jvm.TARGET.resolve(label + ".tsv");
    jvm.options("-Dorg.slf4j.simpleLogger.defaultLogLevel=off", "-XX:TieredStopAtLevel=1");
    String resumeAfter = "";
    while (true) {
      Files.deleteIfExists(file);
      StringBuilder output = new StringBuilder();
      int status = jvm.run(output, Recorder.class, file, resumeAfter, wanted, unwanted);
      List<String> lines = Files.exists(file) ? Files.readAllLines(file) : List.of();
      for (String line : lines) {
        String[] parts = line.split("\t", 2);
        outcomes.put(parts[0], parts.length == 2 ? parts[1] : CRASH);
      }
      if (status == 0) return outcomes;
      if (lines.isEmpty()) throw new AssertionError("Recorder cannot run on " + label + ":\n" + output);
      String last = lines.get(lines.size() - 1);
      System.out.println("The JVM with " + label + " died in " + last);
      resumeAfter = last.substring(0, last.indexOf(' ') + 1);
    }
  }

  /** Null if the two agree. */
  static String difference(String ours, String stock) {
    if (ours.startsWith(Recorder.ERROR) || stock.startsWith(Recorder.ERROR)) return ours;
    String[] ourArrays = ours.split("\t");
    String[] stockArrays = stock.split("\t");
    if (ourArrays.length != stockArrays.length) return ourArrays.length + " results, not " + stockArrays.length;
    for (int result = 0; result < ourArrays.length; result++) {
      String[] a = ourArrays[result].split(" ");
      String[] b = stockArrays[result].split(" ");
      if (!a[0].equals(b[0])) return "result " + result + " is " + a[0] + ", not " + b[0];
      double tolerance = TOLERANCES.getOrDefault(a[0].substring(0, a[0].indexOf('[')), 0.0);
      for (int i = 1; i < a.length; i++) {
        double x = Double.parseDouble(a[i]);
        double y = Double.parseDouble(b[i]);
        boolean close = Math.abs(x - y) <= tolerance * Math.max(1, Math.min(Math.abs(x), Math.abs(y)));
        if (!close && !a[i].equals(b[i])) return "result " + result + " has " + x + " at " + (i - 1) + ", not " + y;
      }
    }
    return null;
  }

  @Override
  public String toString() {
    return String.format("%d cases of %d ops agree, %d differ as listed, %d differ otherwise, and stock refuses %d.",
        agreed, compared.size(), explained, unexplained.size(), refusedByStock);
  }

  public static void main(String[] arguments) throws IOException {
    Differential result = new Differential(arguments.length > 0 ? arguments[0] : "");
    result.unexplained.forEach(System.out::println);
    result.unmatched().forEach(op -> System.out.println(op + ": no case runs on both backends"));
    System.out.println(result);
    System.exit(result.unexplained.isEmpty() ? 0 : 1);
  }
}
