import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.spark.api.RDDTrainingApproach;
import org.deeplearning4j.spark.impl.multilayer.SparkDl4jMultiLayer;
import org.deeplearning4j.spark.impl.paramavg.ParameterAveragingTrainingMaster;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import scala.Tuple2;

/**
 * Trains a DL4J network on Spark by parameter averaging, then runs it there as a SameDiff model. It fails unless both
 * match the same work in one process.
 */
public final class TrainOnSpark {
  private static final int FEATURES = 20;
  private static final int CLASSES = 5;
  private static final int BATCH = 64;
  private static final int EPOCHS = 5;

  public static void main(String[] arguments) throws Exception {
    List<DataSet> train = generate(1, 160);
    List<DataSet> test = generate(2, 60);
    MultiLayerNetwork alone = new MultiLayerNetwork(configuration());
    alone.init();
    for (int epoch = 0; epoch < EPOCHS; epoch++) train.forEach(alone::fit);

    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("TrainOnSpark"))) {
      MultiLayerNetwork shared = train(spark, train);
      double expected = accuracy(alone, test);
      double reached = accuracy(shared, test);
      System.out.printf("test accuracy: %.3f in one process, %.3f on Spark%n", expected, reached);
      check(expected > 0.8 && reached > expected - 0.02, "training fell short");
      infer(spark, shared, test);
    }
  }

  private static MultiLayerConfiguration configuration() {
    NeuralNetConfiguration.ListBuilder layers =
        new NeuralNetConfiguration.Builder().seed(1).updater(new Adam(1e-2)).list();
    layers.layer(new DenseLayer.Builder().nIn(FEATURES).nOut(64).activation(Activation.RELU).build());
    layers.layer(new OutputLayer.Builder().nIn(64).nOut(CLASSES).activation(Activation.SOFTMAX).build());
    return layers.build();
  }

  private static MultiLayerNetwork train(JavaSparkContext spark, List<DataSet> batches) {
    ParameterAveragingTrainingMaster.Builder master = new ParameterAveragingTrainingMaster.Builder(2, BATCH);
    master.batchSizePerWorker(BATCH).averagingFrequency(20).rddTrainingApproach(RDDTrainingApproach.Direct);
    SparkDl4jMultiLayer network = new SparkDl4jMultiLayer(spark, configuration(), master.build());
    for (int epoch = 0; epoch < EPOCHS; epoch++) network.fit(spark.parallelize(batches, 2));
    return network.getNetwork();
  }

  /** The model travels as FlatBuffers bytes, and each partition loads it once. */
  private static void infer(JavaSparkContext spark, MultiLayerNetwork network, List<DataSet> batches) {
    ByteBuffer saved = asSameDiff(network).asFlatBuffers(false);
    byte[] bytes = new byte[saved.remaining()];
    saved.get(bytes);
    Broadcast<byte[]> model = spark.broadcast(bytes);
    List<Tuple2<String, INDArray>> results =
        spark.parallelize(batches, 6)
            .mapPartitions(partition -> {
              SameDiff graph = SameDiff.fromFlatBuffers(ByteBuffer.wrap(model.value()));
              String place =
                  "executor " + SparkEnv.get().executorId() + " on " + Nd4j.getBackend().getClass().getSimpleName();
              List<Tuple2<String, INDArray>> outputs = new ArrayList<>();
              partition.forEachRemaining(
                  batch -> outputs.add(new Tuple2<>(place, graph.outputSingle(Map.of("x", batch.getFeatures()), "y"))));
              return outputs.iterator();
            })
            .collect();

    Set<String> places = new TreeSet<>();
    double error = 0;
    for (int i = 0; i < batches.size(); i++) {
      places.add(results.get(i)._1());
      INDArray expected = network.output(batches.get(i).getFeatures());
      error = Math.max(error, expected.sub(results.get(i)._2()).amaxNumber().doubleValue());
    }
    System.out.printf("inference by %s: at most %.1e from one process's%n", places, error);
    check(error < 1e-5, "inference differs");
    check(places.size() == 2, "the work did not reach both executors");
  }

  private static SameDiff asSameDiff(MultiLayerNetwork network) {
    SameDiff graph = SameDiff.create();
    SDVariable value = graph.placeHolder("x", DataType.FLOAT, -1, FEATURES);
    for (int layer = 0; layer < 2; layer++) {
      if (layer > 0) value = graph.nn().relu(value, 0);
      value = value.mmul(graph.constant(network.getParam(layer + "_W").dup()));
      value = value.add(graph.constant(network.getParam(layer + "_b").dup()));
    }
    graph.nn().softmax("y", value, 1);
    return graph;
  }

  private static double accuracy(MultiLayerNetwork network, List<DataSet> batches) {
    Evaluation evaluation = new Evaluation(CLASSES);
    for (DataSet batch : batches) evaluation.eval(batch.getLabels(), network.output(batch.getFeatures()));
    return evaluation.accuracy();
  }

  /** Each class is two opposite clouds, so no linear model can tell them apart. */
  private static List<DataSet> generate(long seed, int batches) {
    Random random = new Random(seed);
    List<DataSet> result = new ArrayList<>();
    while (result.size() < batches) {
      float[][] features = new float[BATCH][FEATURES];
      float[][] labels = new float[BATCH][CLASSES];
      for (int row = 0; row < BATCH; row++) {
        int label = random.nextInt(CLASSES);
        double centre = random.nextBoolean() ? 1.8 : -1.8;
        labels[row][label] = 1;
        for (int i = 0; i < FEATURES; i++)
          features[row][i] = (float) (random.nextGaussian() + (i % CLASSES == label ? centre : 0));
      }
      result.add(new DataSet(Nd4j.create(features), Nd4j.create(labels)));
    }
    return result;
  }

  private static void check(boolean holds, String failure) {
    if (!holds) throw new IllegalStateException(failure);
  }
}
