package dev.nd4jx.engine;

import java.util.Set;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.ops.BaseOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.BaseCompatOp;
import org.nd4j.linalg.api.ops.impl.shape.tensorops.BaseTensorOp;
import org.nd4j.linalg.factory.Nd4j;

/** Which of SameDiff's ops mean the same in the engine's graphs as in Java's interpreter. */
final class NativeOpClasses {
  /**
   * The interpreter runs the first row itself, and some of them write their inputs. For the second, LegacyExecutioner
   * mends what the class sends.
   */
  private static final Set<String> LEFT_TO_JAVA =
      Set.of("Assign", "CreateView", "Invoke", "ExternalErrorsFunction", "GradientBackwardsMarker", "While",
          "Stabilize", "EqualsWithEps", "RelativeError", "BinaryRelativeError", "BinaryMinimalRelativeError");

  private static final ClassValue<Boolean> ELIGIBLE = new ClassValue<>() {
    @Override
    protected Boolean computeValue(Class<?> type) {
      if (!type.getName().startsWith("org.nd4j.") || LEFT_TO_JAVA.contains(type.getSimpleName())) return false;
      if (BaseCompatOp.class.isAssignableFrom(type)) return true;
      if (BaseOp.class.isAssignableFrom(type)) {
        return TransformOp.class.isAssignableFrom(type) || ScalarOp.class.isAssignableFrom(type)
            || ReduceOp.class.isAssignableFrom(type);
      }
      try {
        boolean hasOwnShapes =
            type.getMethod("calculateOutputShape", OpContext.class).getDeclaringClass() != DynamicCustomOp.class;
        return !hasOwnShapes && !BaseTensorOp.class.isAssignableFrom(type);
      } catch (NoSuchMethodException unexpected) {
        throw new AssertionError(unexpected);
      }
    }
  };

  private NativeOpClasses() {}

  /** Random ops stay in Java, where they draw on ND4J's generator. So do those that print. */
  static boolean contains(DifferentialFunction op) {
    if (!ELIGIBLE.get(op.getClass())) return false;
    if (op instanceof BaseOp || op.opType() == Op.Type.LOGIC) return true;
    String name = op.opName();
    return Nd4j.getExecutioner().getCustomOperations().containsKey(name)
        && !name.matches("random.*|.*_seed|print_.*|skipgram|cbow");
  }
}
