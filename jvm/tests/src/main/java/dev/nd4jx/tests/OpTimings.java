package dev.nd4jx.tests;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * Times the rows of benchmarks/ops on whichever backend it finds. Arguments: that folder, a pattern for the rows, and
 * the row to resume after. Prints "row", the name and the microseconds between tabs, or an error in their place.
 */
public final class OpTimings {
  private static final int FINE_STEPS = 1 << 20;

  private OpTimings() {}

  public static void main(String[] arguments) {
    Map<String, Supplier<TabledCall>> rows = new LinkedHashMap<>();
    for (String size : new String[] {"small", "large"}) {
      for (String[] row : Tables.rows(Path.of(arguments[0]))) {
        String choice = size.equals("small") ? "$1" : "$2";
        String[] sized =
            Arrays.stream(row).map(cell -> cell.replaceAll("\\{([^:}]*):([^}]*)}", choice)).toArray(String[] ::new);
        for (String op : Tables.words(row, 0)) {
          String name = op + " " + size;
          while (rows.containsKey(name)) name += "'";
          rows.put(name, () -> new TabledCall(op, sized, 1, new Samples(DataType.FLOAT, Samples.Layout.C, FINE_STEPS)));
        }
      }
    }
    // Brings the JIT compiler to the code that all rows share, and the allocator to a steady state.
    for (String op : new String[] {"add", "maximum", "less"}) {
      TabledCall call = new TabledCall(op, new String[] {"3x4 3x4"}, 0, new Samples(DataType.FLOAT, Samples.Layout.C));
      Timings.repeat(call::run, 0.5);
    }
    Samples large = new Samples(DataType.FLOAT, Samples.Layout.C);
    Timings.repeat(new TabledCall("identity", new String[] {"1024x1024"}, 0, large)::run, 2);
    Pattern wanted = Pattern.compile(arguments[1]);
    String last = arguments[2];
    rows.keySet()
        .stream()
        .dropWhile(name -> !last.isEmpty() && !name.equals(last))
        .filter(name -> !name.equals(last) && wanted.matcher(name).find())
        .forEach(name -> {
          // The name goes first, so that it shows which row killed the JVM.
          System.out.println("start\t" + name);
          System.out.println("row\t" + name + "\t" + time(rows.get(name), name.contains(" large") ? 0.25 : 0.04));
        });
  }

  /** Large results need the longer warm-up, before the first collection gives their memory back for reuse. */
  private static String time(Supplier<TabledCall> row, double warmUpSeconds) {
    try {
      TabledCall call = row.get();
      double seconds = Timings.repeat(call::run, warmUpSeconds);
      return String.valueOf(1e6 * (seconds > 0.1 ? seconds : Timings.median(call::run, 0.006)));
    } catch (RuntimeException failure) {
      return Recorder.ERROR + failure.toString().replaceAll("\\s+", " ");
    }
  }
}
