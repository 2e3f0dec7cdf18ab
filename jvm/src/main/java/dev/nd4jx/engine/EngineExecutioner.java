package dev.nd4jx.engine;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.environment.Nd4jEnvironment;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.transforms.custom.EqualTo;
import org.nd4j.linalg.api.ops.impl.transforms.custom.GreaterThan;
import org.nd4j.linalg.api.ops.impl.transforms.custom.GreaterThanOrEqual;
import org.nd4j.linalg.api.ops.impl.transforms.custom.LessThan;
import org.nd4j.linalg.api.ops.impl.transforms.custom.LessThanOrEqual;
import org.nd4j.linalg.api.ops.impl.transforms.custom.NotEqualTo;
import org.nd4j.linalg.api.ops.performance.PerformanceTracker;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.TadPack;
import org.nd4j.linalg.cache.TADManager;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;

/** Named ops, shapes and TADs, on any of the engine's backends. */
public abstract class EngineExecutioner extends LegacyExecutioner {
  private static final Set<Class<?>> COMPARISONS = Set.of(EqualTo.class, NotEqualTo.class, LessThan.class,
      LessThanOrEqual.class, GreaterThan.class, GreaterThanOrEqual.class);

  protected final NativeOps nativeOps = NativeOpsHolder.getInstance().getDeviceNativeOps();
  private final Map<String, CustomOpDescriptor> descriptors = parseOpList(nativeOps.getAllCustomOps());
  private final Tads tads = new Tads();

  /** A context with a native handle. String buffers need one, since only their handles know and change their size. */
  protected abstract OpContext buildHandleContext();

  /** Has Java see the memory that an op gave to a string output. */
  protected abstract void refresh(DataBuffer strings);

  /** Calls NativeOps.inspectArray with the array's address in the backend's memory. */
  protected abstract void inspect(INDArray array, Pointer statistics);

  /** An array that an op will write in full. */
  protected INDArray createResult(LongShapeDescriptor shape) {
    return Nd4j.create(shape, false);
  }

  private static Map<String, CustomOpDescriptor> parseOpList(String list) {
    Map<String, CustomOpDescriptor> result = new HashMap<>();
    for (String record : list.split(";")) {
      String[] fields = record.split(":");
      result.put(fields[0],
          CustomOpDescriptor.builder()
              .hash(Long.parseLong(fields[1]))
              .numInputs(Integer.parseInt(fields[2]))
              .numOutputs(Integer.parseInt(fields[3]))
              .allowsInplace(fields[4].equals("1"))
              .numTArgs(Integer.parseInt(fields[5]))
              .numIArgs(Integer.parseInt(fields[6]))
              .build());
    }
    return Collections.unmodifiableMap(result);
  }

  @Override
  public Map<String, CustomOpDescriptor> getCustomOperations() {
    return descriptors;
  }

  @Override
  public OpContext buildContext() {
    return new EngineContext(this::buildHandleContext);
  }

  @Override
  public INDArray[] exec(CustomOp op) {
    boolean profiled = isProfiled();
    long start = profiled ? profilingConfigurableHookIn(op, null) : 0;
    if (!profiled) {
      checkScopes(op.opName(), op.inputArguments());
      checkScopes(op.opName(), op.outputArguments());
    }
    checkComparison(op);
    NamedCall call = new NamedCall(op);
    // LayerNorm's numOutputArguments is not the number of its outputs.
    if (op.outputArguments().isEmpty() && !op.isInplaceCall()) {
      boolean isRead = Engine.mayReadOutputs(call.hash());
      for (LongShapeDescriptor shape : call.outputShapes()) {
        op.addOutputArgument(isRead ? Nd4j.create(shape, true) : createResult(shape));
      }
    }
    run(call, op.outputArguments(), op.isInplaceCall(), Nd4j.getRandom());
    if (profiled) profilingConfigurableHookOut(op, null, start);
    INDArray[] outputs = new INDArray[op.outputArguments().size()];
    for (int i = 0; i < outputs.length; i++) outputs[i] = op.outputArguments().get(i);
    return outputs;
  }

  /** As on stock. The engine itself compares any two dtypes, which imported graphs need. */
  private static void checkComparison(CustomOp op) {
    if (!COMPARISONS.contains(op.getClass()) || op.numInputArguments() != 2) return;
    DataType x = op.getInputArgument(0).dataType();
    DataType y = op.getInputArgument(1).dataType();
    if (x != y) throw new ND4JIllegalStateException(op.opName() + ": y needs x's dtype " + x + ", but has " + y);
  }

  private void checkScopes(String opName, List<INDArray> arrays) {
    for (int i = 0; i < arrays.size(); i++) checkScope(opName, arrays.get(i));
  }

  @Override
  public INDArray[] exec(CustomOp op, OpContext context) {
    long start = profilingConfigurableHookIn(op, context);
    List<INDArray> outputs = context.getOutputArrays();
    try {
      if (context instanceof EngineContext) {
        EngineContext ours = (EngineContext) context;
        run(new NamedCall(op, context), outputs, ours.isInPlace(), ours.random());
      } else {
        runInHandle(op.opHash(), context);
      }
    } catch (ND4JIllegalStateException failure) {
      throw withNodeName(failure, op);
    }
    profilingConfigurableHookOut(op, context, start);
    return outputs.toArray(new INDArray[0]);
  }

