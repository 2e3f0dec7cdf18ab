package dev.nd4jx.tests;

import java.io.IOException;
import java.util.Map;
import java.util.Random;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Works on ever-changing shapes for the given minutes, closes nothing, and fails unless resident memory stays flat. */
public final class Soak {
  private static final int PERIODS = 10;

  private final Random random = new Random(1);
  private final SameDiff model = summingModel(8);
  private final MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
          .list(new LSTM.Builder().nIn(3).nOut(4).build(),
              new RnnOutputLayer.Builder(LossFunction.MSE).activation(Activation.IDENTITY).nIn(4).nOut(2).build())
          .build());

  private Soak() {
    network.init();
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    long periodNanoseconds = (long) (Double.parseDouble(arguments[0]) * 60e9 / PERIODS);
    Soak soak = new Soak();
    long[] means = new long[PERIODS];
    for (int period = 0; period < PERIODS; period++) {
      long end = System.nanoTime() + periodNanoseconds;
      long passes = 0;
      long total = 0;
      for (; passes == 0 || System.nanoTime() < end; passes++) {
        soak.pass();
        total += Timings.statusMegabytes("VmRSS");
      }
      means[period] = total / passes;
      System.out.printf("period %d: %d passes, %d MB resident on average%n", period + 1, passes, means[period]);
    }
    // The first half warms the compiler, and fills the caches.
    check(means[PERIODS - 1] <= means[PERIODS / 2 - 1] * 1.05, "resident memory grew by over 5% in the second half");
  }

  private static void check(boolean condition, String otherwise) {
    if (!condition) throw new AssertionError(otherwise);
  }

  private static void checkSum(INDArray array, long expected) {
    check(array.sumNumber().longValue() == expected, "wrong sum");
  }

  private static SameDiff summingModel(int features) {
    SameDiff graph = SameDiff.create();
    SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, features);
    graph.nn().relu("y", x.mmul(graph.var("w", Nd4j.ones(features, 2))), 0);
    return graph;
  }

  private int upTo(int most) {
    return 1 + random.nextInt(most);
  }

  private void pass() throws IOException, InterruptedException {
    arrays(upTo(60), upTo(60), upTo(60));
    images(upTo(3), upTo(8), 2 + upTo(40), 2 + upTo(40));
    int rows = upTo(5000);
    checkSum(model.outputSingle(Map.of("x", Nd4j.ones(rows, 8)), "y"), 16L * rows);
    if (upTo(10) > 1) return;

    int features = upTo(500);
    checkSum(summingModel(features).outputSingle(Map.of("x", Nd4j.ones(3, features)), "y"), 6L * features);
    int batch = upTo(40);
    int steps = upTo(40);
    network.fit(Nd4j.rand(DataType.FLOAT, batch, 3, steps), Nd4j.zeros(DataType.FLOAT, batch, 2, steps));
    Thread visitor = new Thread(() -> Nd4j.ones(batch, steps).mmul(Nd4j.ones(steps, features)).sum(0));
    visitor.start();
    visitor.join();
  }

  private static void arrays(long a, long b, long c) throws IOException {
    INDArray x = Nd4j.ones(DataType.FLOAT, a, b, c);
    checkSum(x.permute(2, 0, 1).dup().add(Nd4j.ones(DataType.FLOAT, b)).sum(1), 2 * a * b * c);
    checkSum(Nd4j.concat(1, x, x.get(NDArrayIndex.all(), NDArrayIndex.interval(0, 1))), a * (b + 1) * c);
    checkSum(x.reshape(a * b, c).mmul(Nd4j.ones(DataType.FLOAT, c, 2)), 2 * a * b * c);
    checkSum(Nd4j.sort(x.tensorAlongDimension(a - 1, 1, 2).castTo(DataType.INT32), 1, true), b * c);
    checkSum(Nd4j.createNpyFromByteArray(Nd4j.toNpyByteArray(x.sum(2))), a * b * c);
    try {
      Nd4j.exec(DynamicCustomOp.builder("gather").addInputs(x, Nd4j.createFromArray(a)).build());
    } catch (RuntimeException refusal) {
      return;
    }
    throw new AssertionError("an index out of range was accepted");
  }

  private static void images(long count, long channels, long height, long width) {
    INDArray x = Nd4j.ones(DataType.FLOAT, count, channels, height, width);
    INDArray edges = Nd4j.exec(DynamicCustomOp.builder("conv2d")
            .addInputs(x, Nd4j.ones(DataType.FLOAT, 3, 3, channels, 4))
            .addIntegerArguments(3, 3, 1, 1, 0, 0, 1, 1, 0, 0)
            .build())[0];
    INDArray pooled = Nd4j.exec(DynamicCustomOp.builder("avgpool2d")
            .addInputs(edges)
            .addIntegerArguments(1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0)
            .build())[0];
    check(Math.abs(pooled.meanNumber().doubleValue() - 9 * channels) < 0.01, "wrong convolution");
  }
}
