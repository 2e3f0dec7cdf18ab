package dev.nd4jx.tests;

import static dev.nd4jx.tests.SmallNetwork.output;
import static java.util.stream.Collectors.toSet;
import static org.deeplearning4j.nn.conf.CNN2DFormat.NCHW;
import static org.deeplearning4j.nn.conf.CNN2DFormat.NHWC;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.BackpropType;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.conf.layers.util.MaskZeroLayer;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** DL4J's fused helpers against its unfused layers, in float32, since other dtypes bypass them. */
class FusedLayersTest {
  private static final String DISABLE = "org.eclipse.deeplearning4j.helpers.disable";
  private static final Set<String> NONE = Set.of();
  private static final Set<String> CONVOLUTION = Set.of("conv2d", "conv2d_bp");
  private static final Set<String> NORM = Set.of("batchnorm", "batchnorm_bp");
  private static final Set<String> BOTH = Set.of("conv2d", "conv2d_bp", "batchnorm", "batchnorm_bp");
  private static final Set<String> RECURRENCE = Set.of("lstmLayer", "lstmLayer_bp");
  private static final InputType VECTOR = InputType.feedForward(5);

  @BeforeAll
  static void startTheBackend() {
    Nd4j.getBackend();
  }

  private static Arguments row(String name, Set<String> fusedOps, InputType input, Layer... layers) {
    Layer[] all = Arrays.copyOf(layers, layers.length + 1);
    all[layers.length] = output();
    return arguments(new SmallNetwork(name, input, all), fusedOps);
  }

  private static ConvolutionLayer.Builder convolution() {
    return new ConvolutionLayer.Builder(3, 2).nOut(4);
  }

  private static BatchNormalization.Builder norm() {
    return new BatchNormalization.Builder().gamma(1.5).beta(0.25);
  }

  private static Layer dense() {
    return new DenseLayer.Builder().nOut(4).build();
  }

  private static void addImageRows(List<Arguments> rows, CNN2DFormat format) {
    InputType image = InputType.convolutional(9, 8, 3, format);
    for (ConvolutionMode mode : List.of(ConvolutionMode.Same, ConvolutionMode.Truncate)) {
      String name = format + " " + mode;
      rows.add(row(name, CONVOLUTION, image, convolution().convolutionMode(mode).build()));
      rows.add(row(name + " strided", CONVOLUTION, image, convolution().convolutionMode(mode).stride(2, 3).build()));
      rows.add(row(name + " dilated", CONVOLUTION, image, convolution().convolutionMode(mode).dilation(2, 3).build()));
    }
    rows.add(row(format + " padded", CONVOLUTION, image, convolution().padding(2, 1).build()));
    rows.add(row(format + " no bias", CONVOLUTION, image, convolution().hasBias(false).build()));
    rows.add(
        row(format + " weight noise", CONVOLUTION, image, convolution().weightNoise(new DropConnect(0.7)).build()));
    rows.add(row(format + " frozen convolution", CONVOLUTION, image, new FrozenLayerWithBackprop(convolution().build()),
        convolution().build()));
    rows.add(row(format + " norm", BOTH, image, convolution().build(), norm().build()));
    rows.add(row(format + " norm of a variance", NORM, image, norm().useLogStd(false).build()));
    rows.add(row(format + " norm frozen with backprop", CONVOLUTION, image, convolution().build(),
        new FrozenLayerWithBackprop(norm().build())));
    for (boolean countsPadding : new boolean[] {false, true}) {
      SubsamplingLayer.Builder pool = new SubsamplingLayer.Builder(PoolingType.AVG).kernelSize(3, 3).padding(1, 1);
      rows.add(row(format + " average, counting padding " + countsPadding, CONVOLUTION, image, convolution().build(),
          pool.avgPoolIncludePadInDivisor(countsPadding).build()));
    }
    rows.add(row(format + " LRN", CONVOLUTION, image, convolution().build(),
        new LocalResponseNormalization.Builder().alpha(0.5).n(3).build()));
  }

  private static LSTM.Builder lstm() {
    return new LSTM.Builder().nOut(4);
  }

