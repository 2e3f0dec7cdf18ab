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
  final Random random = new Random(7);
  private final int steps;

  /** Floats come in sixteenths, which every dtype holds exactly. */
  Samples(DataType type, Layout layout) {
    this(type, layout, 16);
  }

  Samples(DataType type, Layout layout, int steps) {
    this.type = type;
    this.layout = layout;
    this.steps = steps;
  }

  INDArray next(long... shape) {
    return next(type, shape);
  }

  INDArray positive(long... shape) {
    return positive(type, shape);
  }

  /** Non-zero numbers. In C order, floats take both signs and pass 1. */
  INDArray next(DataType dtype, long[] shape) {
    if (layout != Layout.C || dtype == DataType.BOOL || dtype == DataType.UINT8) return positive(dtype, shape);
    return make(dtype, shape, i -> (random.nextBoolean() ? 1 : -1) * magnitude(dtype) * (dtype.isFPType() ? 3 : 1));
  }

  INDArray positive(DataType dtype, long[] shape) {
    return make(dtype, shape, i -> magnitude(dtype));
  }

  private double magnitude(DataType dtype) {
    if (dtype == DataType.BOOL) return random.nextInt(2);
    return dtype.isFPType() ? (1.0 + random.nextInt(steps - 1)) / steps : 1 + random.nextInt(5);
  }

  /** The function is given row-major positions. */
  INDArray make(DataType dtype, long[] shape, LongToDoubleFunction element) {
    if (Arrays.stream(shape).anyMatch(extent -> extent == 0)) return Nd4j.create(dtype, shape);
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
    DataBuffer data = array.data();
    long length = array.length();
    for (long i = 0; i < length; i++) data.put(layout == Layout.C ? i : offsetOf(array, i), element.applyAsDouble(i));
    return array;
  }

  /** In row-major order. A string counts as its hash. */
  static double[] values(INDArray array) {
    double[] values = new double[(int) array.length()];
    for (int i = 0; i < values.length; i++)
      values[i] = array.isS() ? array.getString(i).hashCode() : array.data().getDouble(offsetOf(array, i));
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
