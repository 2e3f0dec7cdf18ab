package dev.nd4jx.tests;

import java.util.Random;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** The networks that are compared and timed, each with a batch of seeded data. */
enum Networks {
  MLP(128),
  LENET(64),
  LSTM(32);

  static final int CLASSES = 10;
  private static final int PIXELS = 28 * 28;
  private static final int SYMBOLS = 64;
  private static final int STEPS = 50;

  final int batchSize;

  Networks(int batchSize) {
    this.batchSize = batchSize;
  }

  MultiLayerNetwork create() {
    NeuralNetConfiguration.ListBuilder list =
        new NeuralNetConfiguration.Builder().seed(42).updater(new Adam(1e-3)).weightInit(WeightInit.XAVIER).list();
    Layer output = new OutputLayer.Builder().nOut(CLASSES).activation(Activation.SOFTMAX).build();
    if (this == MLP) {
      list.layer(dense(512)).layer(dense(256)).layer(output).setInputType(InputType.feedForward(PIXELS));
    } else if (this == LENET) {
      for (int channels : new int[] {20, 50}) {
        list.layer(new ConvolutionLayer.Builder(5, 5).nOut(channels).activation(Activation.RELU).build())
            .layer(new BatchNormalization.Builder().activation(Activation.IDENTITY).build())
            .layer(new SubsamplingLayer.Builder().kernelSize(2, 2).stride(2, 2).build());
      }
      list.layer(dense(500)).layer(output).setInputType(InputType.convolutionalFlat(28, 28, 1));
    } else {
      list.layer(new LSTM.Builder().nOut(200).activation(Activation.TANH).build())
          .layer(new RnnOutputLayer.Builder().nOut(SYMBOLS).activation(Activation.SOFTMAX).build())
          .setInputType(InputType.recurrent(SYMBOLS));
    }
    MultiLayerNetwork network = new MultiLayerNetwork(list.build());
    network.init();
    return network;
  }

  private static Layer dense(int width) {
    return new DenseLayer.Builder().nOut(width).activation(Activation.RELU).build();
  }

  DataSet batch(long seed, int size) {
    return this == LSTM ? batch(seed, size, SYMBOLS, SYMBOLS, STEPS) : batch(seed, size, PIXELS, CLASSES, 1);
  }

  /** Noise in which the label shows, so that there is something to learn. */
  static DataSet batch(long seed, int size, int inputs, int outputs, int steps) {
    Random random = new Random(seed);
    float[] features = new float[size * inputs * steps];
    float[] labels = new float[size * outputs * steps];
    for (int sample = 0; sample < size; sample++) {
      for (int step = 0; step < steps; step++) {
        int label = random.nextInt(outputs);
        labels[(sample * outputs + label) * steps + step] = 1;
        for (int i = 0; i < inputs; i++) {
          features[(sample * inputs + i) * steps + step] =
              random.nextFloat() / 2 + (i * outputs / inputs == label ? 0.5f : 0);
        }
      }
    }
    return steps > 1
        ? new DataSet(Nd4j.create(features, size, inputs, steps), Nd4j.create(labels, size, outputs, steps))
        : new DataSet(Nd4j.create(features, size, inputs), Nd4j.create(labels, size, outputs));
  }
}
