package dev.nd4jx.engine;

import java.util.Arrays;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.reduce.TensorMmul;
import org.nd4j.linalg.api.ops.impl.reduce.TensorMmulBp;
import org.nd4j.linalg.api.ops.impl.reduce.bp.CumProdBp;
import org.nd4j.linalg.api.ops.impl.transforms.custom.CumProd;

/** SameDiff loses the axes of two ops as it differentiates them. Their gradients take the forward op's instead. */
final class ForwardArguments {
  private ForwardArguments() {}

  /** The op that has the right integer arguments for this one. */
  static CustomOp source(CustomOp op) {
    CustomOp forward = null;
    if (op instanceof CumProdBp) forward = forwardOf((CumProdBp) op, CumProd.class);
    if (op instanceof TensorMmulBp) forward = forwardOf((TensorMmulBp) op, TensorMmul.class);
    return forward != null ? forward : op;
  }

  static long[] ints(CustomOp op, OpContext context) {
    CustomOp source = source(op);
    if (source != op) return source.iArgs();
    long[] ints = new long[context.numIArguments()];
    for (int i = 0; i < ints.length; i++) ints[i] = context.getIArguments().get(i);
    return ints;
  }

  /** The op of this class with the same operands, whose result has the last input as its gradient; or null. */
  private static CustomOp forwardOf(DifferentialFunction backward, Class<? extends CustomOp> type) {
    SameDiff graph = backward.getSameDiff();
    if (graph == null) return null;
    String[] inputs = backward.argNames();
    String[] operands = Arrays.copyOf(inputs, inputs.length - 1);
    for (String name : graph.getVariables().get(inputs[0]).getInputsForOp()) {
      DifferentialFunction user = graph.getOpById(name);
      if (!type.isInstance(user) || !Arrays.equals(user.argNames(), operands)) continue;
      SDVariable gradient = graph.getVariables().get(user.outputVariablesNames()[0]).getGradient();
      if (gradient != null && gradient.name().equals(inputs[operands.length])) return type.cast(user);
    }
    return null;
  }
}
