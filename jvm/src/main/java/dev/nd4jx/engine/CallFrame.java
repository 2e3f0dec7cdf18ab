package dev.nd4jx.engine;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/**
 * Native memory in which Java lays out the structs of nd4j/c_api.h, so that a call crosses JNI once, with one address.
 * A header comes first, and what it points to is appended. Positions count bytes. The caller must keep the arrays
 * reachable until the call returns.
 */
public final class CallFrame {
  static final int ARRAY_BYTES = 24;
  private static final int KEPT_BYTES = 8192;
  private static final int RANDOM_BYTES = 16;
  private static final ThreadLocal<CallFrame> KEPT = ThreadLocal.withInitial(() -> new CallFrame(KEPT_BYTES));
  private static ArrayMemory memory;

  private final ByteBuffer bytes;
  private final long base;
  private int end;
  private int randomState;

  private CallFrame(int capacity) {
    bytes = ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
    base = new Pointer(bytes).address();
  }

  static void useMemory(ArrayMemory backendMemory) {
    memory = backendMemory;
  }

  /** A frame with room for a header, a generator's state and this many 64-bit words. Valid until the next one. */
  static CallFrame open(int headerBytes, long words) {
    long needed = headerBytes + RANDOM_BYTES + words * Long.BYTES;
    CallFrame frame = needed <= KEPT_BYTES ? KEPT.get() : new CallFrame(Math.toIntExact(needed));
    frame.end = headerBytes;
    return frame;
  }

  static int wordsFor(INDArray array) {
    return ARRAY_BYTES / Long.BYTES + (array == null ? 0 : array.shapeInfoJava().length);
  }

  /** Calls a function with the address of an Nd4jArray for each array, or 0 for a null one. It may write them all. */
  public static void call(ToIntFunction<long[]> function, INDArray... arrays) {
    CallFrame frame = open(0, Arrays.stream(arrays).mapToInt(CallFrame::wordsFor).sum());
    long[] addresses = new long[arrays.length];
    for (int i = 0; i < arrays.length; i++) {
      if (arrays[i] != null) addresses[i] = frame.appendArray(arrays[i]);
    }
    int status = function.applyAsInt(addresses);
    Reference.reachabilityFence(arrays);
    frame.finish(status, null);
  }

  /** Throws unless every element lies in the array's buffer. For the calls that take no capacity. */
  public static void checkBounds(INDArray array) {
    if (array == null || array.isEmpty() || array.isCompressed()) return;
    long last = 0;
    for (int axis = 0; axis < array.rank(); axis++) {
      long reach = Math.multiplyExact(array.size(axis) - 1, array.stride()[axis]);
      if (reach < 0) throw pastBuffer(array);
      last = Math.addExact(last, reach);
    }
    if (last >= memory.capacity(array.data()) / array.data().getElementSize()) throw pastBuffer(array);
  }

  private static RuntimeException pastBuffer(INDArray array) {
    return new ND4JIllegalStateException("an array of shape " + Arrays.toString(array.shape()) + " and strides "
        + Arrays.toString(array.stride()) + " reaches outside its buffer");
  }

  void clear(int headerBytes) {
    for (int at = 0; at < headerBytes; at += Long.BYTES) putLong(at, 0);
  }

  long address(int at) {
    return base + at;
  }

  /** The position of this many bytes after those in use. */
  int append(int count) {
    int at = end;
    end += (count + 7) & ~7;
    return at;
  }

  long appendWords(long[] words) {
    int at = append(words.length * Long.BYTES);
    for (int i = 0; i < words.length; i++) putLong(at + i * Long.BYTES, words[i]);
    return address(at);
  }

  long appendArray(INDArray array) {
    int at = append(ARRAY_BYTES);
    putArray(at, array, true);
    return address(at);
  }

  /** Writes a pointer and a count, and returns the position of the elements. */
  int putList(int at, int count, int elementBytes) {
    int elements = append(count * elementBytes);
    putLong(at, address(elements));
    putLong(at + Long.BYTES, count);
    return elements;
  }

  void putArray(int at, INDArray array, boolean written) {
    long address = 0;
    long capacity = 0;
    if (array != null && array.length() > 0) {
      DataBuffer buffer = array.data();
      address = memory.address(buffer, written);
      capacity = memory.capacity(buffer);
      // To the engine, no capacity means no check.
      if (capacity <= 0) throw pastBuffer(array);
    }
    putLong(at, address);
    putLong(at + 8, array == null ? 0 : appendWords(array.shapeInfoJava()));
    putLong(at + 16, capacity);
  }

  void putRandom(int at, Random random) {
    if (random == null) {
      putLong(at, 0);
      return;
    }
    randomState = append(RANDOM_BYTES);
    putLong(randomState, random.rootState());
    putLong(randomState + Long.BYTES, random.nodeState());
    putLong(at, address(randomState));
  }

  /** Throws if the call failed, and otherwise advances the generator that it was given. */
  void finish(int status, Random random) {
    Engine.check(status);
    if (random != null) {
      long root = getLong(randomState);
      long node = getLong(randomState + Long.BYTES);
      if (node != random.nodeState() || root != random.rootState()) random.setStates(root, node);
    }
    Reference.reachabilityFence(this);
  }

  long[] getShapeInfo(int at) {
    long[] words = new long[2 * (int) getLong(at) + 4];
    for (int i = 0; i < words.length; i++) words[i] = getLong(at + i * Long.BYTES);
    return words;
  }

  long getLong(int at) {
    return bytes.getLong(at);
  }

  void putLong(int at, long value) {
    bytes.putLong(at, value);
  }

  void putInt(int at, int value) {
    bytes.putInt(at, value);
  }

  void putDouble(int at, double value) {
    bytes.putDouble(at, value);
  }

  void putByte(int at, int value) {
    bytes.put(at, (byte) value);
  }

  void putBoolean(int at, boolean value) {
    bytes.put(at, (byte) (value ? 1 : 0));
  }
}
