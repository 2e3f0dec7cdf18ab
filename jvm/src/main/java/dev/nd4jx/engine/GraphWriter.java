package dev.nd4jx.engine;

import com.google.flatbuffers.FlatBufferBuilder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.autodiff.samediff.serde.FlatBuffersMapper;
import org.nd4j.graph.FlatGraph;
import org.nd4j.graph.FlatNode;
import org.nd4j.graph.FlatProperties;
import org.nd4j.graph.FlatVariable;
import org.nd4j.graph.IntPair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.BaseOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.Enter;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;

/**
 * Writes the part of a SameDiff graph that some outputs need. Unlike asFlatBuffers it copies no parameter, and takes
 * time in proportion to that part. Each value is named by its number.
 */
public final class GraphWriter {
  /** The part has something that only Java's interpreter runs as SameDiff defines it. */
  public static final class Unsupported extends Exception {
    private static final long serialVersionUID = 1;
  }

  private final SameDiff graph;
  private final FlatBufferBuilder builder = new FlatBufferBuilder();
  private final Map<String, Integer> numbers = new LinkedHashMap<>();
  private final Deque<String> unvisited = new ArrayDeque<>();
  private final Map<String, Integer> nodeIds = new HashMap<>();
  private final Map<String, Integer> frames = new HashMap<>();
  private final List<Integer> nodes = new ArrayList<>();
  private final List<Integer> variables = new ArrayList<>();

  public GraphWriter(SameDiff graph, Collection<String> outputs) throws Unsupported {
    this.graph = graph;
    outputs.forEach(this::number);
    while (!unvisited.isEmpty()) writeVariable(unvisited.remove());
  }

  /** Of the variables in the part, by name. */
  public Map<String, Integer> numbers() {
    return numbers;
  }

  public byte[] finish() {
    int variableList = builder.createVectorOfTables(variables.stream().mapToInt(i -> i).toArray());
    int nodeList = builder.createVectorOfTables(nodes.stream().mapToInt(i -> i).toArray());
    builder.finish(FlatGraph.createFlatGraph(builder, 0, variableList, nodeList, 0, 0, 0, 0, 0, 0, 0));
    return builder.sizedByteArray();
  }

  private int number(String name) {
    if (numbers.putIfAbsent(name, numbers.size()) == null) unvisited.add(name);
    return numbers.get(name);
  }

  /** A free variable's id is negative, so that it meets no node's. */
  private int writeId(String name) throws Unsupported {
    Variable variable = graph.getVariables().get(name);
    if (variable == null) throw new Unsupported();
    int number = number(name);
    if (variable.getVariable().getVariableType() != VariableType.ARRAY)
      return IntPair.createIntPair(builder, -1 - number, 0);
    SameDiffOp op = graph.getOps().get(variable.getOutputOfOp());
    if (op == null || op.getOutputsOfOp() == null || !op.getOutputsOfOp().contains(name)) throw new Unsupported();
    nodeIds.putIfAbsent(op.getName(), nodeIds.size() + 1);
    return IntPair.createIntPair(builder, nodeIds.get(op.getName()), op.getOutputsOfOp().indexOf(name));
  }

  private void writeVariable(String name) throws Unsupported {
    int id = writeId(name);
    Variable variable = graph.getVariables().get(name);
    SDVariable value = variable.getVariable();
    DataType type = value.dataType();
    if (type == null || !(type.isNumerical() || type == DataType.BOOL)
        || value.getVariableType() == VariableType.SEQUENCE)
      throw new Unsupported();
    variables.add(FlatVariable.createFlatVariable(builder, id, builder.createString(numbers.get(name).toString()),
        FlatBuffersMapper.getDataTypeAsByte(type), 0, 0, 0, (byte) 0, writeDependencies(variable.getControlDeps()), 0,
        0));
    if (value.getVariableType() != VariableType.ARRAY) return;
    SameDiffOp op = graph.getOps().get(variable.getOutputOfOp());
    // The first of a node's outputs writes it, and brings in the others.
    op.getOutputsOfOp().forEach(this::number);
    if (name.equals(op.getOutputsOfOp().get(0))) nodes.add(writeNode(op));
  }

