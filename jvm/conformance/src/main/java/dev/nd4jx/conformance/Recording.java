package dev.nd4jx.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** A tensor that TensorFlow recorded: NAME.KIND.csv has one value a line, and NAME.KIND.shape one extent a line. */
final class Recording {
  private static final double TOLERANCE = 1e-4;
  private static final Map<DataType, Double> HALF_TOLERANCES = Map.of(DataType.FLOAT16, 1e-2, DataType.BFLOAT16, 5e-2);

  private final List<String> values;
  private final long[] shape;

  private Recording(Path csv) throws IOException {
    values = Files.readAllLines(csv);
    Path shapeFile = csv.resolveSibling(csv.getFileName().toString().replaceAll("csv$", "shape"));
    long[] extents = Arrays.stream(Files.readString(shapeFile).split("[\\s,]+"))
                         .filter(word -> !word.isEmpty())
                         .mapToLong(word -> (long) Double.parseDouble(word))
                         .toArray();
    // A scalar's shape is often written as [0].
    shape = Arrays.equals(extents, new long[] {0}) && values.size() == 1 ? new long[0] : extents;
  }

  /** By tensor name. The kind is "placeholder" or "prediction". */
  static Map<String, Recording> read(Path folder, String kind) throws IOException {
    String suffix = "." + kind + ".csv";
    Map<String, Recording> recordings = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(path -> path.toString().endsWith(suffix)).collect(Collectors.toList())) {
        String name = folder.relativize(file).toString().replace(suffix, "").replace("____", "/");
        recordings.put(name.replaceAll("\\.0$", "").replaceAll("\\.(\\d+)$", ":$1"), new Recording(file));
      }
    }
    return recordings;
  }

  INDArray toArray(DataType type) {
    if (type == DataType.UTF8) return Nd4j.create(values, shape);
    if (values.isEmpty()) return Nd4j.create(type, shape);
    return Nd4j.createFromArray(numbers()).castTo(type).reshape(shape);
  }

  private double[] numbers() {
    return values.stream().mapToDouble(Recording::parse).toArray();
  }

  private static double parse(String text) {
    String word = text.trim().toLowerCase();
    if (word.equals("true") || word.equals("false")) return word.equals("true") ? 1 : 0;
    return Double.parseDouble(word.replace("nan", "NaN").replace("inf", "Infinity"));
  }

  /** Null if the shapes agree. */
  String shapeDifference(INDArray result) {
    // Java's own empty arrays have no extents.
    boolean bothEmpty = values.isEmpty() && result.isEmpty() && (result.rank() == 0 || shape.length == 0);
    // An empty file is also how some scalars were recorded.
    if (bothEmpty || Arrays.equals(shape, result.shape())) return null;
    return "has shape " + Arrays.toString(result.shape()) + ", not " + Arrays.toString(shape);
  }

  /** Null if the shapes and values agree. If the order is free, each row is compared as a set. */
  String difference(INDArray result, boolean isOrderFree) {
    String shapes = shapeDifference(result);
    if (shapes != null || result.isEmpty()) return shapes;
    if (values.size() != result.length()) return "has " + result.length() + " values, not " + values.size();
    if (result.dataType() == DataType.UTF8) {
      for (int i = 0; i < values.size(); i++) {
        if (!result.getString(i).equals(values.get(i))) return at(i, result.getString(i));
      }
      return null;
    }
    double[] actual = result.castTo(DataType.DOUBLE).dup('c').data().asDouble();
    double[] expected = numbers();
    if (isOrderFree && shape.length > 0) {
      int width = (int) shape[shape.length - 1];
      for (int start = 0; start < actual.length; start += width) {
        Arrays.sort(actual, start, start + width);
        Arrays.sort(expected, start, start + width);
      }
    }
    double tolerance = result.dataType().isFPType() ? HALF_TOLERANCES.getOrDefault(result.dataType(), TOLERANCE) : 0;
    // A small sum of large terms rounds as the large ones do.
    double scale = Math.max(1, Arrays.stream(expected).filter(Double::isFinite).map(Math::abs).max().orElse(0) / 1000);
    for (int i = 0; i < expected.length; i++) {
      double error = Math.abs(actual[i] - expected[i]);
      boolean isClose = Double.isFinite(error) && error <= tolerance * Math.max(scale, Math.abs(expected[i]));
      if (!isClose && Double.compare(actual[i], expected[i]) != 0) return at(i, actual[i]);
    }
    return null;
  }

  private String at(int position, Object value) {
    return "has " + value + " at " + position + ", not " + values.get(position);
  }
}
