package dev.nd4jx.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jx.cpu.NativeSession;
import dev.nd4jx.engine.Engine;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Operation;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** SameDiff.output in the engine. */
class SessionTest {
  private final SameDiff graph = SameDiff.create();
  private final SDVariable w = graph.var("w", Nd4j.ones(DataType.FLOAT, 2, 2));
  private final SDVariable y = graph.placeHolder("x", DataType.FLOAT, -1, 2).mmul("product", w.mul(2)).sum("y", 1);
  private final Map<String, INDArray> inputs = Map.of("x", Nd4j.createFromArray(new float[][] {{1, 3}}));

  private double run(String output) {
    double result = graph.outputSingle(inputs, output).getDouble(0);
    assertTrue(NativeSession.ranLast(graph));
    return result;
  }

  @Test
  void seesEveryKindOfChangeToAVariable() {
    List<Consumer<INDArray>> changes = List.of(array
        -> array.addi(1),
        array
        -> array.putScalar(0, 1, 7),
        array
        -> array.getRow(1).assign(-2),
        array
        -> array.data().put(3, 5f),
        array
        -> array.data().assign(4),
        array
        -> Nd4j.copy(Nd4j.eye(2), array),
        array -> Nd4j.rand(array), array -> array.transposei(), array -> w.setArray(array.mul(3)));
    assertEquals(16, run("y"));
    for (Consumer<INDArray> change : changes) {
      for (int i = 0; i < 10; i++) run("y");
      change.accept(w.getArr());
      double result = run("y");
      INDArray now = w.getArr();
      assertEquals(2 * (now.getDouble(0, 0) + now.getDouble(0, 1) + 3 * (now.getDouble(1, 0) + now.getDouble(1, 1))),
          result, 1e-4);
    }
  }

  @Test
  void seesWritesThroughAKeptNioBuffer() {
    FloatBuffer kept = w.getArr().data().asNioFloat();
    for (int i = 0; i < 10; i++) assertEquals(16, run("y"));
    kept.put(0, 2);
    assertEquals(18, run("y"));
  }

  @Test
  void seesEditsToTheGraph() {
    assertEquals(16, run("y"));
    y.rename("sum").add("y", 1);
    assertEquals(17, run("y"));
  }

  @Test
  void keepsGetArrWorking() {
    run("y");
    inputs.get("x").assign(0);
    assertEquals(16, y.getArr().getDouble(0));
    assertArrayEquals(new float[] {8, 8}, graph.getVariable("product").getArr().toFloatVector());
    run("y");
    inputs.get("x").assign(1);
    assertArrayEquals(new float[] {0, 0}, graph.getVariable("product").getArr().toFloatVector());
  }

  @Test
  void freesThePlansOfDroppedGraphs() {
    long before = Engine.usedBytes();
    Map<String, INDArray> column = Map.of("x", Nd4j.ones(DataType.FLOAT, 2048, 1));
    // Each arena holds two matrices of 16 MB.
    for (int i = 0; i < 60; i++) {
      SameDiff dropped = SameDiff.create();
      SDVariable x = dropped.placeHolder("x", DataType.FLOAT, -1, 1);
      dropped.nn().softmax(x.mmul(dropped.transpose(x)), 1).sum("y");
      assertEquals(2048, dropped.outputSingle(column, "y").getDouble(0), 0.1);
      assertTrue(NativeSession.ranLast(dropped));
    }
    long grown = Engine.usedBytes() - before;
    assertTrue(grown < 900 << 20, grown + " bytes");
  }

  @Test
  void givesGradients() {
    graph.setLossVariables("y");
    assertArrayEquals(new float[][] {{2, 2}, {6, 6}}, graph.calculateGradients(inputs, "w").get("w").toFloatMatrix());
  }

  @Test
  void leavesListenersRandomOpsAndErrorsToJava() {
    y.add("noisy", graph.random().uniform(0, 1, DataType.FLOAT, 1));
    graph.outputSingle(inputs, "noisy");
    assertFalse(NativeSession.ranLast(graph));
    assertThrows(IllegalArgumentException.class, () -> graph.outputSingle(Map.of(), "y"));
    graph.setListeners(new BaseListener() {
      @Override
      public boolean isActive(Operation operation) {
        return true;
      }
    });
    assertEquals(16, graph.outputSingle(inputs, "y").getDouble(0));
    assertFalse(NativeSession.ranLast(graph));
  }
}
