package dev.nd4jx.tests;

import static dev.nd4jx.tests.Checks.assertFails;
import static dev.nd4jx.tests.Checks.assertValues;
import static dev.nd4jx.tests.Checks.matrix;
import static dev.nd4jx.tests.Checks.vector;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.deeplearning4j.nn.api.OptimizationAlgorithm;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.transforms.custom.LayerNorm;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.SubOp;
import org.nd4j.linalg.api.ops.random.custom.RandomGamma;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.indexing.conditions.Or;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
import org.nd4j.nativeblas.NativeOpsHolder;

/** Odd calls that ND4J and DL4J make, and stock behaviour on which they depend. */
class ClientQuirksTest {
  @Test
  void stridedViewsReadPastTheirLength() {
    INDArray table = matrix(3, 1, 2, 3, 4, 5, 6);
    assertEquals(5, table.getColumn(0, true).getDouble(2));
    assertEquals(6, table.getColumn(1).reshape(3, 1).getDouble(2));
  }

  @Test
  @SuppressWarnings("deprecation")
  void lineSearchTakesSteps() {
    MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
            .seed(1)
            .dataType(DataType.DOUBLE)
            .optimizationAlgo(OptimizationAlgorithm.LINE_GRADIENT_DESCENT)
            .list()
            .layer(new OutputLayer.Builder(LossFunction.MSE).nIn(2).nOut(1).activation(Activation.IDENTITY).build())
            .build());
    network.init();
    DataSet data = new DataSet(matrix(2, 1, 0, 0, 1), matrix(2, 5, -5));
    double before = network.score(data);
    network.fit(data);
    assertTrue(network.score(data) < before);
  }

  @Test
  void javaConditionsAreApplied() {
    INDArray x = matrix(2, -3, 1, 7, 8).dup('f');
    assertValues(x.cond(new Or(Conditions.lessThan(0), Conditions.greaterThan(7))), 1, 0, 0, 1);
  }

  @Test
  void cumulativeProductsKeepTheirAxesInGradients() {
    SameDiff graph = SameDiff.create();
    SDVariable x = graph.var("x", matrix(2, 1, 2, 3, 4));
    // Down: a + b + ac + bd. Across: a + ab + c + cd.
    graph.cumprod(x, false, false, 0).add(graph.cumprod(x, false, false, 1).mul(10)).sum().markAsLoss();
    assertValues(graph.calculateGradients(null, "x").get("x"), 34, 15, 51, 32);
  }

  @Test
  void tensorProductsKeepTheirAxesInGradients() {
    SameDiff graph = SameDiff.create();
    SDVariable x = graph.var("x", Nd4j.ones(DataType.DOUBLE, 2, 2, 1));
    SDVariable y = graph.var("y", vector(1, 2, 3, 4).reshape(1, 2, 2));
    graph.tensorMmul(x, y, new int[] {0}, new int[] {1}, false, false, false).sum().markAsLoss();
    assertValues(graph.calculateGradients(null, "x").get("x"), 3, 3, 7, 7);
  }

  @Test
  void aTermTakesTheFirstOfItsElementsWeights() {
    SameDiff graph = SameDiff.create();
    SDVariable weights = graph.var("weights", matrix(2, 1, 10, 100, 1000));
    SDVariable labels = graph.constant(matrix(2, 1, 2, 3, 5));
    // The terms are 1 - (1 + 3) and 1 - (2 + 5).
    SDVariable loss =
        graph.loss().cosineDistance(labels, graph.constant(matrix(2, 1, 1, 1, 1)), weights, LossReduce.SUM, 0);
    assertValues(loss.eval(), -63);
    assertValues(graph.calculateGradients(null, "weights").get("weights"), -3, -6, 0, 0);
  }

  @Test
  void logicalOpsBroadcast() {
    SameDiff graph = SameDiff.create();
    SDVariable x = graph.constant(matrix(2, 1, 1, 0, 1).castTo(DataType.BOOL));
    assertValues(graph.math().and(x, graph.constant(Nd4j.createFromArray(true, false))).eval(), 1, 0, 0, 0);
  }

  @Test
  void shapelessEmptiesSpread() {
    INDArray nothing = Nd4j.empty(DataType.DOUBLE);
    INDArray sum = Nd4j.exec(DynamicCustomOp.builder("add").addInputs(matrix(1, 1, 2), nothing).build())[0];
    assertTrue(sum.isEmpty());
    assertEquals(0, sum.rank());
  }

  @Test
  void classesWithMiscountedArraysRun() {
    INDArray normalized = matrix(1, 0, 0);
    assertEquals(1, Nd4j.exec(new LayerNorm(matrix(1, -100, 100), vector(2, 3), normalized, true, 1)).length);
    assertValues(normalized, -2, 3);
    INDArray samples = Nd4j.exec(new RandomGamma(Nd4j.createFromArray(4), vector(2), vector(1, 2, 3)))[0];
    assertArrayEquals(new long[] {4, 3}, samples.shape());
  }

  @Test
  void aContextGivesAHandleOnRequest() throws Exception {
    try (OpContext context = Nd4j.getExecutioner().buildContext()) {
      context.setInputArrays(vector(5, 7), vector(1, 2));
      context.setOutputArrays(vector(0, 0));
      NativeOpsHolder.getInstance().getDeviceNativeOps().execCustomOp2(
          null, new SubOp().opHash(), context.contextPointer());
      assertValues(context.getOutputArray(0), 4, 5);
    }
  }

  @Test
  void refusalsAreStocks() {
    assertFails("needs x's dtype", () -> vector(1, 2).lt(Nd4j.createFromArray(1, 2)));
    assertThrows(IllegalStateException.class,
        ()
            -> Nd4j.scatterUpdate(
                ScatterUpdate.UpdateOp.ADD, matrix(2, 1, 2, 3, 4), Nd4j.createFromArray(0, 1), matrix(1, 1, 1), 1));
  }
}