  private void run(NamedCall call, List<INDArray> outputs, boolean inPlace, Random random) {
    if (inPlace && outputs.size() < call.inputs().size()) {
      // An output that was not given is the input of the same number.
      int count = Math.min(call.outputShapes().size(), call.inputs().size());
      outputs = new ArrayList<>(outputs);
      while (outputs.size() < count) outputs.add(call.inputs().get(outputs.size()));
    }
    if (!hasStrings(call.inputs()) && !hasStrings(outputs)) {
      call.run(outputs, random);
      return;
    }
    OpContext context = buildHandleContext();
    call.copyTo(context);
    context.setOutputArrays(outputs);
    runInHandle(call.hash(), context);
  }

  private void runInHandle(long hash, OpContext context) {
    nativeOps.execCustomOp2(null, hash, context.contextPointer());
    for (INDArray output : context.getOutputArrays()) {
      if (output.isS() && !output.isEmpty()) refresh(output.data());
    }
  }

  private static boolean hasStrings(List<INDArray> arrays) {
    for (int i = 0; i < arrays.size(); i++) {
      if (arrays.get(i).dataType() == DataType.UTF8) return true;
    }
    return false;
  }

  private static RuntimeException withNodeName(RuntimeException failure, CustomOp op) {
    if (!(op instanceof DifferentialFunction) || ((DifferentialFunction) op).getSameDiff() == null) return failure;
    String node = ((DifferentialFunction) op).getOwnName();
    return new ND4JIllegalStateException(failure.getMessage() + " (in node \"" + node + "\")", failure);
  }

  @Override
  public List<LongShapeDescriptor> calculateOutputShape(CustomOp op) {
    return calculateOutputShape(op, null);
  }

  @Override
  public List<LongShapeDescriptor> calculateOutputShape(CustomOp op, OpContext context) {
    NamedCall call = context == null ? new NamedCall(op) : new NamedCall(op, context);
    // SameDiff asks before the inputs exist, and takes no shapes to mean "not yet".
    if (call.inputs().isEmpty() && op.getDescriptor().getNumInputs() > 0) return Collections.emptyList();
    try {
      return call.outputShapes();
    } catch (ND4JIllegalStateException failure) {
      throw withNodeName(failure, op);
    }
  }

  @Override
  public DataBuffer createShapeInfo(
      long[] shape, long[] strides, long elementWiseStride, char order, DataType dtype, boolean empty) {
    return ShapeInfos.of(shape, strides, elementWiseStride, order, ShapeInfos.flags(dtype, empty)).getFirst();
  }

  @Override
  public DataBuffer createShapeInfo(
      long[] shape, long[] strides, long elementWiseStride, char order, DataType dtype, long extras) {
    return ShapeInfos.of(shape, strides, elementWiseStride, order, ShapeInfos.flags(dtype, false) | extras).getFirst();
  }

  @Override
  public TADManager getTADManager() {
    return tads;
  }

  @Override
  public TadPack tadShapeInfoAndOffsets(INDArray array, int[] axes) {
    Pair<DataBuffer, DataBuffer> pack = tads.getTADOnlyShapeInfo(array, axes);
    return new TadPack(pack.getFirst(), pack.getSecond());
  }

  @Override
  public void scatterUpdate(ScatterUpdate.UpdateOp op, INDArray array, INDArray indices, INDArray updates, int[] axes) {
    long count = tads.getTADOnlyShapeInfo(updates, axes).getSecond().length();
    if (count != indices.length()) {
      throw new IllegalStateException(
          "scatterUpdate: " + count + " updates need as many indices, but got " + indices.length());
    }
    Tads.update(op.ordinal(), array, indices, updates, axes);
  }

  @Override
  public INDArrayStatistics inspectArray(INDArray array) {
    CallFrame.checkBounds(array);
    // Four doubles, then five counts.
    try (LongPointer fields = new LongPointer(9)) {
      inspect(array, fields);
      Reference.reachabilityFence(array);
      return INDArrayStatistics.builder()
          .minValue(Double.longBitsToDouble(fields.get(0)))
          .maxValue(Double.longBitsToDouble(fields.get(1)))
          .meanValue(Double.longBitsToDouble(fields.get(2)))
          .stdDevValue(Double.longBitsToDouble(fields.get(3)))
          .countZero(fields.get(4))
          .countPositive(fields.get(5))
          .countNegative(fields.get(6))
          .countInf(fields.get(7))
          .countNaN(fields.get(8))
          .build();
    }
  }

  @Override
  public Properties getEnvironmentInformation() {
    Properties properties = super.getEnvironmentInformation();
    properties.put(Nd4jEnvironment.BACKEND_KEY, type() == ExecutionerType.CUDA ? "CUDA" : "CPU");
    properties.put(Nd4jEnvironment.OMP_THREADS_KEY, Engine.threadCount());
    properties.put(Nd4jEnvironment.BLAS_THREADS_KEY, Engine.threadCount());
    properties.put(Nd4jEnvironment.BLAS_VENDOR_KEY, Nd4j.factory().blas().getBlasVendor().toString());
    properties.put(Nd4jEnvironment.HOST_FREE_MEMORY_KEY, Pointer.maxBytes() - Pointer.totalBytes());
    properties.put(Nd4jEnvironment.MEMORY_BANDWIDTH_KEY, PerformanceTracker.getInstance().getCurrentBandwidth());
    return properties;
  }

  @Override
  public void enableDebugMode(boolean enabled) {
    debug.set(enabled);
  }

  @Override
  public void enableVerboseMode(boolean enabled) {
    verbose.set(enabled);
  }
}
