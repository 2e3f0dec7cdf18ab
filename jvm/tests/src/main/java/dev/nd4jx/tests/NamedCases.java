package dev.nd4jx.tests;

import java.util.Arrays;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * The calls on which the differential runner compares named ops with stock. The tables in named-ops/ have the columns
 * of benchmarks/ops/, with the dtypes after the ops. Each row runs in C order, in F order and on strided views.
 */
final class NamedCases {
  private static final Map<String, DataType[]> TYPES =
      Map.of("floats", Recorder.FLOATS, "wide", new DataType[] {DataType.FLOAT, DataType.DOUBLE}, "integers",
          Recorder.INTEGERS, "numbers", Recorder.NUMBERS, "all", Recorder.ALL, "bool", new DataType[] {DataType.BOOL});

  private NamedCases() {}

  static void addTo(Recorder recorder) {
    for (String[] row : Tables.resources("named-ops")) {
      String variant = String.join("|", Arrays.copyOfRange(row, 2, row.length)).replace(' ', ',');
      for (String name : Tables.words(row, 0)) {
        recorder.add(name + " " + variant, TYPES.get(row[1]), samples -> new TabledCall(name, row, 2, samples).run());
      }
    }
  }
}
