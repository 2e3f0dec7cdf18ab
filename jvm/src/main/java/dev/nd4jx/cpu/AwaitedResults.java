package dev.nd4jx.cpu;

import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;

/**
 * SameDiff's interpreter asks for an op's output shapes, makes those arrays, and has the op write them in full. This
 * recognises the arrays, so that they are not zeroed first.
 */
final class AwaitedResults {
  private static final ThreadLocal<List<LongShapeDescriptor>> SHAPES = ThreadLocal.withInitial(List::of);

  private AwaitedResults() {}

  static void await(List<LongShapeDescriptor> shapes) {
    SHAPES.set(shapes);
  }

  static boolean includes(DataType type, long[] shape) {
    for (LongShapeDescriptor awaited : SHAPES.get()) {
      if (awaited.dataType() == type && Arrays.equals(awaited.getShape(), shape)) {
        return !awaited.isEmpty() && shape.length > 0 && HostBufferFactory.isNumeric(type);
      }
    }
    return false;
  }
}
