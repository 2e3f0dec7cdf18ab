package dev.nd4jx.cpu;

import static dev.nd4jx.engine.DirectCalls.Arithmetic.ADD;
import static dev.nd4jx.engine.DirectCalls.Arithmetic.DIVIDE;
import static dev.nd4jx.engine.DirectCalls.Arithmetic.MULTIPLY;
import static dev.nd4jx.engine.DirectCalls.Arithmetic.REVERSE_DIVIDE;
import static dev.nd4jx.engine.DirectCalls.Arithmetic.REVERSE_SUBTRACT;
import static dev.nd4jx.engine.DirectCalls.Arithmetic.SUBTRACT;

import dev.nd4jx.engine.DirectCalls;
import dev.nd4jx.engine.DirectCalls.Arithmetic;
import dev.nd4jx.engine.DirectCalls.Reduction;
import java.util.Arrays;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.BaseNDArrayProxy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.JvmShapeInfo;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.cpu.nativecpu.NDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions.ConditionMode;

/**
 * Sends the plain cases of the commonest methods straight to the engine. All others, and so all errors, go to stock's
 * code.
 */
@SuppressWarnings("overrides") // About methods that it inherits.
public final class HostArray extends NDArray {
  private static final long serialVersionUID = 1;
  private static final int[] ALL_AXES = {};

  HostArray(DataBuffer elements, DataBuffer shapeInfo, long[] shapeWords) {
    data = elements;
    shapeInformation = shapeInfo;
    jvmShapeInfo = new JvmShapeInfo(shapeWords);
  }

  HostArray(DataBuffer elements, long[] shape, long[] strides, long offset, long elementWiseStride, char order) {
    super(elements, shape, strides, offset, elementWiseStride, order);
  }

  /** Takes over an array that stock's factory has just made. Kryo's registration needs all to be of one class. */
  static INDArray adopt(INDArray made) {
    if (made == null || made.getClass() != NDArray.class) return made;
    HostArray array = new HostArray(made.data(), made.shapeInfoDataBuffer(), made.shapeInfoJava());
    array.markAsCompressed(made.isCompressed());
    return array;
  }

  /** A dense array of numbers that is not empty. */
  static HostArray dense(HostBuffer elements, long[] shape, char order) {
    Pair<DataBuffer, long[]> info = Nd4j.getShapeInfoProvider().createShapeInformation(
        shape, Nd4j.getStrides(shape, order), 1, order, elements.dataType(), false);
    return new HostArray(elements, info.getFirst(), info.getSecond());
  }

  /** For the engine to write in full, so its memory is not cleared first. */
  static HostArray result(DataType type, long[] shape, char order) {
    long count = 1;
    for (long extent : shape) count = Math.multiplyExact(count, extent);
    return dense(HostBuffer.uncleared(type, count, Nd4j.getMemoryManager().getCurrentWorkspace()), shape, order);
  }

  private HostArray resultLike() {
    return result(dataType(), shape(), ordering());
  }

  private static boolean isPlain(INDArray array) {
    return isUsable(array) && array.data().dataType().isFPType();
  }

  /** Whether the array has elements in one of our buffers, which the engine may use now. */
  static boolean isUsable(INDArray array) {
    if (!(array instanceof HostArray) || array.isCompressed() || array.length() == 0) return false;
    DataBuffer elements = array.data();
    if (!(elements instanceof HostBuffer) || array.wasClosed()) return false;
    MemoryWorkspace workspace = elements.getParentWorkspace();
    return workspace == null
        || (workspace.isScopeActive() && workspace.getGenerationId() == elements.getGenerationId());
  }

  private boolean isDirect() {
    return isPlain(this) && DirectCalls.areAllowed();
  }

  private boolean hasDtypeOf(INDArray other) {
    return other == this || (isPlain(other) && other.dataType() == dataType());
  }

  private boolean resembles(INDArray other) {
    return hasDtypeOf(other) && Arrays.equals(shape(), other.shape());
  }

  private boolean fits(INDArray other, INDArray result) {
    return isDirect() && resembles(other) && resembles(result);
  }

  /** Stock replaces a NaN by a small number. */
  private boolean fits(Number number, INDArray result) {
    return isDirect() && dataType().width() >= Float.BYTES && !Double.isNaN(number.doubleValue()) && resembles(result);
  }

  private INDArray apply(Arithmetic op, INDArray other, INDArray result) {
    DirectCalls.apply(op, this, other, result);
    return result;
  }

  private INDArray apply(Arithmetic op, Number number, INDArray result) {
    DirectCalls.apply(op, this, number.doubleValue(), result);
    return result;
  }

