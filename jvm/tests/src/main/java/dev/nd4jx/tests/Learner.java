package dev.nd4jx.tests;

import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/** A seeded model with Adam, whichever API it is built on. benchmarks/models.py has the same ones in PyTorch. */
interface Learner {
  List<String> NAMES = List.of("MLP", "LENET", "LSTM", "RESNET", "TRANSFORMER");

  /** The size of the batch that is timed. */
  int batchSize();

  /** Noise in which the label shows, so that there is something to learn. */
  DataSet batch(long seed, int size);

  void fit(DataSet batch);

  /** In training mode. */
  double loss(DataSet batch);

  INDArray predict(INDArray features);

  static Learner named(String name) {
    if (name.equals("RESNET")) return new ResidualNetwork();
    if (name.equals("TRANSFORMER")) return new TransformerBlock();
    Networks kind = Networks.valueOf(name);
    MultiLayerNetwork network = kind.create();
    return new Learner() {
      @Override
      public int batchSize() {
        return kind.batchSize;
      }

      @Override
      public DataSet batch(long seed, int size) {
        return kind.batch(seed, size);
      }

      @Override
      public void fit(DataSet batch) {
        network.fit(batch);
      }

      @Override
      public double loss(DataSet batch) {
        return network.score(batch, true);
      }

      @Override
      public INDArray predict(INDArray features) {
        return network.output(features);
      }
    };
  }
}
