package dev.nd4jx.tests;

import java.util.Arrays;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** A row of a test's table: a few layers, and the input that they take. */
final class SmallNetwork {
  private static final int BATCH = 3;

  private final String name;
  private final InputType input;
  private final Layer[] layers;

  SmallNetwork(String name, InputType input, Layer... layers) {
    this.name = name;
    this.input = input;
    this.layers = layers;
  }

  static Layer output() {
    return new OutputLayer.Builder(LossFunction.MSE).nOut(2).activation(Activation.IDENTITY).build();
  }

  MultiLayerNetwork create(DataType type, IUpdater updater) {
    NeuralNetConfiguration.Builder defaults = new NeuralNetConfiguration.Builder().seed(1).dataType(type);
    defaults.updater(updater).weightInit(WeightInit.XAVIER).activation(Activation.TANH);
    // With workspaces, DL4J's frozen batch norm uses arrays that have gone out of scope.
    if (name.contains("frozen")) defaults.trainingWorkspaceMode(WorkspaceMode.NONE);
    Layer[] copies = Arrays.stream(layers).map(Layer::clone).toArray(Layer[] ::new);
    MultiLayerNetwork network = new MultiLayerNetwork(defaults.list(copies).setInputType(input).build());
    network.init();
    return network;
  }

  DataSet batch(MultiLayerNetwork network) {
    Nd4j.getRandom().setSeed(2);
    long[] shape = input.getShape(true);
    shape[0] = BATCH;
    DataType type = network.getLayerWiseConfigurations().getDataType();
    INDArray features = Nd4j.rand(type, shape);
    if (name.startsWith("Embedding")) features = Nd4j.expandDims(features.argMax(1), 1).castTo(type);
    return new DataSet(features, Nd4j.rand(type, network.output(features).shape()));
  }

  @Override
  public String toString() {
    return name;
  }
}