  @Override
  public INDArray addi(INDArray other, INDArray result) {
    return fits(other, result) ? apply(ADD, other, result) : super.addi(other, result);
  }

  @Override
  public INDArray addi(Number number, INDArray result) {
    return fits(number, result) ? apply(ADD, number, result) : super.addi(number, result);
  }

  @Override
  public INDArray subi(INDArray other, INDArray result) {
    return fits(other, result) ? apply(SUBTRACT, other, result) : super.subi(other, result);
  }

  @Override
  public INDArray subi(Number number, INDArray result) {
    return fits(number, result) ? apply(SUBTRACT, number, result) : super.subi(number, result);
  }

  @Override
  public INDArray muli(INDArray other, INDArray result) {
    return fits(other, result) ? apply(MULTIPLY, other, result) : super.muli(other, result);
  }

  @Override
  public INDArray muli(Number number, INDArray result) {
    return fits(number, result) ? apply(MULTIPLY, number, result) : super.muli(number, result);
  }

  @Override
  public INDArray divi(INDArray other, INDArray result) {
    return fits(other, result) ? apply(DIVIDE, other, result) : super.divi(other, result);
  }

  @Override
  public INDArray divi(Number number, INDArray result) {
    return fits(number, result) ? apply(DIVIDE, number, result) : super.divi(number, result);
  }

  @Override
  public INDArray rsubi(INDArray other, INDArray result) {
    return fits(other, result) ? apply(REVERSE_SUBTRACT, other, result) : super.rsubi(other, result);
  }

  @Override
  public INDArray rsubi(Number number, INDArray result) {
    return fits(number, result) ? apply(REVERSE_SUBTRACT, number, result) : super.rsubi(number, result);
  }

  @Override
  public INDArray rdivi(INDArray other, INDArray result) {
    return fits(other, result) ? apply(REVERSE_DIVIDE, other, result) : super.rdivi(other, result);
  }

  @Override
  public INDArray rdivi(Number number, INDArray result) {
    return fits(number, result) ? apply(REVERSE_DIVIDE, number, result) : super.rdivi(number, result);
  }

  @Override
  public INDArray add(INDArray other) {
    return fits(other, this) ? apply(ADD, other, resultLike()) : super.add(other);
  }

  @Override
  public INDArray add(Number number) {
    return fits(number, this) ? apply(ADD, number, resultLike()) : super.add(number);
  }

  @Override
  public INDArray sub(INDArray other) {
    return fits(other, this) ? apply(SUBTRACT, other, resultLike()) : super.sub(other);
  }

  @Override
  public INDArray sub(Number number) {
    return fits(number, this) ? apply(SUBTRACT, number, resultLike()) : super.sub(number);
  }

  @Override
  public INDArray mul(INDArray other) {
    return fits(other, this) ? apply(MULTIPLY, other, resultLike()) : super.mul(other);
  }

  @Override
  public INDArray mul(Number number) {
    return fits(number, this) ? apply(MULTIPLY, number, resultLike()) : super.mul(number);
  }

  @Override
  public INDArray div(INDArray other) {
    return fits(other, this) ? apply(DIVIDE, other, resultLike()) : super.div(other);
  }

  @Override
  public INDArray div(Number number) {
    return fits(number, this) ? apply(DIVIDE, number, resultLike()) : super.div(number);
  }

  @Override
  protected INDArray doRowWise(INDArray row, char operation) {
    boolean isRow =
        rank() == 2 && row.length() == size(1) && (row.rank() == 1 || (row.rank() == 2 && row.size(0) == 1));
    return isRow && broadcasts(row, operation) ? this : super.doRowWise(row, operation);
  }

  @Override
  protected INDArray doColumnWise(INDArray column, char operation) {
    boolean isColumn = rank() == 2 && column.rank() == 2 && column.size(0) == size(0) && column.size(1) == 1;
    return isColumn && broadcasts(column, operation) ? this : super.doColumnWise(column, operation);
  }

  /** Whether it has done the operation, which stock names by a letter. */
  private boolean broadcasts(INDArray vector, char operation) {
    int number = "asmdth".indexOf(operation);
    if (number < 0 || vector.length() < 2 || !isDirect() || !hasDtypeOf(vector)) return false;
    apply(Arithmetic.values()[number], vector, this);
    return true;
  }

  @Override
  public INDArray assign(INDArray source) {
    if (!isDirect() || !isPlain(source) || !Arrays.equals(shape(), source.shape())) return super.assign(source);
    DirectCalls.assign(this, source);
    return this;
  }

  @Override
  public INDArray dup(char order) {
    if (!isDirect() || (order != 'c' && order != 'f')) return super.dup(order);
    INDArray copy = result(dataType(), shape(), order);
    DirectCalls.assign(copy, this);
    return copy;
  }

