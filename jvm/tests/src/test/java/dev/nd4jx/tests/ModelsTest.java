package dev.nd4jx.tests;

import static dev.nd4jx.tests.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.deeplearning4j.models.embeddings.learning.impl.elements.CBOW;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.modelimport.keras.KerasSequentialModel;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.parallelism.ParallelInference;
import org.deeplearning4j.parallelism.inference.InferenceMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Whole models, through DL4J's and SameDiff's own entry points. */
class ModelsTest {
  @ParameterizedTest
  @ValueSource(strings = {"RESNET", "TRANSFORMER"})
  void followsStocksLossCurve(String name) {
    String output = Jvm.stock().variable("OMP_NUM_THREADS", "1").run(LossCurve.class, name);
    String line = output.lines().filter(text -> text.startsWith("losses ")).findAny().get();
    double[] expected = Arrays.stream(line.split(" ")).skip(2).mapToDouble(Double::parseDouble).toArray();
    double[] losses = LossCurve.of(name);
    assertArrayEquals(expected, losses, 1e-3 * expected[0]);
    assertTrue(losses[losses.length - 1] < 0.8 * losses[0], Arrays.toString(losses));
  }

  @ParameterizedTest
  @EnumSource(InferenceMode.class)
  void parallelInferenceAnswersEachCaller(InferenceMode mode) throws Exception {
    ResidualNetwork network = new ResidualNetwork();
    network.fit(network.batch(0, 2));
    ComputationGraph served = network.graph.clone();
    ParallelInference inference = new ParallelInference.Builder(served).inferenceMode(mode).workers(2).build();
    ExecutorService callers = Executors.newFixedThreadPool(4);
    try {
      List<INDArray> samples = new ArrayList<>();
      for (int seed = 0; seed < 12; seed++) samples.add(network.batch(seed, 1).getFeatures());
      List<Future<INDArray>> answers = new ArrayList<>();
      for (INDArray sample : samples) answers.add(callers.submit(() -> inference.output(sample)));
      for (int i = 0; i < samples.size(); i++)
        assertArrayEquals(Samples.values(network.predict(samples.get(i))), Samples.values(answers.get(i).get()), 1e-5);
    } finally {
      callers.shutdownNow();
      inference.shutdown();
    }
  }

  @Test
  void importsAKerasModel() throws Exception {
    String initializers = "'kernel_initializer': {'class_name': 'Ones', 'config': {}}, 'use_bias': true, ";
    String json = "{'class_name': 'Sequential', 'keras_version': '2.2.4', 'backend': 'tensorflow', 'config': ["
        + "{'class_name': 'Conv2D', 'config': {'name': 'conv', 'batch_input_shape': [null, 3, 3, 1], " + initializers
        + "  'filters': 2, 'kernel_size': [2, 2], 'strides': [1, 1], 'padding': 'valid', 'dilation_rate': [1, 1],"
        + "  'data_format': 'channels_last', 'activation': 'relu'}},"
        + "{'class_name': 'MaxPooling2D', 'config': {'name': 'pool', 'pool_size': [2, 1], 'strides': [2, 1],"
        + "  'padding': 'valid', 'data_format': 'channels_last'}},"
        + "{'class_name': 'Flatten', 'config': {'name': 'flat', 'data_format': 'channels_last'}},"
        + "{'class_name': 'Dense', 'config': {'name': 'dense', " + initializers
        + "'units': 1, 'activation': 'linear'}}]}";
    MultiLayerNetwork network =
        new KerasSequentialModel()
            .modelBuilder()
            .modelJsonInputStream(new ByteArrayInputStream(json.replace('\'', '"').getBytes(StandardCharsets.UTF_8)))
            .buildSequential()
            .getMultiLayerNetwork(false);
    // The windows of 1 to 9 sum to 12, 16, 24 and 28. Pooling keeps the last two, in each of two channels.
    assertValues(network.output(Nd4j.arange(1, 10).reshape(1, 3, 3, 1)), 2 * (24 + 28));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void wordVectorsGroupByTopic(boolean cbowWithNegatives) {
    int topics = 5;
    Word2Vec.Builder builder = new Corpus(topics, 10, 20_000).word2Vec();
    if (cbowWithNegatives)
      builder.elementsLearningAlgorithm(new CBOW<>()).useHierarchicSoftmax(false).negativeSample(5);
    Word2Vec vectors = builder.build();
    vectors.fit();
    for (int topic = 0; topic < topics; topic++) {
      String prefix = "topic" + topic;
      assertEquals(
          9, vectors.wordsNearest(Corpus.word(topic, 0), 9).stream().filter(w -> w.startsWith(prefix)).count());
    }
  }
}
