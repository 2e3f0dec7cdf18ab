package dev.nd4jx.tests;

import static dev.nd4jx.tests.SmallNetwork.output;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Set;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.Convolution3D.DataFormat;
import org.deeplearning4j.nn.conf.layers.convolutional.*;
import org.deeplearning4j.nn.conf.layers.misc.ElementWiseMultiplicationLayer;
import org.deeplearning4j.nn.conf.layers.misc.RepeatVector;
import org.deeplearning4j.nn.conf.layers.recurrent.*;
import org.deeplearning4j.nn.conf.layers.util.*;
import org.deeplearning4j.nn.conf.layers.variational.VariationalAutoencoder;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** DL4J's own finite differences. A layer with parameters goes first, so that each input gradient is checked too. */
class LayerGradientsTest {
  private static final InputType VECTOR = InputType.feedForward(3);
  private static final InputType SEQUENCE = InputType.recurrent(2, 6);
  private static final InputType IMAGE = InputType.convolutional(4, 4, 2);
  private static final InputType VOLUME = InputType.convolutional3D(DataFormat.NCDHW, 3, 3, 3, 2);

  private static String nameOf(Layer layer) {
    return layer.getClass().getSimpleName();
  }

  private static Layer dense() {
    return new DenseLayer.Builder().nOut(3).build();
  }

  private static Layer lstm() {
    return new LSTM.Builder().nOut(4).build();
  }

  private static Layer convolution() {
    return new ConvolutionLayer.Builder(1, 1).nOut(2).build();
  }

  private static Layer convolution3d() {
    return new Convolution3D.Builder(1, 1, 1).nOut(2).dataFormat(DataFormat.NCDHW).build();
  }

  private static Layer average() {
    return new GlobalPoolingLayer(PoolingType.AVG);
  }

  private static SmallNetwork ofVectors(Layer layer) {
    return new SmallNetwork(nameOf(layer), VECTOR, dense(), layer, output());
  }

  private static SmallNetwork ofSequences(Layer layer) {
    return new SmallNetwork(nameOf(layer), SEQUENCE, lstm(), layer, average(), output());
  }

  private static SmallNetwork ofImages(Layer layer) {
    return new SmallNetwork(nameOf(layer), IMAGE, convolution(), layer, output());
  }

  private static SmallNetwork ofVolumes(Layer layer) {
    return new SmallNetwork(nameOf(layer), VOLUME, convolution3d(), layer, average(), output());
  }

  private static SmallNetwork endingIn(InputType input, Layer first, Layer last) {
    return new SmallNetwork(nameOf(last), input, first, last);
  }

  static List<SmallNetwork> networks() {
    Activation identity = Activation.IDENTITY;
    LossFunction mse = LossFunction.MSE;
    // clang-format off
    return List.of(
        ofVectors(new DenseLayer.Builder().nOut(4).build()),
        ofVectors(new DenseLayer.Builder().nOut(4).hasLayerNorm(true).build()),
        ofVectors(new ActivationLayer(Activation.SOFTMAX)),
        ofVectors(new BatchNormalization.Builder().build()),
        ofVectors(new PReLULayer.Builder().inputShape(3).build()),
        ofVectors(new ElementWiseMultiplicationLayer.Builder().nOut(3).build()),
        ofVectors(new AutoEncoder.Builder().nOut(2).build()),
        ofVectors(new VariationalAutoencoder.Builder().nOut(2).encoderLayerSizes(3).decoderLayerSizes(3).build()),
        ofVectors(new DropoutLayer(0.7)),
        new SmallNetwork("RepeatVector", VECTOR, dense(), new RepeatVector.Builder<>().repetitionFactor(2).build(),
            average(), output()),
        new SmallNetwork("EmbeddingLayer", InputType.feedForward(3),
            new EmbeddingLayer.Builder().nIn(3).nOut(2).hasBias(true).build(), output()),
        new SmallNetwork("EmbeddingSequenceLayer", InputType.recurrent(3, 4),
            new EmbeddingSequenceLayer.Builder().nIn(3).nOut(2).inputLength(4).build(), average(), output()),

        ofSequences(new SimpleRnn.Builder().nOut(3).build()),
        ofSequences(new MaskLayer()),
        ofSequences(new MaskZeroLayer(new LSTM.Builder().nIn(4).nOut(3).build(), 0)),
        ofSequences(new GravesLSTM.Builder().nOut(3).build()),
        ofSequences(new GravesBidirectionalLSTM.Builder().nOut(3).build()),
        ofSequences(new Bidirectional(lstm())),
        ofSequences(new TimeDistributed(dense())),
        ofSequences(new Convolution1DLayer.Builder(3).nOut(2).convolutionMode(ConvolutionMode.Causal).build()),
        ofSequences(new Subsampling1DLayer.Builder(SubsamplingLayer.PoolingType.MAX, 2, 2).build()),
        ofSequences(new Upsampling1D.Builder(2).build()),
        ofSequences(new ZeroPadding1DLayer(1, 2)),
        ofSequences(new Cropping1D(1, 2)),
        new SmallNetwork("LastTimeStep", SEQUENCE, new LastTimeStep(lstm()), output()),

        ofImages(new ConvolutionLayer.Builder(3, 2).nOut(2).stride(2, 1).convolutionMode(ConvolutionMode.Same).build()),
        ofImages(new Deconvolution2D.Builder(2, 2).nOut(2).stride(2, 2).build()),
        ofImages(new DepthwiseConvolution2D.Builder(2, 2).depthMultiplier(2).build()),
        ofImages(new SeparableConvolution2D.Builder(2, 2).depthMultiplier(2).nOut(3).build()),
        ofImages(new SubsamplingLayer.Builder(PoolingType.MAX).kernelSize(2, 2).build()),
        ofImages(new SubsamplingLayer.Builder(PoolingType.AVG).kernelSize(2, 2).padding(1, 1).build()),
        ofImages(new SubsamplingLayer.Builder(PoolingType.PNORM).pnorm(2).kernelSize(2, 2).build()),
        ofImages(new GlobalPoolingLayer(PoolingType.MAX)),
        ofImages(new BatchNormalization.Builder().build()),
        ofImages(new LocalResponseNormalization.Builder().n(3).build()),
        ofImages(new Upsampling2D.Builder(2).build()),
        ofImages(new ZeroPaddingLayer(1, 0, 2, 1)),
        ofImages(new Cropping2D(1, 0, 1, 1)),
        ofImages(new SpaceToDepthLayer.Builder<>(2).build()),
        new SmallNetwork("SpaceToBatchLayer", IMAGE, convolution(), new SpaceToBatchLayer.Builder<>(new int[] {2, 2}).build(),
            new CnnLossLayer.Builder(mse).activation(identity).build()),

        ofVolumes(new Convolution3D.Builder(2, 2, 2).nOut(2).dataFormat(DataFormat.NCDHW).build()),
        ofVolumes(new Deconvolution3D.Builder().kernelSize(2, 2, 2).nOut(2).dataFormat(DataFormat.NCDHW).build()),
        ofVolumes(new Subsampling3DLayer.Builder(PoolingType.MAX).kernelSize(2, 2, 2).stride(1, 1, 1).build()),
        ofVolumes(new Upsampling3D.Builder(2).build()),
        ofVolumes(new ZeroPadding3DLayer.Builder(1, 0, 1).build()),
        ofVolumes(new Cropping3D(1, 0, 0, 1, 0, 0)),

        endingIn(VECTOR, dense(), new LossLayer.Builder(LossFunction.XENT).activation(Activation.SIGMOID).build()),
        endingIn(VECTOR, dense(), new CenterLossOutputLayer.Builder(mse).nOut(2).lambda(0).gradientCheck(true).build()),
        endingIn(SEQUENCE, lstm(), new RnnOutputLayer.Builder(mse).nOut(2).activation(identity).build()),
        endingIn(SEQUENCE, lstm(), new RnnLossLayer.Builder(mse).activation(identity).build()),
        endingIn(VOLUME, convolution3d(), new Cnn3DLossLayer.Builder(DataFormat.NCDHW).lossFunction(mse).build()));
    // clang-format on
  }

