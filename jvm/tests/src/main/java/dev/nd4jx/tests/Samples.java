package dev.nd4jx.tests;

import java.util.Arrays;
import java.util.Random;
import java.util.function.LongToDoubleFunction;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** A stream of operands of one dtype and layout. They are made and read element by element, with no op. */
final class Samples {
  enum Layout { C, F, VIEW }

  final DataType type;
  final Layout layout;
  private final Random random = new Random(7);

  Samples(DataType type, Layout layout) {
    this.type = type;
    this.layout = layout;
  }

  /** Non-zero values that every dtype of their kind holds exactly. In C order, floats take both signs and pass 1. */
  INDArray next(long... shape) {
    if (layout != Layout.C || type == DataType.BOOL || type == DataType.UINT8) return positive(shape);
    return make(type, shape, i -> (random.nextBoolean() ? 1 : -1) * magnitude() * (type.isFPType() ? 3 : 1));
  }

  INDArray positive(long... shape) {
    return make(type, shape, i -> magnitude());
  }

  private double magnitude() {
    if (type == DataType.BOOL) return random.nextInt(2);
    return type.isFPType() ? (1 + random.nextInt(15)) / 16.0 : 1 + random.nextInt(5);
  }

  /** The function is given row-major positions. */
  INDArray make(DataType dtype, long[] shape, LongToDoubleFunction element) {
    char order = layout == Layout.F ? 'f' : 'c';
    long[] strides = Nd4j.getStrides(shape, order);
    long offset = 0;
    if (layout == Layout.VIEW && shape.length > 0) {
      // Every other element, in rows with a gap between them.
      long[] padded = Arrays.stream(shape).map(extent -> extent + 1).toArray();
      strides = Arrays.stream(Nd4j.getStrides(padded, 'c')).map(stride -> 2 * stride).toArray();
      offset = 3;
    }
    DataBuffer buffer = Nd4j.createBuffer(dtype, offset + Shape.lengthOfBuffer(shape, strides), true);
    INDArray array = Nd4j.create(buffer, shape, strides, offset, order);
    for (long i = 0; i < array.length(); i++) array.data().put(offsetOf(array, i), element.applyAsDouble(i));
    return array;
  }

  /** In row-major order. */
  static double[] values(INDArray array) {
    double[] values = new double[(int) array.length()];
    for (int i = 0; i < values.length; i++) values[i] = array.data().getDouble(offsetOf(array, i));
    return values;
  }

  private static long offsetOf(INDArray array, long position) {
    long offset = 0;
    for (int axis = array.rank() - 1; axis >= 0; axis--) {
      offset += position % array.size(axis) * array.stride()[axis];
      position /= array.size(axis);
    }
    return offset;
  }
}
