package dev.nd4jx.tests;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** The calls that named-ops.txt describes. */
final class NamedCases {
  private static final Map<String, DataType[]> TYPES = Map.of("floats", Recorder.FLOATS, "integers", Recorder.INTEGERS,
      "numbers", Recorder.NUMBERS, "all", Recorder.ALL, "bool", new DataType[] {DataType.BOOL});

  private NamedCases() {}

  static void addTo(Recorder recorder) {
    for (String[] row : Differential.table("named-ops.txt")) {
      String variant = String.join("|", Arrays.copyOfRange(row, 2, row.length)).replace(' ', ',');
      for (String name : words(row, 0)) {
        recorder.add(name + " " + variant, TYPES.get(row[1]), samples -> run(name, row, samples));
      }
    }
  }

  private static String[] words(String[] row, int column) {
    return column < row.length && !row[column].isEmpty() ? row[column].split("\\s+") : new String[0];
  }

  private static INDArray[] run(String name, String[] row, Samples samples) {
    List<INDArray> inputs = new ArrayList<>();
    for (String input : words(row, 2)) inputs.add(input(input, samples));
    DynamicCustomOp op = new DynamicCustomOp(name, inputs.toArray(new INDArray[0]), null);
    for (String value : words(row, 3)) op.addIArgument(Long.parseLong(value));
    for (String value : words(row, 4)) op.addTArgument(Double.parseDouble(value));
    for (String value : words(row, 5)) op.addBArgument(Boolean.parseBoolean(value));
    for (String value : words(row, 6)) op.addDArgument(DataType.valueOf(value));
    return Nd4j.exec(op);
  }

  private static INDArray input(String text, Samples samples) {
    String[] parts = text.replace("+", "").split("=");
    long[] shape = parts[0].equals("scalar") ? new long[0]
                                             : Arrays.stream(parts[0].split("x")).mapToLong(Long::parseLong).toArray();
    if (parts.length == 1) return text.startsWith("+") ? samples.positive(shape) : samples.next(shape);
    String[] values = parts[1].split(",");
    return samples.make(DataType.INT32, shape, i -> Integer.parseInt(values[(int) i]));
  }
}