  private static void addSequenceRows(List<Arguments> rows, RNNFormat format) {
    InputType sequence = InputType.recurrent(3, 6, format);
    rows.add(row(format + " LSTMs", RECURRENCE, sequence, lstm().build(), new LastTimeStep(lstm().build())));
    rows.add(row(format + " both ways", RECURRENCE, sequence, new Bidirectional(lstm().dataFormat(format).build()),
        new LastTimeStep(lstm().build())));
    rows.add(row(format + " hard gates", RECURRENCE, sequence,
        new LastTimeStep(
            lstm().gateActivationFunction(Activation.HARDSIGMOID).activation(Activation.SOFTSIGN).build())));
    rows.add(row(format + " dropout", RECURRENCE, sequence, new LastTimeStep(lstm().dropOut(0.8).build())));
    rows.add(
        row(format + " other activation", NONE, sequence, new LastTimeStep(lstm().activation(Activation.ELU).build())));
  }

  static List<Arguments> networks() {
    List<Arguments> rows = new ArrayList<>();
    for (RNNFormat format : RNNFormat.values()) addSequenceRows(rows, format);
    addImageRows(rows, NCHW);
    addImageRows(rows, NHWC);
    for (ConvolutionMode mode : List.of(ConvolutionMode.Same, ConvolutionMode.Truncate, ConvolutionMode.Causal)) {
      rows.add(row("1-D " + mode, NONE, InputType.recurrent(3, 9),
          new Convolution1DLayer.Builder(3, 2).nOut(4).convolutionMode(mode).build(), new GlobalPoolingLayer()));
    }
    rows.add(row("locked norm", NONE, InputType.convolutional(4, 5, 3), norm().lockGammaBeta(true).build()));
    rows.add(row("norm of vectors", NORM, VECTOR, dense(), norm().build()));
    rows.add(row("locked norm of vectors", NONE, VECTOR, dense(), norm().lockGammaBeta(true).build()));
    rows.add(row("frozen norm of vectors", Set.of("batchnorm"), VECTOR, new FrozenLayer(norm().build()), dense()));
    rows.add(row(
        "norm of vectors frozen with backprop", NONE, VECTOR, dense(), new FrozenLayerWithBackprop(norm().build())));
    return rows;
  }

  /** The layers choose their helpers as they are made. */
  private static MultiLayerNetwork unfused(SmallNetwork layers) {
    String before = System.setProperty(DISABLE, "true");
    try {
      return layers.create(DataType.FLOAT, new Sgd(0.1));
    } finally {
      System.setProperty(DISABLE, before);
    }
  }

  /** Gradients, then the parameters and running statistics after two steps, then what those infer. */
  private static List<INDArray> results(MultiLayerNetwork network, DataSet batch) {
    Nd4j.getRandom().setSeed(3);
    List<INDArray> results = new ArrayList<>(List.of(network.output(batch.getFeatures(), true)));
    Pair<Gradient, INDArray> gradients = network.calculateGradients(batch.getFeatures(), batch.getLabels(), null, null);
    results.add(gradients.getFirst().gradient().dup());
    if (gradients.getSecond() != null) results.add(gradients.getSecond());
    for (org.deeplearning4j.nn.api.Layer layer : network.getLayers()) layer.clearNoiseWeightParams();
    for (int step = 0; step < 2; step++) network.fit(batch);
    results.addAll(List.of(network.params(), network.output(batch.getFeatures())));
    return results;
  }

  private static void assertClose(INDArray expected, INDArray actual) {
    assertArrayEquals(expected.shape(), actual.shape());
    assertArrayEquals(Samples.values(expected), Samples.values(actual), 1e-4 * expected.amaxNumber().doubleValue());
  }

  /** What runs, and what is logged, while it is open. */
  private static final class Watch implements AutoCloseable {
    final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private final PrintStream errors = System.err;
    private final ProfilerConfig config = OpProfiler.getInstance().getConfig();

    Watch() {
      System.setErr(new PrintStream(log));
      OpProfiler.getInstance().reset();
      Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().checkElapsedTime(true).build());
    }

    Set<String> fusedOps() {
      return Stream.concat(BOTH.stream(), RECURRENCE.stream())
          .filter(op -> OpProfiler.getInstance().getOpCounter().getCount(op) > 0)
          .collect(toSet());
    }

