package dev.nd4jx.engine;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.nd4j.common.primitives.Pair;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.cache.TADManager;
import org.nd4j.linalg.factory.Nd4j;

/** TAD packs in ordinary buffers. A table shares the recent ones, but only until the next collection. */
final class Tads implements TADManager {
  private static final int SLOT_BITS = 9;

  private static final class Pack {
    final long[] parent;
    final int[] axes;
    final Pair<DataBuffer, DataBuffer> buffers;

    Pack(long[] parent, int[] axes, Pair<DataBuffer, DataBuffer> buffers) {
      this.parent = parent;
      this.axes = axes;
      this.buffers = buffers;
    }
  }

  private final AtomicReferenceArray<WeakReference<Pack>> recent = new AtomicReferenceArray<>(1 << SLOT_BITS);

  @Override
  public Pair<DataBuffer, DataBuffer> getTADOnlyShapeInfo(INDArray array, int... dimensions) {
    long[] parent = array.shapeInfoJava();
    int[] axes = Shape.normalizeAxis(array.rank(), dimensions);
    int slot = ShapeInfos.slotFor(parent, Arrays.hashCode(axes), SLOT_BITS);
    Pack pack = packIn(slot);
    if (pack == null || !Arrays.equals(pack.axes, axes) || !Arrays.equals(pack.parent, parent)) {
      pack = new Pack(parent, axes.clone(), describe(array, axes));
      recent.set(slot, new WeakReference<>(pack));
    }
    return pack.buffers;
  }

  private Pack packIn(int slot) {
    WeakReference<Pack> reference = recent.get(slot);
    return reference == null ? null : reference.get();
  }

  private static Pair<DataBuffer, DataBuffer> describe(INDArray array, int[] axes) {
    long count = 1;
    for (long extent : Shape.reductionShape(array, axes, true, false)) count *= extent;
    INDArray offsets = Nd4j.createUninitializedDetached(DataType.INT64, count);
    offsets.data().setConstant(true);

    long[] parent = array.shapeInfoJava();
    CallFrame frame = CallFrame.open(0, 2L * parent.length + axes.length + CallFrame.wordsFor(offsets));
    int result = frame.append(parent.length * Long.BYTES);
    int status = Engine.describeTads(frame.appendWords(parent), frame.appendWords(ArrayUtil.toLongArray(axes)),
        axes.length, frame.address(result), frame.appendArray(offsets));
    frame.finish(status, null);
    return Pair.of(ShapeInfos.of(frame.getShapeInfo(result)).getFirst(), offsets.data());
  }

  static void update(int operation, INDArray x, INDArray indices, INDArray updates, int[] axes) {
    CallFrame frame = CallFrame.open(
        0, CallFrame.wordsFor(x) + CallFrame.wordsFor(indices) + CallFrame.wordsFor(updates) + axes.length);
    int status = Engine.updateTads(operation, frame.appendArray(x), frame.appendArray(indices),
        frame.appendArray(updates), frame.appendWords(ArrayUtil.toLongArray(axes)), axes.length);
    Reference.reachabilityFence(x);
    Reference.reachabilityFence(indices);
    Reference.reachabilityFence(updates);
    frame.finish(status, null);
  }

  @Override
  public void purgeBuffers() {
    for (int slot = 0; slot < recent.length(); slot++) recent.set(slot, null);
  }

  @Override
  public long getCachedBytes() {
    long total = 0;
    for (int slot = 0; slot < recent.length(); slot++) {
      Pack pack = packIn(slot);
      if (pack != null) total += pack.buffers.getSecond().length() * Long.BYTES;
    }
    return total;
  }
}