  private boolean multiplies(INDArray other) {
    return isDirect() && hasDtypeOf(other) && rank() == 2 && other.rank() == 2 && size(1) == other.size(0)
        && length() > 1 && other.length() > 1 && size(0) * other.size(1) > 1;
  }

  @Override
  public INDArray mmul(INDArray other, char order) {
    if (!multiplies(other) || (order != 'c' && order != 'f')) return super.mmul(other, order);
    return mmuli(other, result(dataType(), new long[] {size(0), other.size(1)}, order));
  }

  @Override
  public INDArray mmuli(INDArray other, INDArray result) {
    if (!multiplies(other) || !hasDtypeOf(result)
        || !Arrays.equals(result.shape(), new long[] {size(0), other.size(1)})) {
      return super.mmuli(other, result);
    }
    DirectCalls.multiplyMatrices(this, other, result);
    return result;
  }

  /** Whether this reduces every axis, or one that is given plainly. Vectors have rules of their own in stock. */
  private boolean reducesPlainly(int[] axes) {
    if (axes == null || axes.length > 1 || length() < 2 || !isDirect()) return false;
    if (axes.length == 0 || axes[0] == Integer.MAX_VALUE) return true;
    return axes[0] >= 0 && axes[0] < rank() && rank() > 1 && !isVector();
  }

  private INDArray reduce(Reduction op, boolean biasCorrected, boolean keepDims, int[] given) {
    int[] axes = given.length == 0 || given[0] == Integer.MAX_VALUE ? ALL_AXES : given;
    DataType type = op == Reduction.ARG_MAX ? DataType.INT64 : dataType();
    INDArray result = result(type, Shape.reductionShape(this, axes, true, keepDims), Nd4j.order());
    DirectCalls.reduce(op, this, axes, biasCorrected, result);
    return result;
  }

  @Override
  public INDArray sum(int... axes) {
    return reducesPlainly(axes) ? reduce(Reduction.SUM, false, false, axes) : super.sum(axes);
  }

  @Override
  public INDArray sum(boolean keepDims, int... axes) {
    return reducesPlainly(axes) ? reduce(Reduction.SUM, false, keepDims, axes) : super.sum(keepDims, axes);
  }

  @Override
  public INDArray mean(boolean keepDims, int... axes) {
    return reducesPlainly(axes) ? reduce(Reduction.MEAN, false, keepDims, axes) : super.mean(keepDims, axes);
  }

  @Override
  public INDArray max(boolean keepDims, int... axes) {
    return reducesPlainly(axes) ? reduce(Reduction.MAX, false, keepDims, axes) : super.max(keepDims, axes);
  }

  @Override
  public INDArray min(boolean keepDims, int... axes) {
    return reducesPlainly(axes) ? reduce(Reduction.MIN, false, keepDims, axes) : super.min(keepDims, axes);
  }

  @Override
  public INDArray var(boolean biasCorrected, int... axes) {
    return reducesPlainly(axes) ? reduce(Reduction.VARIANCE, biasCorrected, false, axes)
                                : super.var(biasCorrected, axes);
  }

  @Override
  public INDArray std(boolean biasCorrected, boolean keepDims, int... axes) {
    return reducesPlainly(axes) ? reduce(Reduction.DEVIATION, biasCorrected, keepDims, axes)
                                : super.std(biasCorrected, keepDims, axes);
  }

  @Override
  public INDArray argMax(int... axes) {
    return reducesPlainly(axes) ? reduce(Reduction.ARG_MAX, false, false, axes) : super.argMax(axes);
  }

  /** And, Or, Not and a user's own conditions exist only in Java. */
  @Override
  public INDArray cond(Condition condition) {
    if (isEmpty() || condition.conditionType() != ConditionMode.AGGREGATE) return super.cond(condition);
    INDArray values = dup('c').reshape(length());
    boolean[] holds = new boolean[Math.toIntExact(length())];
    for (int i = 0; i < holds.length; i++) {
      holds[i] = isR() ? condition.apply(values.getDouble(i)) : condition.apply(values.getLong(i));
    }
    return Nd4j.create(holds, shape(), DataType.BOOL);
  }

  /** Stock's buffer of strings would read outside its memory. */
  @Override
  public String getString(long index) {
    if (isS() && (index < 0 || index >= length())) {
      throw new IllegalArgumentException("index " + index + " is out of range for " + length() + " strings");
    }
    return super.getString(index);
  }

  /** Stock's proxy goes into streams, so that either backend reads them. */
  private Object writeReplace() {
    return new BaseNDArrayProxy(this);
  }
}