    @Override
    public void close() {
      Nd4j.getExecutioner().setProfilingConfig(config);
      System.setErr(errors);
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("networks")
  void matchesTheUnfusedLayers(SmallNetwork layers, Set<String> fusedOps) {
    MultiLayerNetwork plain = unfused(layers);
    DataSet batch = layers.batch(plain);
    List<INDArray> expected = results(plain, batch);
    try (Watch watch = new Watch()) {
      List<INDArray> actual = results(layers.create(DataType.FLOAT, new Sgd(0.1)), batch);
      assertFalse(watch.log.toString().contains("falling back"), watch.log.toString());
      assertEquals(fusedOps, watch.fusedOps(), layers.toString());
      for (int i = 0; i < expected.size(); i++) assertClose(expected.get(i), actual.get(i));
    }
  }

  /** Each digit of a mask's row is a step. A mask with a gap is left to DL4J. */
  @ParameterizedTest
  @CsvSource({"111111 111111 111111, 0, 0, true", "111111 111000 100000, 0, 0, true",
      "111111 111000 100000, 2, 2, true", "111111 111111 111111, 4, 4, true", "111111 111111 111111, 3, 2, true",
      "111111 111100 100000, 3, 2, true", "111111 101110 110000, 0, 0, false"})

  void lstmFollowsMasksAndTruncation(String rows, int forwardSteps, int backwardSteps, boolean isFused) {
    // Only this wrapper hands a mask to an LSTM.
    Layer first = rows.contains("0") ? new MaskZeroLayer(lstm().nIn(3).build(), 0) : lstm().build();
    SmallNetwork layers = new SmallNetwork(
        "", InputType.recurrent(3, 6), first, new RnnOutputLayer.Builder(LossFunction.MSE).nOut(2).build());
    INDArray mask = Nd4j.createFromArray(rows.replace(" ", "").chars().map(digit -> digit - '0').toArray())
                        .reshape(3, 6)
                        .castTo(DataType.FLOAT);
    List<List<INDArray>> results = new ArrayList<>();
    for (MultiLayerNetwork network : List.of(unfused(layers), layers.create(DataType.FLOAT, new Sgd(0.1)))) {
      DataSet batch = layers.batch(network);
      batch.getFeatures().muli(mask.reshape(3, 1, 6));
      batch.setLabelsMaskArray(mask);
      if (forwardSteps > 0) {
        network.getLayerWiseConfigurations().setBackpropType(BackpropType.TruncatedBPTT);
        network.getLayerWiseConfigurations().setTbpttFwdLength(forwardSteps);
        network.getLayerWiseConfigurations().setTbpttBackLength(backwardSteps);
      }
      try (Watch watch = new Watch()) {
        for (int step = 0; step < 3; step++) network.fit(batch);
        assertEquals(isFused && !results.isEmpty() ? RECURRENCE : NONE, watch.fusedOps());
        assertFalse(watch.log.toString().contains("falling back"), watch.log.toString());
      }
      network.rnnClearPreviousState();
      INDArray x = batch.getFeatures();
      results.add(List.of(network.params(), network.output(x, false, mask, mask), network.rnnTimeStep(x),
          network.rnnTimeStep(x.tensorAlongDimension(0, 1, 0))));
    }
    for (int i = 0; i < results.get(0).size(); i++) assertClose(results.get(0).get(i), results.get(1).get(i));
  }

  /** DL4J has no gradient for these. */
  @Test
  void normalisesSequences() {
    SmallNetwork layers = new SmallNetwork("", InputType.recurrent(5), norm().dataFormat(NHWC).build());
    INDArray x = Nd4j.rand(DataType.FLOAT, 2, 3, 5);
    for (boolean trains : new boolean[] {false, true}) {
      INDArray expected = unfused(layers).output(x, trains);
      try (Watch watch = new Watch()) {
        assertClose(expected, layers.create(DataType.FLOAT, new Sgd(0.1)).output(x, trains));
        assertEquals(Set.of("batchnorm"), watch.fusedOps());
        assertFalse(watch.log.toString().contains("falling back"), watch.log.toString());
      }
    }
  }

  /** The Keras import makes such layers. The helper mistakes their axis, which the engine must refuse. */
  @Test
  void normOfChannelsLastVectorsFallsBack() {
    SmallNetwork layers = new SmallNetwork("", VECTOR, dense(), norm().dataFormat(NHWC).build(), output());
    DataSet batch = layers.batch(unfused(layers));
    List<INDArray> expected = results(unfused(layers), batch);
    try (Watch watch = new Watch()) {
      List<INDArray> actual = results(layers.create(DataType.FLOAT, new Sgd(0.1)), batch);
      assertTrue(watch.log.toString().contains("falling back"));
      for (int i = 0; i < expected.size(); i++) assertClose(expected.get(i), actual.get(i));
    }
  }

  @Test
  void usersSettingWins() {
    assertEquals("false", System.getProperty(DISABLE));
    assertTrue(Jvm.ours().options("-D" + DISABLE + "=true").run(Probe.class).contains("fused convolution false"));
    assertTrue(Jvm.ours().run(Probe.class).contains("fused convolution true"));
  }
}
