package dev.nd4jx.tests;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A call of a named op, from a table's columns: inputs, integers, floats, bools, dtypes. See benchmarks/ops/README.md.
 */
final class TabledCall {
  private static final Pattern INPUT =
      Pattern.compile("(?<kind>[+~@]?)(?<shape>scalar|[\\dx]+)(?:(?<rule>=|<<|<)(?<values>[^:]*))?(?::(?<type>\\w+))?");
  private static final String IN_PLACE = "@first";
  private static final String INTO_INPUTS = "@into";

  private final String name;
  private final boolean isInPlace;
  private final boolean isIntoInputs;
  private final INDArray[] inputs;
  private final long[] integers;
  private final double[] floats;
  private final boolean[] bools;
  private final DataType[] dtypes;

  TabledCall(String name, String[] row, int firstColumn, Samples samples) {
    this.name = name;
    List<String> operands = List.of(Tables.words(row, firstColumn));
    isInPlace = operands.contains(IN_PLACE);
    isIntoInputs = operands.contains(INTO_INPUTS);
    int markers = isInPlace || isIntoInputs ? 1 : 0;
    inputs = operands.stream().skip(markers).map(text -> input(text, samples)).toArray(INDArray[] ::new);
    integers = Arrays.stream(Tables.words(row, firstColumn + 1)).mapToLong(Long::parseLong).toArray();
    floats = Arrays.stream(Tables.words(row, firstColumn + 2)).mapToDouble(Double::parseDouble).toArray();
    String[] flags = Tables.words(row, firstColumn + 3);
    bools = new boolean[flags.length];
    for (int i = 0; i < flags.length; i++) bools[i] = Boolean.parseBoolean(flags[i]);
    dtypes = Arrays.stream(Tables.words(row, firstColumn + 4)).map(DataType::valueOf).toArray(DataType[] ::new);
  }

  INDArray[] run() {
    DynamicCustomOp op = new DynamicCustomOp(name, inputs, null);
    op.addIArgument(integers);
    op.addTArgument(floats);
    op.addBArgument(bools);
    op.addDArgument(dtypes);
    if (isIntoInputs) useInputsAsOutputs(op);
    INDArray[] outputs = Nd4j.exec(op);
    return isInPlace ? new INDArray[] {inputs[0]} : outputs;
  }

  private void useInputsAsOutputs(DynamicCustomOp op) {
    var shapes = Nd4j.getExecutioner().calculateOutputShape(op);
    for (int i = 0; i < shapes.size(); i++)
      op.addOutputArgument(i < inputs.length ? inputs[i] : Nd4j.create(shapes.get(i)));
    op.setInplaceCall(true);
  }

  private static INDArray input(String text, Samples samples) {
    Matcher parts = INPUT.matcher(text);
    if (!parts.matches()) throw new AssertionError("cannot read the input " + text);
    String extents = parts.group("shape");
    long[] shape =
        extents.equals("scalar") ? new long[0] : Arrays.stream(extents.split("x")).mapToLong(Long::parseLong).toArray();
    long length = Arrays.stream(shape).reduce(1, Math::multiplyExact);
    String kind = parts.group("kind");
    String values = parts.group("values");
    boolean isIndex = kind.equals("~") || (values != null && !values.contains("."));
    DataType type = parts.group("type") != null ? DataType.valueOf(parts.group("type"))
        : isIndex                               ? DataType.INT32
                                                : samples.type;
    Random random = samples.random;
    switch (values == null ? kind : parts.group("rule")) {
      case "=":
        String[] listed = values.split(",");
        if (type == DataType.UTF8) return Nd4j.create(List.of(listed), shape);
        return samples.make(type, shape, i -> Double.parseDouble(listed[(int) (i % listed.length)]));
      case "<": return samples.make(type, shape, i -> random.nextInt(Integer.parseInt(values)));
      case "<<": return samples.make(type, shape, i -> i * Integer.parseInt(values) / length);
      case "~":
        List<Integer> order = IntStream.range(0, (int) length).boxed().collect(Collectors.toList());
        Collections.shuffle(order, random);
        return samples.make(type, shape, i -> order.get((int) i));
      case "@": return samples.make(type, shape, i -> positiveDefinite(i, shape[shape.length - 1]));
      case "+": return samples.positive(type, shape);
      default: return samples.next(type, shape);
    }
  }

  /** Symmetric, with a dominant diagonal. */
  private static double positiveDefinite(long position, long order) {
    long row = position / order % order;
    long column = position % order;
    return row == column ? order + row : ((row + 1) * (column + 1) + position / order / order) % 7 / 8.0;
  }
}
