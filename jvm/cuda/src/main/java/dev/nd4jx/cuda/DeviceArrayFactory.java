package dev.nd4jx.cuda;

import static dev.nd4jx.cuda.DeviceAddresses.handle;
import static dev.nd4jx.cuda.DeviceAddresses.onDevice;
import static dev.nd4jx.cuda.DeviceAddresses.onHost;
import static dev.nd4jx.cuda.DeviceAddresses.shapeInfo;

import dev.nd4jx.blas.EngineBlas;
import dev.nd4jx.blas.EngineLapack;
import dev.nd4jx.blas.EngineLevel1;
import dev.nd4jx.blas.EngineLevel2;
import dev.nd4jx.blas.EngineLevel3;
import dev.nd4jx.engine.CallFrame;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.blas.Blas;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.jcublas.JCublasNDArray;
import org.nd4j.linalg.jcublas.JCublasNDArrayFactory;

/**
 * Routes BLAS to the engine, and makes the native calls that are not ops. Stock's versions of those put shapes and
 * lists in device memory, where the engine does not read them, and miss elements that were last written on the host.
 */
public final class DeviceArrayFactory extends JCublasNDArrayFactory {
  public DeviceArrayFactory(DataType dtype, char order) {
    super(dtype, order);
  }

  @Override
  public void createBlas() {
    blas = new EngineBlas(Blas.Vendor.CUBLAS);
  }

  @Override
  public void createLapack() {
    lapack = new EngineLapack();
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

  /** Stock ignores the order. */
  @Override
  public INDArray createUninitializedDetached(DataType dtype, char ordering, long... shape) {
    return new JCublasNDArray(
        Nd4j.createBufferDetached(shape, dtype), shape, Nd4j.getStrides(shape, ordering), ordering, dtype);
  }

  /** Stock writes out the whole buffer, whatever part of it the array covers. */
  @Override
  public Pointer convertToNumpy(INDArray x) {
    return super.convertToNumpy(x.dup(x.ordering()));
  }

  @Override
  public INDArray specialConcat(int axis, INDArray... parts) {
    return concat(axis, parts);
  }

  @Override
  public INDArray[] tear(INDArray x, int... axes) {
    int[] spanned = Shape.normalizeAxis(x.rank(), axes);
    INDArray[] pieces = new INDArray[Math.toIntExact(x.tensorsAlongDimension(spanned))];
    Arrays.setAll(pieces, i -> x.tensorAlongDimension(i, spanned).dup());
    return pieces;
  }

  @Override
  public INDArray sort(INDArray x, boolean descending) {
    if (!x.isEmpty()) nativeOps.sort(null, null, shapeInfo(x), writable(x), null, descending);
    return x;
  }

  @Override
  public INDArray sort(INDArray x, boolean descending, int... axes) {
    if (!x.isEmpty()) {
      nativeOps.sortTad(
          null, null, shapeInfo(x), writable(x), null, new IntPointer(axes), axes.length, null, null, descending);
    }
    return x;
  }

  @Override
  public INDArray pullRows(INDArray source, INDArray target, int axis, int[] indices) {
    if (target == null) return pullRows(source, axis, indices);
    DataBuffer positions = Nd4j.createBufferDetached(ArrayUtil.toLongArray(indices));
    DataBuffer sourceTad = tadShapeInfo(source, axis);
    DataBuffer targetTad = tadShapeInfo(target, axis);
    nativeOps.pullRows(null, handle(source.data()), shapeInfo(source), null, handle(target.data()), shapeInfo(target),
        null, indices.length, new LongPointer(onDevice(positions, false)), (LongPointer) onHost(sourceTad), null,
        (LongPointer) onHost(targetTad), null);
    keepAlive(source, positions, sourceTad, targetTad);
    return target;
  }

  @Override
  public void shuffle(List<INDArray> arrays, Random random, List<int[]> axes) {
    if (arrays.isEmpty() || (axes.size() != 1 && axes.size() != arrays.size())) {
      throw new IllegalArgumentException("shuffle: needs arrays, and one list of axes for all or one for each");
    }
    DataBuffer[] tads = new DataBuffer[arrays.size()];
    Arrays.setAll(tads, i -> tadShapeInfo(arrays.get(i), axes.get(i % axes.size())));
    INDArray first = arrays.get(0);
    long count = first.rank() == 1 ? first.length() : first.tensorsAlongDimension(axes.get(0));
    DataBuffer swaps = Nd4j.createBufferDetached(ArrayUtil.buildInterleavedVector(random, Math.toIntExact(count)));
    nativeOps.shuffle(null, null, list(arrays.stream().map(DeviceAddresses::shapeInfo)),
        list(arrays.stream().map(DeviceArrayFactory::writable)), null, null, null, null, null, tads.length,
        new IntPointer(onDevice(swaps, false)), list(Stream.of(tads).map(DeviceAddresses::onHost)), null);
    keepAlive(arrays, tads, swaps);
  }

  @Override
  public INDArray average(INDArray target, INDArray[] arrays) {
    nativeOps.average(null, null, shapeInfo(firstOfAlike("average", arrays)),
        list(Stream.of(arrays).map(DeviceArrayFactory::writable)), null, null,
        target == null ? null : shapeInfo(target), target == null ? null : writable(target), null, arrays.length,
        arrays[0].length(), true);
    keepAlive(target, arrays);
    return target;
  }

  @Override
  public INDArray accumulate(INDArray target, INDArray... arrays) {
    if (arrays.length == 1) return target.assign(arrays[0]);
    nativeOps.accumulate(null, null, shapeInfo(firstOfAlike("accumulate", arrays)),
        list(Stream.of(arrays).map(DeviceArrayFactory::writable)), null, null, shapeInfo(target), writable(target),
        null, arrays.length, arrays[0].length());
    keepAlive(target, arrays);
    return target;
  }

  @Override
  public void convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to, DataBuffer target) {
    throw noConversion();
  }

  @Override
  public void convertDataEx(DataTypeEx from, Pointer source, DataTypeEx to, DataBuffer target) {
    throw noConversion();
  }

  /** Stock's versions call their copies to and from the device copies within the host. */
  private static RuntimeException noConversion() {
    return new UnsupportedOperationException("convertDataEx is not supported on CUDA: use INDArray.castTo");
  }

  /** The engine gets one shape for all the arrays, and takes them as dense. */
  private static INDArray firstOfAlike(String name, INDArray[] arrays) {
    if (arrays.length == 0) throw new IllegalArgumentException(name + ": there are no inputs");
    for (INDArray array : arrays) {
      if (array.elementWiseStride() != 1 || array.length() != arrays[0].length()
          || array.dataType() != arrays[0].dataType()) {
        throw new IllegalArgumentException(name + ": the inputs must be dense, with one length and one dtype");
      }
    }
    return arrays[0];
  }

  private static Pointer writable(INDArray array) {
    Nd4j.getCompressor().autoDecompress(array);
    CallFrame.checkBounds(array);
    return array.isEmpty() ? null : onDevice(array.data(), true);
  }

  private static DataBuffer tadShapeInfo(INDArray array, int... axes) {
    int[] spanned = array.rank() == 1 ? new int[] {0} : axes;
    return Nd4j.getExecutioner().getTADManager().getTADOnlyShapeInfo(array, spanned).getFirst();
  }

  private static PointerPointer<Pointer> list(Stream<Pointer> pointers) {
    return new PointerPointer<>(pointers.toArray(Pointer[] ::new));
  }

  private static void keepAlive(Object... used) {
    Reference.reachabilityFence(used);
  }
}
