import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** An ordinary DL4J program. The argument is a folder with Fashion-MNIST's four .gz files. */
public final class TrainFashionMnist {
  private static final int PIXELS = 28 * 28;
  private static final int CLASSES = 10;
  private static final int EPOCHS = 3;
  private static final int BATCH = 128;

  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 1) throw new IllegalArgumentException("give the folder that holds Fashion-MNIST");
    DataSet train = load(Path.of(arguments[0]), "train");
    DataSet test = load(Path.of(arguments[0]), "t10k");

    NeuralNetConfiguration.ListBuilder layers =
        new NeuralNetConfiguration.Builder().seed(1).updater(new Adam(1e-3)).weightInit(WeightInit.RELU).list();
    layers.layer(new DenseLayer.Builder().nOut(256).activation(Activation.RELU).build());
    layers.layer(new OutputLayer.Builder().nOut(CLASSES).activation(Activation.SOFTMAX).build());
    MultiLayerNetwork network = new MultiLayerNetwork(layers.setInputType(InputType.feedForward(PIXELS)).build());
    network.init();

    for (int epoch = 1; epoch <= EPOCHS; epoch++) {
      long start = System.nanoTime();
      train.shuffle(epoch);
      for (int first = 0; first + BATCH <= train.numExamples(); first += BATCH)
        network.fit(train.getRange(first, first + BATCH));
      Evaluation evaluation = new Evaluation(CLASSES);
      evaluation.eval(test.getLabels(), network.output(test.getFeatures()));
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
