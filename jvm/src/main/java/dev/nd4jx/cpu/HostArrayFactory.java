package dev.nd4jx.cpu;

import dev.nd4jx.blas.EngineBlas;
import dev.nd4jx.blas.EngineLapack;
import dev.nd4jx.blas.EngineLevel1;
import dev.nd4jx.blas.EngineLevel2;
import dev.nd4jx.blas.EngineLevel3;
import dev.nd4jx.engine.AnonymousOp;
import dev.nd4jx.engine.CallFrame;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.blas.Blas;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.cpu.nativecpu.buffer.LongBuffer;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Routes BLAS to the engine. Stock's other native calls pass bare pointers, so the overrides first check what the
 * engine cannot see, and keep the arrays alive until the call returns.
 */
public final class HostArrayFactory extends AdoptingFactory {
  private static final long[] NO_AXES = {};
  /** By DataTypeEx, up to the encodings that have no fixed width. */
  private static final int[] CONVERTED_WIDTHS = {1, 1, 1, 2, 2, 2, 4, 8};

  private final Map<DataType, LongBuffer> emptyShapeInfos = new ConcurrentHashMap<>();

  public HostArrayFactory(DataType dtype, char order) {
    super(dtype, order);
  }

  @Override
  public void createBlas() {
    blas = new EngineBlas(Blas.Vendor.OPENBLAS);
  }

  @Override
  public void createLevel1() {
    level1 = new EngineLevel1();
  }

  @Override
  public void createLevel2() {
    level2 = new EngineLevel2();
  }

  @Override
  public void createLevel3() {
    level3 = new EngineLevel3();
  }

  @Override
  public void createLapack() {
    lapack = new EngineLapack();
  }

  // The two commonest constructions, with no array of stock's to adopt.

  @Override
  public INDArray createUninitialized(DataType type, long[] shape, char order, MemoryWorkspace workspace) {
    long count = 1;
    for (long extent : shape) count = extent > 0 && Math.multiplyHigh(count, extent) == 0 ? count * extent : 0;
    if (count <= 0 || !HostBufferFactory.isNumeric(type) || (order != 'c' && order != 'f')) {
      return super.createUninitialized(type, shape, order, workspace);
    }
    return HostArray.dense(new HostBuffer(type, count, false, workspace), shape, order);
  }

  @Override
  public INDArray createUninitializedDetached(DataType type, char order, long... shape) {
    if (!AwaitedResults.includes(type, shape)) return super.createUninitializedDetached(type, order, shape);
    return HostArray.dense(HostBuffer.uncleared(type, ArrayUtil.prodLong(shape), null), shape, order);
  }

  @Override
  public INDArray create(
      DataBuffer data, long[] shape, long[] strides, long offset, long elementWiseStride, char order) {
    return new HostArray(data, shape, strides, offset, elementWiseStride, order);
  }

  /** Stock's code takes the shapeInfo of an array with no buffer to be of its own class. */
  @Override
  public INDArray empty(DataType type) {
    long[] words = Nd4j.getShapeInfoProvider().createShapeInformation(NO_AXES, NO_AXES, 1, 'c', type, true).getSecond();
    LongBuffer shapeInfo = emptyShapeInfos.computeIfAbsent(type, unused -> new LongBuffer(words));
    shapeInfo.setConstant(true);
    return new HostArray(null, shapeInfo, words);
  }

  @Override
  public INDArray create(Collection<String> strings, long[] shape, char order) {
    return Nd4j.createArrayFromShapeBuffer(
        new HostStrings(strings), Nd4j.getShapeInfoProvider().createShapeInformation(shape, order, DataType.UTF8));
  }

  @Override
  public INDArray concat(int axis, INDArray... parts) {
    if (parts == null || parts.length < 2) return super.concat(axis, parts);
    return Nd4j.exec(new AnonymousOp("concat", parts, axis))[0];
  }

  @Override
  public INDArray sort(INDArray x, boolean descending) {
    return x.isEmpty() ? x : guarded(() -> super.sort(x, descending), x);
  }

  @Override
  public INDArray sort(INDArray x, boolean descending, int... axes) {
    return x.isEmpty() ? x : guarded(() -> super.sort(x, descending, axes), x);
  }

  @Override
  public void shuffle(List<INDArray> arrays, Random random, List<int[]> axes) {
    arrays.forEach(CallFrame::checkBounds);
    super.shuffle(arrays, random, axes);
    Reference.reachabilityFence(arrays);
  }

  @Override
  public INDArray pullRows(INDArray source, INDArray target, int axis, long[] indices) {
    return guarded(() -> super.pullRows(source, target, axis, indices), source, target);
  }

  @Override
  public INDArray[] tear(INDArray x, int... axes) {
    return guarded(() -> super.tear(x, Shape.normalizeAxis(x.rank(), axes)), x);
  }

  @Override
  public INDArray average(INDArray target, INDArray[] arrays) {
    CallFrame.checkBounds(target);
    return guarded(() -> super.average(target, arrays), arrays);
  }

  @Override
  public INDArray accumulate(INDArray target, INDArray... arrays) {
    CallFrame.checkBounds(target);
    if (Arrays.stream(arrays).anyMatch(array -> array.dataType() != arrays[0].dataType())) {
      throw new IllegalArgumentException("accumulate: the inputs must have one dtype");
    }
    return guarded(() -> super.accumulate(target, arrays), arrays);
  }

  @Override
  public void convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to, DataBuffer target) {
    checkHolds(source, from, target.length());
    checkHolds(target, to, target.length());
    super.convertDataEx(from, source, to, target);
    Reference.reachabilityFence(source);
  }

  private static void checkHolds(DataBuffer buffer, DataTypeEx type, long count) {
    if (type.ordinal() >= CONVERTED_WIDTHS.length) return;
    long bytes = buffer instanceof CompressedDataBuffer
        ? ((CompressedDataBuffer) buffer).getCompressionDescriptor().getCompressedLength()
        : buffer.length() * buffer.getElementSize();
    if (count * CONVERTED_WIDTHS[type.ordinal()] > bytes) {
      throw new IllegalArgumentException("a buffer of " + bytes + " bytes cannot hold " + count + " of " + type);
    }
  }

  /** Stock's code writes out the whole buffer from its start, which is right only for a dense array that fills it. */
  @Override
  public Pointer convertToNumpy(INDArray x) {
    INDArray dense = x.isView() || !Shape.hasDefaultStridesForShape(x) ? x.dup(x.ordering()) : x;
    return guarded(() -> super.convertToNumpy(dense), dense);
  }

  @Override
  public INDArray createFromNpyPointer(Pointer image) {
    return NpyImages.read(image, nativeOps);
  }

  @Override
  public INDArray createFromNpyHeaderPointer(Pointer image) {
    return createFromNpyPointer(image);
  }

  private static <T> T guarded(Supplier<T> call, INDArray... arrays) {
    for (INDArray array : arrays) CallFrame.checkBounds(array);
    T result = call.get();
    Reference.reachabilityFence(arrays);
    return result;
  }
}
