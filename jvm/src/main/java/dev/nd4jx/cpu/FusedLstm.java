package dev.nd4jx.cpu;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.Arrays;
import java.util.Map;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.recurrent.FwdPassReturn;
import org.deeplearning4j.nn.layers.recurrent.LSTMHelper;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationHardSigmoid;
import org.nd4j.linalg.activations.impl.ActivationSigmoid;
import org.nd4j.linalg.activations.impl.ActivationSoftSign;
import org.nd4j.linalg.activations.impl.ActivationTanH;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Runs a whole sequence of DL4J's LSTM layer as one op. A null result leaves the case to DL4J's own loop. */
public class FusedLstm implements LSTMHelper {
  /** In lstmLayer's numbering. */
  private static final Map<Class<?>, Integer> ACTIVATIONS = Map.of(
      ActivationTanH.class, 0, ActivationSigmoid.class, 2, ActivationHardSigmoid.class, 7, ActivationSoftSign.class, 9);
  private static final int TIME_LAST = 2;
  private static final int FORWARD = 0;
  private static final int GATES_AS_IN_DL4J = 1;

  /** One sequence [batch, features, time], with all that the ops need of it. */
  private static final class Pass extends FwdPassReturn {
    long[] codes;
    INDArray[] parameters;
    INDArray x;
    int[] lengths;
    INDArray h0;
    INDArray c0;

    void run(String op, boolean sequence, boolean state, INDArray seed, INDArray... outputs) {
      DynamicCustomOp call = new DynamicCustomOp(op, new INDArray[] {x}, outputs);
      call.addInputArgument(parameters);
      if (lengths != null) call.addInputArgument(Nd4j.createFromArray(lengths));
      call.addInputArgument(h0, c0);
      if (seed != null) call.addInputArgument(seed);
      call.addIArgument(codes);
      call.addBArgument(true, lengths != null, true, true, false, sequence, state, state);
      Nd4j.exec(call);
    }

    /** DL4J's state is zero after a masked step. */
    void forward(INDArray sequence, INDArray h, INDArray c) {
      INDArray[] outputs = sequence == null ? new INDArray[] {h, c} : new INDArray[] {sequence, h, c};
      run("lstmLayer", sequence != null, true, null, outputs);
      for (int example = 0; lengths != null && example < lengths.length; example++) {
        if (lengths[example] >= x.size(2)) continue;
        h.slice(example).assign(0);
        c.slice(example).assign(0);
      }
    }

    INDArray newState() {
      return Nd4j.createUninitializedDetached(x.dataType(), h0.shape());
    }

    void skipSteps(int count) {
      INDArray whole = x;
      int[] wholeLengths = lengths;
      INDArray h = newState();
      INDArray c = newState();
      x = steps(whole, 0, count);
      if (lengths != null) lengths = Arrays.stream(wholeLengths).map(length -> Math.min(length, count)).toArray();
      forward(null, h, c);
      x = steps(whole, count, whole.size(2));
      if (lengths != null) lengths = Arrays.stream(wholeLengths).map(length -> Math.max(length - count, 0)).toArray();
      h0 = h;
      c0 = c;
    }
  }

  @Override
  public boolean checkSupported() {
    return Nd4j.getBackend() instanceof Nd4jxCpuBackend && Nd4j.getEnvironment().helpersAllowed();
  }

  @Override
  public boolean checkSupported(IActivation gate, IActivation cell, boolean hasPeepholes) {
    return !hasPeepholes && ACTIVATIONS.containsKey(gate.getClass()) && ACTIVATIONS.containsKey(cell.getClass());
  }

  @Override
  public Map<String, Long> helperMemoryUse() {
    return Map.of();
  }

