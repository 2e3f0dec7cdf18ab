import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** An ordinary DL4J program, which trains LeNet. The argument is a folder with Fashion-MNIST's four .gz files. */
public final class TrainFashionMnist {
  private static final int SIDE = 28;
  private static final int PIXELS = SIDE * SIDE;
  private static final int CLASSES = 10;
  private static final int EPOCHS = 3;
  private static final int BATCH = 128;

  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 1) throw new IllegalArgumentException("give the folder that holds Fashion-MNIST");
    DataSet train = load(Path.of(arguments[0]), "train");
    DataSet test = load(Path.of(arguments[0]), "t10k");

    NeuralNetConfiguration.ListBuilder layers =
        new NeuralNetConfiguration.Builder().seed(1).updater(new Adam(1e-3)).weightInit(WeightInit.RELU).list();
    for (int channels : new int[] {20, 50}) {
      layers.layer(new ConvolutionLayer.Builder(5, 5).nOut(channels).activation(Activation.RELU).build());
      layers.layer(new BatchNormalization.Builder().activation(Activation.IDENTITY).build());
      layers.layer(new SubsamplingLayer.Builder().kernelSize(2, 2).stride(2, 2).build());
    }
    layers.layer(new DenseLayer.Builder().nOut(500).activation(Activation.RELU).build());
    layers.layer(new OutputLayer.Builder().nOut(CLASSES).activation(Activation.SOFTMAX).build());
    layers.setInputType(InputType.convolutionalFlat(SIDE, SIDE, 1));
    MultiLayerNetwork network = new MultiLayerNetwork(layers.build());
    network.init();

    for (int epoch = 1; epoch <= EPOCHS; epoch++) {
      long start = System.nanoTime();
      train.shuffle(epoch);
      for (int first = 0; first + BATCH <= train.numExamples(); first += BATCH)
        network.fit(train.getRange(first, first + BATCH));
      Evaluation evaluation = new Evaluation(CLASSES);
      for (DataSet batch : test.batchBy(BATCH)) evaluation.eval(batch.getLabels(), network.output(batch.getFeatures()));
      System.out.printf(
          "epoch %d: test accuracy %.3f, %.1f s%n", epoch, evaluation.accuracy(), (System.nanoTime() - start) / 1e9);
    }
  }

  private static DataSet load(Path folder, String part) throws IOException {
    byte[] pixels = readIdx(folder.resolve(part + "-images-idx3-ubyte.gz"));
    byte[] classes = readIdx(folder.resolve(part + "-labels-idx1-ubyte.gz"));
    float[] features = new float[pixels.length];
    for (int i = 0; i < pixels.length; i++) features[i] = Byte.toUnsignedInt(pixels[i]) / 255f;
    INDArray labels = Nd4j.zeros(classes.length, CLASSES);
    for (int i = 0; i < classes.length; i++) labels.putScalar(i, classes[i], 1);
    return new DataSet(Nd4j.create(features, classes.length, PIXELS), labels);
  }

  private static byte[] readIdx(Path file) throws IOException {
    try (DataInputStream in = new DataInputStream(new GZIPInputStream(Files.newInputStream(file)))) {
      int rank = in.readInt() & 0xFF;
      for (int axis = 0; axis < rank; axis++) in.readInt();
      return in.readAllBytes();
    }
  }
}
