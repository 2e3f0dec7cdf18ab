package dev.nd4jx.tests;

import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs the cases on whichever backend it finds, and writes a line for each: its name, then its results or its error,
 * between tabs. Arguments: the file, the op to resume after, a pattern for the cases to run, and one for those to
 * leave out. A case's name is "op variant DTYPE LAYOUT".
 */
public final class Recorder {
  static final String ERROR = "error: ";
  static final DataType[] FLOATS = {DataType.FLOAT, DataType.DOUBLE, DataType.HALF, DataType.BFLOAT16};
  static final DataType[] INTEGERS = {DataType.INT32, DataType.INT64, DataType.UINT8};
  static final DataType[] NUMBERS = join(FLOATS, INTEGERS);
  static final DataType[] ALL = join(NUMBERS, DataType.BOOL);

  interface Case {
    INDArray[] run(Samples samples) throws Exception;
  }

  interface Runnable {
    INDArray[] run() throws Exception;
  }

  private final Map<String, Runnable> cases = new LinkedHashMap<>();

  private Recorder() {}

  private static DataType[] join(DataType[] first, DataType... second) {
    DataType[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }

  void add(String name, DataType[] types, Case body) {
    for (DataType type : types) {
      for (Samples.Layout layout : Samples.Layout.values()) {
        cases.put(name + " " + type + " " + layout, () -> body.run(new Samples(type, layout)));
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    Recorder recorder = new Recorder();
    LegacyCases.addTo(recorder);
    NamedCases.addTo(recorder);
    ClientCases.addTo(recorder);
    String resumeAfter = arguments[1];
    Pattern wanted = Pattern.compile(arguments[2]);
    Pattern unwanted = Pattern.compile(arguments[3]);
    try (PrintStream out = new PrintStream(arguments[0], StandardCharsets.UTF_8)) {
      recorder.cases.entrySet()
          .stream()
          .dropWhile(entry -> !entry.getKey().startsWith(resumeAfter))
          .dropWhile(entry -> !resumeAfter.isEmpty() && entry.getKey().startsWith(resumeAfter))
          .filter(entry -> wanted.matcher(entry.getKey()).find() && !unwanted.matcher(entry.getKey()).matches())
          .forEach(entry -> {
            // The name goes first, so that it shows which case killed the JVM.
            out.print(entry.getKey());
            out.println(outcome(entry.getValue()));
          });
    }
  }

  private static String outcome(Runnable body) {
    StringBuilder text = new StringBuilder();
    try {
      Nd4j.getRandom().setSeed(12345);
      for (INDArray result : body.run()) {
        text.append('\t').append(result.dataType()).append(Arrays.toString(result.shape()).replace(" ", ""));
        for (double value : Samples.values(result)) text.append(' ').append(value);
      }
      return text.toString();
    } catch (Exception | LinkageError failure) {
      Throwable cause = failure;
      while (cause.getCause() != null) cause = cause.getCause();
      return "\t" + ERROR + cause.toString().replaceAll("\\s+", " ");
    }
  }
}