  @Override
  public FwdPassReturn activate(Layer layer, NeuralNetConfiguration conf, IActivation gate, INDArray input,
      INDArray recurrentWeights, INDArray inputWeights, INDArray biases, boolean training, INDArray h0, INDArray c0,
      boolean forBackprop, boolean forwards, String inputWeightKey, INDArray mask, boolean hasPeepholes,
      LayerWorkspaceMgr workspaces) {
    IActivation cell = ((BaseLayer) conf.getLayer()).getActivationFn();
    if (!forwards || input.rank() != 3 || !checkSupported(gate, cell, hasPeepholes)) return null;
    Pass pass = new Pass();
    pass.lengths = mask == null ? null : lengthsOf(mask, input);
    if (mask != null && pass.lengths == null) return null;
    int cellCode = ACTIVATIONS.get(cell.getClass());
    pass.codes =
        new long[] {TIME_LAST, FORWARD, ACTIVATIONS.get(gate.getClass()), cellCode, cellCode, GATES_AS_IN_DL4J};
    pass.parameters = new INDArray[] {inputWeights, recurrentWeights, biases.reshape(biases.length())};
    pass.x = input;
    pass.h0 = h0.castTo(input.dataType());
    pass.c0 = c0.castTo(input.dataType());
    pass.lastAct = pass.newState();
    pass.lastMemCell = pass.newState();
    // The gradient op runs the layer itself, and DL4J reads no result before it has called backpropGradient.
    if (forBackprop) return pass;

    long[] shape = {input.size(0), recurrentWeights.size(0), input.size(2)};
    pass.fwdPassOutput = workspaces.createUninitialized(ArrayType.ACTIVATIONS, input.dataType(), shape, 'f');
    pass.forward(pass.fwdPassOutput, pass.lastAct, pass.lastMemCell);
    return pass;
  }

  @Override
  public Pair<Gradient, INDArray> backpropGradient(NeuralNetConfiguration conf, IActivation gate, INDArray input,
      INDArray recurrentWeights, INDArray inputWeights, INDArray epsilon, boolean isTruncated, int truncatedSteps,
      FwdPassReturn forward, boolean forwards, String inputWeightKey, String recurrentWeightKey, String biasKey,
      Map<String, INDArray> gradients, INDArray mask, boolean hasPeepholes, LayerWorkspaceMgr workspaces) {
    if (!(forward instanceof Pass)) return null;
    Pass pass = (Pass) forward;
    long steps = pass.x.size(2);
    INDArray dx = workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, input.dataType(), pass.x.shape(), 'f');
    INDArray seed = (epsilon.rank() == 2 ? Nd4j.expandDims(epsilon, 2) : epsilon).castTo(dx.dataType());
    // The layer has already put these two arrays by, as the next segment's state.
    if (isTruncated) pass.forward(null, pass.lastAct, pass.lastMemCell);
    int first = isTruncated ? (int) Math.max(steps - truncatedSteps, 0) : 0;
    if (first > 0) {
      pass.skipSteps(first);
      dx.assign(0);
    }

    INDArray dBias = gradients.get(biasKey);
    pass.run("lstmLayer_bp", true, false, steps(seed, first, steps), steps(dx, first, steps),
        gradients.get(inputWeightKey), gradients.get(recurrentWeightKey), dBias.reshape(dBias.length()));
    Gradient gradient = new DefaultGradient();
    for (String key : new String[] {inputWeightKey, recurrentWeightKey, biasKey}) {
      gradient.gradientForVariable().put(key, gradients.get(key));
    }
    return new Pair<>(gradient, dx);
  }

  private static INDArray steps(INDArray sequence, long first, long end) {
    return end - first == sequence.size(2) ? sequence : sequence.get(all(), all(), interval(first, end));
  }

  /** Null unless each row of the mask is ones and then zeros. */
  private static int[] lengthsOf(INDArray mask, INDArray input) {
    if (!Arrays.equals(mask.shape(), new long[] {input.size(0), input.size(2)})) return null;
    int[] lengths = new int[mask.rows()];
    for (int example = 0; example < lengths.length; example++) {
      for (int step = 0; step < mask.columns(); step++) {
        double value = mask.getDouble(example, step);
        if (value == 1 && lengths[example] == step) {
          lengths[example]++;
        } else if (value != 0) {
          return null;
        }
      }
    }
    return lengths;
  }
}
