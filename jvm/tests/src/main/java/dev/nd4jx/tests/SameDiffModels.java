package dev.nd4jx.tests;

import java.io.File;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.enums.WeightsFormat;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDataFormat;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDirectionMode;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/**
 * Builds the models of benchmarks/compare_models.py with the SameDiff API, from the weights that it leaves in a folder
 * for each. The input is "x" and the output "y".
 */
final class SameDiffModels {
  private static final int TOKENS = 64;
  private static final int WIDTH = 384;
  private static final int HEADS = 12;

  private final SameDiff graph = SameDiff.create();
  private final File folder;

  private SameDiffModels(File folder) {
    this.folder = folder;
  }

  static SameDiff build(File folder) {
    SameDiffModels models = new SameDiffModels(folder);
    switch (folder.getName()) {
      case "mlp": models.mlp().rename("y"); break;
      case "lstm": models.lstm().rename("y"); break;
      case "resnet18": models.resnet().rename("y"); break;
      default: models.miniLm().rename("y");
    }
    return models.graph;
  }

  private INDArray read(String name) {
    return Nd4j.createFromNpyFile(new File(folder, name + ".npy"));
  }

  private SDVariable weight(String name) {
    return graph.var(name, read(name));
  }

  private SDVariable transposed(String name) {
    return graph.var(name, read(name).transpose().dup('c'));
  }

  private SDVariable dense(SDVariable x, String name) {
    return x.mmul(transposed(name + ".weight")).add(weight(name + ".bias"));
  }

  private SDVariable relu(SDVariable x) {
    return graph.nn().relu(x, 0);
  }

  private SDVariable mlp() {
    SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, 784);
    return graph.nn().softmax(dense(relu(dense(relu(dense(x, "0")), "2")), "4"), 1);
  }

  private SDVariable lstm() {
    LSTMLayerWeights weights = LSTMLayerWeights.builder()
                                   .weights(transposed("lstm.weight_ih_l0"))
                                   .rWeights(transposed("lstm.weight_hh_l0"))
                                   .bias(graph.var("bias", read("lstm.bias_ih_l0").add(read("lstm.bias_hh_l0"))))
                                   .build();
    LSTMLayerConfig config = LSTMLayerConfig.builder()
                                 .lstmdataformat(LSTMDataFormat.NTS)
                                 .directionMode(LSTMDirectionMode.FWD)
                                 .gateAct(LSTMActivations.SIGMOID)
                                 .cellAct(LSTMActivations.TANH)
                                 .outAct(LSTMActivations.TANH)
                                 .retFullSequence(true)
                                 .retLastC(false)
                                 .retLastH(false)
                                 .build();
    SDVariable states = graph.rnn().lstmLayer(graph.placeHolder("x", DataType.FLOAT, -1, 50, 64), weights, config)[0];
    return dense(graph.reshape(states, -1, 200), "head");
  }

  private SDVariable convolution(SDVariable x, String name, String norm, int stride) {
    SDVariable w = weight(name + ".weight");
    long side = w.getArr().size(2);
    SDVariable z = graph.cnn().conv2d(x, w,
        Conv2DConfig.builder()
            .kH(side)
            .kW(side)
            .sH(stride)
            .sW(stride)
            .pH(side / 2)
            .pW(side / 2)
            .weightsFormat(WeightsFormat.OIYX)
            .build());
    return graph.nn().batchNorm(z, weight(norm + ".running_mean"), weight(norm + ".running_var"),
        weight(norm + ".weight"), weight(norm + ".bias"), 1e-5, 1);
  }

  private SDVariable resnet() {
    SDVariable x = relu(convolution(graph.placeHolder("x", DataType.FLOAT, -1, 3, 224, 224), "conv1", "bn1", 2));
    x = graph.cnn().maxPooling2d(x, Pooling2DConfig.builder().kH(3).kW(3).sH(2).sW(2).pH(1).pW(1).build());
    for (int block = 0; block < 8; block++) {
      String name = "layer" + (1 + block / 2) + "." + block % 2;
      int stride = block > 0 && block % 2 == 0 ? 2 : 1;
      SDVariable z =
          convolution(relu(convolution(x, name + ".conv1", name + ".bn1", stride)), name + ".conv2", name + ".bn2", 1);
      x = relu(z.add(stride == 1 ? x : convolution(x, name + ".downsample.0", name + ".downsample.1", stride)));
    }
    return dense(x.mean(2, 3), "fc");
  }

  private SDVariable layerNorm(SDVariable x, String name) {
    return graph.nn().layerNorm(x, weight(name + ".LayerNorm.weight"), weight(name + ".LayerNorm.bias"), false, 1);
  }

  private SDVariable heads(SDVariable x, String name) {
    return graph.permute(graph.reshape(dense(x, name), -1, TOKENS, HEADS, WIDTH / HEADS), 0, 2, 1, 3);
  }

  /** Its rows are the tokens of all sentences. */
  private SDVariable miniLm() {
    SDVariable words = graph.gather(
        weight("embeddings.word_embeddings.weight"), graph.placeHolder("x", DataType.INT64, -1, TOKENS), 0);
    INDArray places = read("embeddings.position_embeddings.weight")
                          .get(NDArrayIndex.interval(0, TOKENS))
                          .addRowVector(read("embeddings.token_type_embeddings.weight").getRow(0));
    SDVariable x = layerNorm(graph.reshape(words.add(graph.var("places", places)), -1, WIDTH), "embeddings");
    for (int layer = 0; layer < 6; layer++) {
      String name = "encoder.layer." + layer;
      SDVariable scores = graph.mmul(
          heads(x, name + ".attention.self.query"), heads(x, name + ".attention.self.key"), false, true, false);
      SDVariable mixed = graph.nn()
                             .softmax(scores.mul(Math.sqrt((double) HEADS / WIDTH)), 3)
                             .mmul(heads(x, name + ".attention.self.value"));
      x = x.add(dense(graph.reshape(graph.permute(mixed, 0, 2, 1, 3), -1, WIDTH), name + ".attention.output.dense"));
      x = layerNorm(x, name + ".attention.output");
      SDVariable wide = dense(x, name + ".intermediate.dense");
      SDVariable gelu = wide.mul(graph.math().erf(wide.mul(Math.sqrt(0.5))).add(1)).mul(0.5);
      x = layerNorm(x.add(dense(gelu, name + ".output.dense")), name + ".output");
    }
    return x;
  }
}
