package dev.nd4jx.cpu;

import dev.nd4jx.engine.DirectCalls;
import dev.nd4jx.engine.Engine;
import dev.nd4jx.engine.GraphWriter;
import dev.nd4jx.engine.NativeGraph;
import dev.nd4jx.engine.NativeGraph.Given;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * The part of a SameDiff graph that some outputs need, in the engine. The engine folds and packs parameters, so one
 * that Java has lately touched goes in as an input instead, until it has lain still for some runs. It holds no
 * reference to the SameDiff.
 */
final class CompiledGraph {
  private static final int RUNS_TO_SETTLE = 8;

  private static final long LEAST_BYTES_BETWEEN_COLLECTIONS = 64 << 20;
  private static long plannedBytes;

  private static final class Parameter {
    final String name;
    final int number;
    INDArray array;
    // An array can change both in place.
    DataBuffer data;
    long[] layout;
    long stamp;
    int stillRuns = RUNS_TO_SETTLE;

    Parameter(String name, int number) {
      this.name = name;
      this.number = number;
    }
  }

  private final Map<String, Integer> numbers;
  private final int[] outputs;
  private final List<String> placeholders = new ArrayList<>();
  private final List<Parameter> parameters = new ArrayList<>();
  private final NativeGraph structure;
  private NativeGraph withSettled;
  /** A hash of what the last plan was made for. */
  private volatile int lastShapes;

  CompiledGraph(SameDiff graph, List<String> wanted) throws GraphWriter.Unsupported {
    GraphWriter writer = new GraphWriter(graph, wanted);
    numbers = writer.numbers();
    outputs = wanted.stream().mapToInt(numbers::get).toArray();
    numbers.forEach((name, number) -> {
      VariableType type = graph.getVariable(name).getVariableType();
      if (type == VariableType.PLACEHOLDER) placeholders.add(name);
      if (type == VariableType.VARIABLE || type == VariableType.CONSTANT) parameters.add(new Parameter(name, number));
    });
    structure = NativeGraph.load(writer.finish());
  }

  /**
   * Copies of the inputs of a run that worked, since their owner may change or close them. They take over the arrays of
   * an earlier snapshot, if one is given and they fit.
   */
  Map<String, INDArray> snapshot(Map<String, INDArray> fed, Map<String, INDArray> earlier) {
    Map<String, INDArray> copies = new HashMap<>();
    for (String name : placeholders) {
      INDArray array = fed.get(name);
      INDArray copy = earlier == null ? null : earlier.get(name);
      if (copy == null || copy.dataType() != array.dataType() || !Arrays.equals(copy.shape(), array.shape()))
        copy = HostArray.dense(HostBuffer.uncleared(array.dataType(), array.length(), null), array.shape(), 'c');
      DirectCalls.assign(copy, array);
      copies.put(name, copy);
    }
    return copies;
  }

  boolean computes(String name) {
    return numbers.containsKey(name);
  }

  /** Null if an input or a result is of a kind that Java's interpreter must take. */
  INDArray[] run(SameDiff graph, Map<String, INDArray> fed, BiFunction<DataType, long[], INDArray> allocate) {
    List<Given> inputs = new ArrayList<>();
    for (String name : placeholders) {
      INDArray array = fed.get(name);
      if (!HostArray.isUsable(array)) return null;
      inputs.add(given(numbers.get(name), array.castTo(graph.getVariable(name).dataType())));
    }
    NativeGraph model = bind(graph, inputs);
    if (model == null) return null;
    int shapes = System.identityHashCode(model);
    for (String name : placeholders) shapes = 31 * shapes + Arrays.hashCode(fed.get(name).shape());
    if (shapes == lastShapes) return model.run(inputs, outputs, allocate);
    lastShapes = shapes;
    long before = Engine.usedBytes() - Claim.claimedBytes();
    INDArray[] results = model.run(inputs, outputs, allocate);
    notePlan(Engine.usedBytes() - Claim.claimedBytes() - before);
    return results;
  }

  /** Only a collection frees the plans of dropped graphs, and their Java objects are too small to cause one. */
  private static synchronized void notePlan(long bytes) {
    plannedBytes += Math.max(bytes, 0);
    if (plannedBytes < Math.max(LEAST_BYTES_BETWEEN_COLLECTIONS, Engine.usedBytes() / 4)) return;
    plannedBytes = 0;
    HeapCollector.forceCollectAll();
  }

  private static Given given(int number, INDArray array) {
    return new Given(number, array, ((HostBuffer) array.data()).addressToRead());
  }

  /** Adds the unsettled parameters to the inputs. */
  private synchronized NativeGraph bind(SameDiff graph, List<Given> inputs) {
    for (Parameter parameter : parameters) {
      INDArray array = graph.getArrForVarName(parameter.name);
      if (!HostArray.isUsable(array)) return null;
      long stamp = ((HostBuffer) array.data()).stamp();
      boolean wasSettled = parameter.stillRuns == RUNS_TO_SETTLE;
      boolean isStill = parameter.array == null
          || (array.data() == parameter.data && Arrays.equals(array.shapeInfoJava(), parameter.layout)
              && stamp == parameter.stamp);
      parameter.stillRuns =
          isStill && stamp != HostMemory.UNTRACKED ? Math.min(parameter.stillRuns + 1, RUNS_TO_SETTLE) : 0;
      parameter.array = array;
      parameter.data = array.data();
      parameter.layout = array.shapeInfoJava();
      parameter.stamp = stamp;
      if (wasSettled != (parameter.stillRuns == RUNS_TO_SETTLE)) withSettled = null;
      if (parameter.stillRuns < RUNS_TO_SETTLE) inputs.add(given(parameter.number, array));
    }
    if (withSettled == null) {
      List<Given> settled = new ArrayList<>();
      for (Parameter parameter : parameters) {
        if (parameter.stillRuns == RUNS_TO_SETTLE) settled.add(given(parameter.number, parameter.array));
      }
      withSettled = structure.withParameters(settled);
    }
    return withSettled;
  }
}
