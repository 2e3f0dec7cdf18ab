package dev.nd4jx.engine;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiFunction;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;

/** A model in the engine, by the functions of nd4j/c_graph.h. Its values are named by their numbers. */
public final class NativeGraph {
  private static final int NAMED_ARRAY_BYTES = Long.BYTES + CallFrame.ARRAY_BYTES;
  private static final int NAME_WORDS = 2;
  private static final int LONGEST_SHAPE_INFO = 68;
  private static final Cleaner CLEANER = Cleaner.create();

  /** An array for one of the model's values, and the address of its first element. */
  public static final class Given {
    final int value;
    final INDArray array;
    final long address;

    public Given(int value, INDArray array, long address) {
      CallFrame.checkBounds(array);
      this.value = value;
      this.array = array;
      this.address = address;
    }
  }

  private final long handle;
  /** Keeps the memory that the engine has borrowed. */
  private final List<Given> parameters;

  private NativeGraph(long handle, List<Given> parameters) {
    if (handle == 0) throw Engine.failure();
    this.handle = handle;
    this.parameters = parameters;
    CLEANER.register(this, () -> Engine.freeGraph(handle));
  }

  public static NativeGraph load(byte[] flatGraph) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(flatGraph.length).put(flatGraph).rewind();
    long handle = Engine.loadGraph(new Pointer(bytes).address(), flatGraph.length, true);
    Reference.reachabilityFence(bytes);
    return new NativeGraph(handle, List.of());
  }

  /** The arrays must not change while the result is in use. */
  public NativeGraph withParameters(List<Given> arrays) {
    CallFrame frame = CallFrame.open(0, wordsFor(arrays));
    long changed = Engine.graphWithParameters(handle, append(frame, arrays), arrays.size());
    Reference.reachabilityFence(frame);
    Reference.reachabilityFence(this);
    return new NativeGraph(changed, arrays);
  }

  /** Null if a result has no elements, since ND4J has two kinds of empty array and its ops choose between them. */
  public INDArray[] run(List<Given> inputs, int[] outputs, BiFunction<DataType, long[], INDArray> allocate) {
    CallFrame frame = CallFrame.open(0, wordsFor(inputs) + (1L + NAME_WORDS) * outputs.length);
    int names = frame.append(outputs.length * Long.BYTES);
    for (int i = 0; i < outputs.length; i++) frame.putLong(names + i * Long.BYTES, appendName(frame, outputs[i]));
    long results = Engine.runGraph(handle, append(frame, inputs), inputs.size(), frame.address(names), outputs.length);
    Reference.reachabilityFence(frame);
    Reference.reachabilityFence(inputs);
    Reference.reachabilityFence(parameters);
    Reference.reachabilityFence(this);
    if (results == 0) throw Engine.failure();
    try {
      INDArray[] arrays = new INDArray[outputs.length];
      for (int i = 0; i < arrays.length; i++) {
        arrays[i] = copyOf(Engine.resultArrays(results) + (long) i * NAMED_ARRAY_BYTES, allocate);
        if (arrays[i] == null) return null;
      }
      return arrays;
    } finally {
      Engine.freeResults(results);
    }
  }

  private static INDArray copyOf(long namedArray, BiFunction<DataType, long[], INDArray> allocate) {
    CallFrame frame = CallFrame.open(NAMED_ARRAY_BYTES, LONGEST_SHAPE_INFO);
    Engine.check(Engine.download(frame.address(0), namedArray, NAMED_ARRAY_BYTES));
    long data = frame.getLong(8);
    long shapeInfo = frame.getLong(16);
    Engine.check(Engine.download(frame.address(0), shapeInfo, Long.BYTES));
    Engine.check(Engine.download(frame.address(0), shapeInfo, (2 * frame.getLong(0) + 4) * Long.BYTES));
    long[] words = frame.getShapeInfo(0);
    if (Shape.isEmpty(words)) return null;
    INDArray array = allocate.apply(ArrayOptionsHelper.dataType(words), Shape.shape(words));
    DirectCalls.assign(array, data, shapeInfo);
    return array;
  }

  private static long wordsFor(List<Given> arrays) {
    long words = 0;
    for (Given given : arrays) words += 1 + NAME_WORDS + CallFrame.wordsFor(given.array);
    return words;
  }

  private static long append(CallFrame frame, List<Given> arrays) {
    int first = frame.append(arrays.size() * NAMED_ARRAY_BYTES);
    int at = first;
    for (Given given : arrays) {
      frame.putLong(at, appendName(frame, given.value));
      frame.putLong(at + 8, given.address);
      frame.putLong(at + 16, frame.appendWords(given.array.shapeInfoJava()));
      frame.putLong(at + 24, 0);
      at += NAMED_ARRAY_BYTES;
    }
    return frame.address(first);
  }

  private static long appendName(CallFrame frame, int value) {
    String name = Integer.toString(value);
    int at = frame.append(name.length() + 1);
    for (int i = 0; i <= name.length(); i++) frame.putByte(at + i, i < name.length() ? name.charAt(i) : 0);
    return frame.address(at);
  }
}
