package dev.nd4jx.engine;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;

/** A named op for the backend's own calls. ND4J's classes draw a random UUID, which costs more than a small op. */
public final class AnonymousOp extends DynamicCustomOp {
  public AnonymousOp(String name, INDArray[] inputs, long... ints) {
    super(name);
    for (INDArray input : inputs) inputArguments.add(input);
    addIArgument(ints);
  }

  @Override
  protected void setInstanceId() {}
}
