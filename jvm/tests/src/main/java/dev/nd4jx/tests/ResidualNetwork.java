package dev.nd4jx.tests;

import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;

/** A ComputationGraph of three residual blocks, on 32 channels of 32x32. */
final class ResidualNetwork implements Learner {
  private static final int CHANNELS = 32;
  private static final int SIDE = 32;

  final ComputationGraph graph;

  ResidualNetwork() {
    NeuralNetConfiguration.Builder defaults = new NeuralNetConfiguration.Builder().seed(42).updater(new Adam(1e-3));
    defaults.weightInit(WeightInit.RELU).activation(Activation.IDENTITY).convolutionMode(ConvolutionMode.Same);
    GraphBuilder builder = defaults.graphBuilder().addInputs("x");
    String last = "x";
    for (String block : new String[] {"a", "b", "c"}) {
      String first = relu(builder, normalisedConvolution(builder, block + 1, last));
      String second = normalisedConvolution(builder, block + 2, first);
      builder.addVertex(block, new ElementWiseVertex(ElementWiseVertex.Op.Add), last, second);
      last = relu(builder, block);
    }
    builder.addLayer("pool", new GlobalPoolingLayer(PoolingType.AVG), last)
        .addLayer("y", new OutputLayer.Builder().nOut(Networks.CLASSES).activation(Activation.SOFTMAX).build(), "pool")
        .setOutputs("y")
        .setInputTypes(InputType.convolutional(SIDE, SIDE, CHANNELS));
    graph = new ComputationGraph(builder.build());
    graph.init();
  }

  private static String normalisedConvolution(GraphBuilder builder, String name, String input) {
    builder.addLayer(name, new ConvolutionLayer.Builder(3, 3).nOut(CHANNELS).hasBias(false).build(), input);
    builder.addLayer(name + "norm", new BatchNormalization.Builder().build(), name);
    return name + "norm";
  }

  private static String relu(GraphBuilder builder, String input) {
    builder.addLayer(input + "relu", new ActivationLayer(Activation.RELU), input);
    return input + "relu";
  }

  @Override
  public int batchSize() {
    return 16;
  }

  @Override
  public DataSet batch(long seed, int size) {
    DataSet flat = Networks.batch(seed, size, CHANNELS * SIDE * SIDE, Networks.CLASSES, 1);
    return new DataSet(flat.getFeatures().reshape(size, CHANNELS, SIDE, SIDE), flat.getLabels());
  }

  @Override
  public void fit(DataSet batch) {
    graph.fit(batch);
  }

  @Override
  public double loss(DataSet batch) {
    return graph.score(batch, true);
  }

  @Override
  public INDArray predict(INDArray features) {
    return graph.outputSingle(features);
  }
}