  static List<SmallNetwork> sameDiffNetworks() {
    // clang-format off
    return List.of(
        ofSequences(new SelfAttentionLayer.Builder().nOut(4).nHeads(2).projectInput(true).build()),
        ofSequences(new LearnedSelfAttentionLayer.Builder().nOut(4).nHeads(2).nQueries(2).projectInput(true).build()),
        ofSequences(new RecurrentAttentionLayer.Builder().nOut(4).nHeads(2).projectInput(true).build()),
        ofSequences(new LocallyConnected1D.Builder().kernelSize(2).nOut(2).build()),
        ofImages(new LocallyConnected2D.Builder().kernelSize(2, 2).nOut(2).build()),
        new SmallNetwork("PrimaryCapsules", IMAGE, new PrimaryCapsules.Builder(2, 2).kernelSize(3, 3).stride(1, 1).build(),
            average(), output()),
        ofSequences(new CapsuleLayer.Builder(2, 2, 2).build()));
    // clang-format on
  }

  @BeforeAll
  static void useDoubles() {
    Nd4j.setDefaultDataTypes(DataType.DOUBLE, DataType.DOUBLE);
  }

  @AfterAll
  static void useFloats() {
    Nd4j.setDefaultDataTypes(DataType.FLOAT, DataType.FLOAT);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("networks")
  void matchesFiniteDifferences(SmallNetwork layers) {
    MultiLayerNetwork network = layers.create(DataType.DOUBLE, new NoOp());
    DataSet batch = layers.batch(network);
    GradientCheckUtil.MLNConfig check = new GradientCheckUtil.MLNConfig().net(network).subset(true).maxPerParam(8);
    check.input(batch.getFeatures()).labels(batch.getLabels()).excludeParams(Set.of("1_mean", "1_log10stdev"));
    // Dropout must draw the same mask each time.
    check.callEachIter(unused -> Nd4j.getRandom().setSeed(3));
    assertTrue(GradientCheckUtil.checkGradients(check), layers.toString());
  }

  /** On stock too, DL4J doubles every gradient that passes through a layer written in SameDiff. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("sameDiffNetworks")
  void isTwiceTheFiniteDifference(SmallNetwork layers) {
    MultiLayerNetwork network = layers.create(DataType.DOUBLE, new NoOp());
    DataSet batch = layers.batch(network);
    INDArray step = Nd4j.randn(DataType.DOUBLE, network.params().shape()).muli(1e-6);
    long lastLayer = network.getOutputLayer().numParams();
    for (long i = step.length() - lastLayer; i < step.length(); i++) step.putScalar(i, 0);
    INDArray gradient =
        network.calculateGradients(batch.getFeatures(), batch.getLabels(), null, null).getFirst().gradient();
    double expected = gradient.mul(step).sumNumber().doubleValue() / batch.numExamples();

    double before = network.score(batch);
    network.params().addi(step);
    assertEquals(expected, 2 * (network.score(batch) - before), 1e-3 * Math.abs(expected), layers.toString());
  }
}