  /** A dependency names a variable or an op. */
  private int writeDependencies(List<String> names) {
    if (names == null) return 0;
    return builder.createVectorOfTables(names.stream()
            .flatMap(name
                -> graph.hasVariable(name)             ? Stream.of(name)
                    : graph.getOps().containsKey(name) ? graph.getOps().get(name).getOutputsOfOp().stream().limit(1)
                                                       : Stream.empty())
            .mapToInt(name -> builder.createString(Integer.toString(number(name))))
            .toArray());
  }

  private int writeFlag(String name, boolean value) {
    return FlatProperties.createFlatProperties(builder, builder.createString(name), 0, 0, 0, 0,
        FlatProperties.createBVector(builder, new boolean[] {value}), 0, 0);
  }

  private int writeNode(SameDiffOp node) throws Unsupported {
    DifferentialFunction function = node.getOp();
    if (!NativeOpClasses.contains(function)) throw new Unsupported();
    List<String> names = node.getInputsToOp() == null ? List.of() : node.getInputsToOp();
    int[] inputs = new int[names.size()];
    for (int i = 0; i < inputs.length; i++) inputs[i] = writeId(names.get(i));

    Op.Type type = function.opType();
    long number;
    long[] ints = {};
    double[] floats = {};
    boolean[] bools = {};
    byte[] dtypes = {};
    int[] axes = {};
    int[] properties = {};
    int scalar = 0;
    if (type == Op.Type.LOGIC) {
      number = FlatBuffersMapper.getOpNum(function.opName(), type);
      if (function instanceof Enter) {
        frames.putIfAbsent(((Enter) function).getFrameName(), frames.size());
        ints = new long[] {frames.get(((Enter) function).getFrameName())};
      }
    } else if (function instanceof CustomOp) {
      CustomOp op = (CustomOp) function;
      type = Op.Type.CUSTOM;
      number = op.opHash();
      ints = ForwardArguments.source(op).iArgs();
      floats = op.tArgs();
      bools = op.bArgs();
      dtypes = new byte[op.dArgs().length];
      for (int i = 0; i < dtypes.length; i++) dtypes[i] = FlatBuffersMapper.getDataTypeAsByte(op.dArgs()[i]);
    } else {
      BaseOp op = (BaseOp) function;
      number = op.opNum();
      Object[] parameters = op.extraArgs() == null ? new Object[0] : op.extraArgs();
      floats = Arrays.stream(parameters)
                   .mapToDouble(value -> value instanceof Number ? ((Number) value).doubleValue() : 0)
                   .toArray();
      if (op instanceof ScalarOp && inputs.length == 1) {
        if (((ScalarOp) op).scalar() == null
            || !((ScalarOp) op).scalar().dataType().isFPType() && ((ScalarOp) op).scalar().dataType() != DataType.INT32)
          throw new Unsupported();
        scalar = ((ScalarOp) op).scalar().toFlatArray(builder);
      }
      if (op instanceof ReduceOp) {
        if (((ReduceOp) op).isComplexAccumulation()) throw new Unsupported();
        axes = op.getDimensions() == null ? axes : op.getDimensions();
        bools = new boolean[] {((ReduceOp) op).isKeepDims()};
      }
      if (op instanceof Variance) {
        type = Op.Type.SUMMARYSTATS;
        properties = new int[] {writeFlag("biasCorrected", ((Variance) op).isBiasCorrected())};
      }
    }
    return FlatNode.createFlatNode(builder, nodeIds.get(node.getName()), builder.createString(node.getName()),
        FlatBuffersMapper.getFlatOpType(type), number, builder.createVectorOfTables(properties), 0,
        builder.createVectorOfTables(inputs), 0, FlatNode.createExtraParamsVector(builder, floats),
        FlatNode.createExtraIntegerVector(builder, ints), FlatNode.createExtraBoolsVector(builder, bools),
        FlatNode.createDimensionsVector(builder, axes), 0, 0, 0, 0, builder.createString(function.opName()), 0, scalar,
        writeDependencies(node.getControlDeps()), writeDependencies(node.getVarControlDeps()), 0,
        FlatNode.createExtraTypesVector(builder, dtypes), 0);
  }
}
