package dev.nd4jx.engine;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseShapeInfoProvider;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** ShapeInfos in ordinary buffers, which the collector frees. A table of fixed size shares the recent ones. */
public final class ShapeInfos extends BaseShapeInfoProvider {
  private static final int MAX_RANK = 32;
  private static final int SLOT_BITS = 12;
  private static final AtomicReferenceArray<Pair<DataBuffer, long[]>> RECENT =
      new AtomicReferenceArray<>(1 << SLOT_BITS);

  static long flags(DataType dtype, boolean empty) {
    return ArrayOptionsHelper.setOptionBit(empty ? ArrayOptionsHelper.ATYPE_EMPTY_BIT : 0, dtype);
  }

  static Pair<DataBuffer, long[]> of(long[] shape, long[] strides, long elementWiseStride, char order, long flags) {
    int rank = shape.length;
    long count = checkedCount(shape, strides);
    if (count == 0) flags |= ArrayOptionsHelper.ATYPE_EMPTY_BIT;
    boolean empty = (flags & ArrayOptionsHelper.ATYPE_EMPTY_BIT) != 0;

    long[] words = new long[2 * rank + 4];
    words[0] = rank;
    for (int axis = 0; axis < rank; axis++) {
      words[1 + axis] = shape[axis];
      words[1 + rank + axis] = empty ? 0 : strides[axis];
    }
    words[2 * rank + 1] = flags;
    words[2 * rank + 2] = rank == 0 ? 1 : empty ? 0 : elementWiseStride;
    words[2 * rank + 3] = rank == 0 ? 'c' : order;
    return of(words);
  }

  private static long checkedCount(long[] shape, long[] strides) {
    boolean valid = shape.length <= MAX_RANK && strides.length >= shape.length;
    long count = 1;
    for (long extent : shape) {
      valid &= extent >= 0 && Math.multiplyHigh(count, extent) == 0 && count * extent >= 0;
      count *= extent;
    }
    if (valid) return count;
    throw new ND4JIllegalStateException("shape " + Arrays.toString(shape) + " with strides " + Arrays.toString(strides)
        + " is invalid: it needs at most 32 axes, each with a stride, no negative extent, and a 64-bit length");
  }

  static Pair<DataBuffer, long[]> of(long[] words) {
    int slot = slotFor(words, 0, SLOT_BITS);
    Pair<DataBuffer, long[]> entry = RECENT.get(slot);
    if (entry != null && Arrays.equals(entry.getSecond(), words)) return entry;
    DataBuffer buffer = Nd4j.createBufferDetached(words);
    buffer.setConstant(true);
    entry = Pair.of(buffer, words);
    RECENT.set(slot, entry);
    return entry;
  }

  static int slotFor(long[] words, long seed, int bits) {
    long hash = seed;
    for (long word : words) hash = (Long.rotateLeft(hash, 23) + word) * 0x9E3779B97F4A7C15L;
    return (int) (hash >>> (Long.SIZE - bits));
  }

  @Override
  public Pair<DataBuffer, long[]> createShapeInformation(
      long[] shape, long[] strides, long elementWiseStride, char order, DataType dtype, boolean empty) {
    return of(shape, strides, elementWiseStride, order, flags(dtype, empty));
  }

  @Override
  public Pair<DataBuffer, long[]> createShapeInformation(
      long[] shape, long[] strides, long elementWiseStride, char order, long extras) {
    return of(shape, strides, Math.max(elementWiseStride, 0), order, extras);
  }

  @Override
  public void purgeCache() {
    for (int slot = 0; slot < RECENT.length(); slot++) RECENT.set(slot, null);
  }

  @Override
  public long getCachedBytes() {
    long total = 0;
    for (int slot = 0; slot < RECENT.length(); slot++) {
      Pair<DataBuffer, long[]> entry = RECENT.get(slot);
      if (entry != null) total += entry.getSecond().length * Long.BYTES;
    }
    return total;
  }
}
