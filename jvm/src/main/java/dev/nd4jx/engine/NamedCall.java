package dev.nd4jx.engine;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.factory.Nd4j;

/** A named op with its inputs and arguments. */
final class NamedCall {
  static final int CALL_BYTES = 104;
  private static final int USUAL_SHAPE_WORDS = 128;
  private static final long[] NO_INTS = {};
  private static final double[] NO_FLOATS = {};
  private static final DataType[] NO_DTYPES = {};

  private final long hash;
  private final List<INDArray> inputs;
  private final long[] ints;
  private final double[] floats;
  private final boolean[] bools;
  private final DataType[] dtypes;

  NamedCall(CustomOp op) {
    this(op.opHash(), op.inputArguments(), op.numIArguments() == 0 ? NO_INTS : op.iArgs(),
        op.numTArguments() == 0 ? NO_FLOATS : op.tArgs(), op.bArgs(), op.numDArguments() == 0 ? NO_DTYPES : op.dArgs());
  }

  NamedCall(CustomOp op, OpContext context) {
    this(op.opHash(), context.numInputArguments() > 0 ? context.getInputArrays() : op.inputArguments(),
        ForwardArguments.ints(op, context), new double[context.numTArguments()], new boolean[context.numBArguments()],
        context.getDArguments().toArray(new DataType[0]));
    for (int i = 0; i < floats.length; i++) floats[i] = context.getTArguments().get(i);
    for (int i = 0; i < bools.length; i++) bools[i] = context.getBArguments().get(i);
  }

  private NamedCall(
      long hash, List<INDArray> inputs, long[] ints, double[] floats, boolean[] bools, DataType[] dtypes) {
    this.hash = hash;
    this.inputs = inputs;
    this.ints = ints;
    this.floats = floats;
    this.bools = bools;
    this.dtypes = dtypes;
    for (int i = 0; i < inputs.size(); i++) {
      if (inputs.get(i).isCompressed()) Nd4j.getCompressor().decompressi(inputs.get(i));
    }
  }

  long hash() {
    return hash;
  }

  List<INDArray> inputs() {
    return inputs;
  }

  void copyTo(OpContext context) {
    context.setArgs(inputs.toArray(new INDArray[0]), ints, dtypes, floats, bools);
  }

  /** The generator may be null. */
  void run(List<INDArray> outputs, Random random) {
    CallFrame frame = write(outputs, 0);
    frame.putRandom(96, random);
    int status = Engine.runOp(hash, frame.address(0));
    Reference.reachabilityFence(inputs);
    Reference.reachabilityFence(outputs);
    frame.finish(status, random);
  }

  List<LongShapeDescriptor> outputShapes() {
    for (int capacity = USUAL_SHAPE_WORDS;;) {
      CallFrame frame = write(List.of(), 1 + capacity);
      frame.putRandom(96, null);
      int lengthAt = frame.append(Long.BYTES);
      int at = frame.append(capacity * Long.BYTES);
      int status = Engine.inferShapes(hash, frame.address(0), frame.address(at), capacity, frame.address(lengthAt));
      Reference.reachabilityFence(inputs);
      frame.finish(status, null);

      int length = Math.toIntExact(frame.getLong(lengthAt));
      if (length <= capacity) return readShapes(frame, at, at + length * Long.BYTES);
      capacity = length;
    }
  }

  private static List<LongShapeDescriptor> readShapes(CallFrame frame, int at, int end) {
    List<LongShapeDescriptor> shapes = new ArrayList<>(2);
    while (at < end) {
      long[] info = frame.getShapeInfo(at);
      shapes.add(LongShapeDescriptor.fromShape(Shape.shape(info), Shape.stride(info), Shape.elementWiseStride(info),
          Shape.order(info), ArrayOptionsHelper.dataType(info), Shape.isEmpty(info)));
      at += info.length * Long.BYTES;
    }
    return shapes;
  }

  private CallFrame write(List<INDArray> outputs, long extraWords) {
    long argumentWords = ints.length + floats.length + bools.length + dtypes.length;
    CallFrame frame = CallFrame.open(CALL_BYTES, wordsFor(inputs) + wordsFor(outputs) + argumentWords + extraWords);
    putArrays(frame, 0, inputs, false);
    putArrays(frame, 16, outputs, true);
    frame.putLong(32, frame.appendWords(ints));
    frame.putLong(40, ints.length);
    int at = frame.putList(48, floats.length, Double.BYTES);
    for (int i = 0; i < floats.length; i++) frame.putDouble(at + i * Double.BYTES, floats[i]);
    at = frame.putList(64, bools.length, 1);
    for (int i = 0; i < bools.length; i++) frame.putBoolean(at + i, bools[i]);
    at = frame.putList(80, dtypes.length, Integer.BYTES);
    for (int i = 0; i < dtypes.length; i++) frame.putInt(at + i * Integer.BYTES, dtypes[i].toInt());
    return frame;
  }

  private static long wordsFor(List<INDArray> arrays) {
    long words = 0;
    for (int i = 0; i < arrays.size(); i++) words += CallFrame.wordsFor(arrays.get(i));
    return words;
  }

  private static void putArrays(CallFrame frame, int field, List<INDArray> arrays, boolean written) {
    int at = frame.putList(field, arrays.size(), CallFrame.ARRAY_BYTES);
    for (int i = 0; i < arrays.size(); i++) frame.putArray(at + i * CallFrame.ARRAY_BYTES, arrays.get(i), written);
  }
}
