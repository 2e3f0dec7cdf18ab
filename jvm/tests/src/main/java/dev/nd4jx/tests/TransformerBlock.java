package dev.nd4jx.tests;

import java.util.Map;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** A SameDiff encoder block over 64 tokens of 128 features, with a classifier on the mean token. */
final class TransformerBlock implements Learner {
  private static final int TOKENS = 64;
  private static final int WIDTH = 128;
  private static final int HEADS = 4;

  private final SameDiff graph = SameDiff.create();

  TransformerBlock() {
    Nd4j.getRandom().setSeed(42);
    SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, TOKENS, WIDTH).reshape(-1, WIDTH);
    SDVariable labels = graph.placeHolder("labels", DataType.FLOAT, -1, Networks.CLASSES);
    SDVariable scores = graph.mmul(heads(x), heads(x), false, true, false).mul(Math.sqrt((double) HEADS / WIDTH));
    SDVariable mixed = graph.mmul(graph.nn.softmax(scores, 3), heads(x)).permute(0, 2, 1, 3).reshape(-1, WIDTH);
    x = normalise(x.add(dense(mixed, WIDTH, WIDTH)));
    x = normalise(x.add(dense(graph.nn.relu(dense(x, WIDTH, 4 * WIDTH), 0), 4 * WIDTH, WIDTH)));
    SDVariable logits = dense(x.reshape(-1, TOKENS, WIDTH).mean(1), WIDTH, Networks.CLASSES);
    graph.nn.softmax("y", logits, 1);
    graph.setLossVariables(graph.loss.softmaxCrossEntropy("loss", labels, logits, null));
    graph.setTrainingConfig(new TrainingConfig.Builder()
            .updater(new Adam(1e-3))
            .dataSetFeatureMapping("x")
            .dataSetLabelMapping("labels")
            .build());
  }

  private SDVariable dense(SDVariable x, int inputs, int outputs) {
    SDVariable weights = graph.var(Nd4j.randn(DataType.FLOAT, inputs, outputs).divi(Math.sqrt(inputs)));
    return x.mmul(weights).add(graph.var(Nd4j.zeros(DataType.FLOAT, outputs)));
  }

  private SDVariable heads(SDVariable x) {
    return dense(x, WIDTH, WIDTH).reshape(-1, TOKENS, HEADS, WIDTH / HEADS).permute(0, 2, 1, 3);
  }

  private SDVariable normalise(SDVariable x) {
    SDVariable gain = graph.var(Nd4j.ones(DataType.FLOAT, WIDTH));
    return graph.nn.layerNorm(x, gain, graph.var(Nd4j.zeros(DataType.FLOAT, WIDTH)), false, 1);
  }

  @Override
  public int batchSize() {
    return 16;
  }

  @Override
  public DataSet batch(long seed, int size) {
    DataSet flat = Networks.batch(seed, size, WIDTH * TOKENS, Networks.CLASSES, 1);
    return new DataSet(flat.getFeatures().reshape(size, WIDTH, TOKENS).permute(0, 2, 1).dup('c'), flat.getLabels());
  }

  @Override
  public void fit(DataSet batch) {
    graph.fit(batch);
  }

  @Override
  public double loss(DataSet batch) {
    return graph.outputSingle(Map.of("x", batch.getFeatures(), "labels", batch.getLabels()), "loss").getDouble(0);
  }

  @Override
  public INDArray predict(INDArray features) {
    return graph.outputSingle(Map.of("x", features), "y");
  }
}
