package dev.nd4jx.cpu;

import dev.nd4jx.engine.DirectCalls;
import dev.nd4jx.engine.GraphWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.Listener;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.config.ExecutionResult;
import org.nd4j.autodiff.samediff.config.SDValue;
import org.nd4j.autodiff.samediff.internal.FrameIter;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.shade.guava.cache.CacheBuilder;
import org.nd4j.shade.guava.collect.MapMaker;
import org.slf4j.LoggerFactory;

/**
 * Runs SameDiff.output in the engine. What that cannot take, or refuses, goes to Java's interpreter, which so reports
 * every error.
 */
public final class NativeSession extends InferenceSession {
  private static final int KEPT_REQUESTS = 16;

  /** What has been compiled for one state of a graph, by the outputs asked for. All threads share it. */
  private static final class Compilations {
    final long fingerprint;
    final Map<List<String>, Optional<CompiledGraph>> byOutputs = CacheBuilder.newBuilder()
                                                                     .concurrencyLevel(1)
                                                                     .maximumSize(KEPT_REQUESTS)
                                                                     .<List<String>, Optional<CompiledGraph>>build()
                                                                     .asMap();

    Compilations(long fingerprint) {
      this.fingerprint = fingerprint;
    }
  }

  private static final Map<SameDiff, Compilations> COMPILED = new MapMaker().concurrencyLevel(1).weakKeys().makeMap();

  /** Of the last run, if the engine made it. */
  private CompiledGraph lastGraph;
  private Map<String, INDArray> lastInputs;

  NativeSession(SameDiff graph) {
    super(graph);
  }

  /** Whether the engine made this thread's last run of the graph. */
  public static boolean ranLast(SameDiff graph) {
    InferenceSession session = graph.getSessions().get(Thread.currentThread().getId());
    return session instanceof NativeSession && ((NativeSession) session).lastGraph != null;
  }

  @Override
  public ExecutionResult output(List<String> variables, Map<String, INDArray> placeholders,
      Map<String, SDValue> otherPlaceholders, MultiDataSet batch, Collection<String> requiredActivations,
      List<Listener> listeners, At at) {
    boolean isPlain = (listeners == null || listeners.isEmpty())
        && (otherPlaceholders == null || otherPlaceholders.isEmpty())
        && (requiredActivations == null || requiredActivations.isEmpty()) && !sameDiff.isDebugMode()
        && DirectCalls.areAllowed();
    Map<String, INDArray> inputs = placeholders == null ? Map.of() : placeholders;
    CompiledGraph graph = isPlain && areResults(variables) && arePlaceholders(inputs) ? compile(variables) : null;
    INDArray[] arrays = run(graph, inputs);
    if (arrays != null || lastGraph != null) nodeValueOutputs.clear();
    lastGraph = arrays == null ? null : graph;
    lastInputs = arrays == null ? null : graph.snapshot(inputs, lastInputs);
    if (arrays == null)
      return super.output(variables, placeholders, otherPlaceholders, batch, requiredActivations, listeners, at);

    Map<String, SDValue> results = new LinkedHashMap<>();
    for (int i = 0; i < arrays.length; i++) results.put(variables.get(i), keep(variables.get(i), arrays[i]));
    return ExecutionResult.builder().valueOutputs(results).build();
  }

  /** The engine keeps no intermediate result, so one that getArr asks for is computed again from the last inputs. */
  @Override
  public SDValue get(String variable, String frame, int iteration, FrameIter parent, boolean mustExist) {
    if (isPending(variable, frame, iteration, parent)) {
      INDArray[] arrays = run(compile(List.of(variable)), lastInputs);
      if (arrays != null) keep(variable, arrays[0]);
    }
    return super.get(variable, frame, iteration, parent, mustExist);
  }

  @Override
  public boolean contains(String variable, String frame, int iteration, FrameIter parent) {
    return super.contains(variable, frame, iteration, parent) || isPending(variable, frame, iteration, parent);
  }

  private boolean isPending(String variable, String frame, int iteration, FrameIter parent) {
    return lastGraph != null && OUTER_FRAME.equals(frame) && lastGraph.computes(variable)
        && hasType(variable, VariableType.ARRAY) && !super.contains(variable, frame, iteration, parent);
  }

  private SDValue keep(String name, INDArray array) {
    SDValue value = SDValue.create(array);
    nodeValueOutputs.put(new VarId(name, OUTER_FRAME, 0, null), value);
    return value;
  }

  private boolean areResults(List<String> names) {
    for (String name : names) {
      if (!hasType(name, VariableType.ARRAY)) return false;
    }
    return !names.isEmpty();
  }

  private boolean arePlaceholders(Map<String, INDArray> inputs) {
    for (String name : inputs.keySet()) {
      if (!hasType(name, VariableType.PLACEHOLDER)) return false;
    }
    return true;
  }

  private boolean hasType(String name, VariableType type) {
    Variable variable = name == null ? null : sameDiff.getVariables().get(name);
    return variable != null && variable.getVariable().getVariableType() == type;
  }

  private INDArray[] run(CompiledGraph graph, Map<String, INDArray> inputs) {
    try {
      return graph == null ? null : graph.run(sameDiff, inputs, (type, shape) -> getMmgr().allocate(true, type, shape));
    } catch (ND4JIllegalStateException refused) {
      LoggerFactory.getLogger(NativeSession.class).debug("The engine refused a run: {}", refused.getMessage());
      return null;
    }
  }

  private CompiledGraph compile(List<String> outputs) {
    long fingerprint = fingerprint();
    Compilations known = COMPILED.get(sameDiff);
    if (known == null || known.fingerprint != fingerprint) {
      known = new Compilations(fingerprint);
      COMPILED.put(sameDiff, known);
    }
    return known.byOutputs
        .computeIfAbsent(List.copyOf(outputs),
            unused -> {
              try {
                return Optional.of(new CompiledGraph(sameDiff, outputs));
              } catch (GraphWriter.Unsupported | ND4JIllegalStateException refused) {
                LoggerFactory.getLogger(NativeSession.class)
                    .debug("The engine cannot compute {}: {}", outputs, refused.toString());
                return Optional.empty();
              }
            })
        .orElse(null);
  }

  /** Changes when an op, a name, a connection or a variable's kind does. SameDiff tells nobody of such edits. */
  private long fingerprint() {
    long hash = 0;
    for (SameDiffOp op : sameDiff.getOps().values()) {
      hash = mix(mix(hash, System.identityHashCode(op.getOp())), Objects.hashCode(op.getInputsToOp()));
      hash = mix(mix(hash, Objects.hashCode(op.getOutputsOfOp())), Objects.hashCode(op.getControlDeps()));
    }
    for (Variable variable : sameDiff.getVariables().values()) {
      SDVariable value = variable.getVariable();
      hash = mix(mix(hash, Objects.hashCode(value.getVariableType())), Objects.hashCode(value.dataType()));
      hash = mix(hash, Objects.hashCode(variable.getControlDeps()));
    }
    return hash;
  }

  private static long mix(long hash, int word) {
    return (Long.rotateLeft(hash, 23) + word) * 0x9E3779B97F4A7C15L;
  }
}
