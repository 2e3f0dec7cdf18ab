package dev.nd4jx.cpu;

import dev.nd4jx.engine.Engine;
import dev.nd4jx.engine.EngineExecutioner;
import java.util.List;
import java.util.Properties;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.environment.Nd4jEnvironment;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.reduce.Mmul;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;
import org.nd4j.linalg.cpu.nativecpu.buffer.Utf8Buffer;
import org.nd4j.linalg.cpu.nativecpu.ops.CpuOpContext;

/** The calls that take host pointers or stock's CPU handles. */
public final class HostExecutioner extends EngineExecutioner {
  private static final String LSTM = "org.deeplearning4j.nn.layers.recurrent.LSTM";

  @Override
  public ExecutionerType type() {
    return ExecutionerType.NATIVE_CPU;
  }

  /** DL4J looks for an LSTM helper only on a backend named CUDA, so its LSTM layer alone hears that name. */
  @Override
  public Properties getEnvironmentInformation() {
    Properties properties = super.getEnvironmentInformation();
    if (StackWalker.getInstance().walk(
            frames -> frames.limit(3).anyMatch(frame -> frame.getClassName().equals(LSTM)))) {
      properties.put(Nd4jEnvironment.BACKEND_KEY, "CUDA");
    }
    return properties;
  }

  @Override
  protected OpContext buildHandleContext() {
    return new CpuOpContext();
  }

  @Override
  public List<LongShapeDescriptor> calculateOutputShape(CustomOp op, OpContext context) {
    List<LongShapeDescriptor> shapes = super.calculateOutputShape(op, context);
    boolean isNode =
        context != null && op instanceof DifferentialFunction && ((DifferentialFunction) op).getSameDiff() != null;
    AwaitedResults.await(isNode && !mayReadOutputs(op) ? shapes : List.of());
    return shapes;
  }

  private static boolean mayReadOutputs(CustomOp op) {
    if (op instanceof Mmul) return op.numTArguments() > 1 && op.getTArgument(1) != 0;
    return Engine.mayReadOutputs(op.opHash());
  }

  @Override
  public INDArray[] exec(CustomOp op, OpContext context) {
    AwaitedResults.await(List.of());
    return super.exec(op, context);
  }

  @Override
  protected INDArray createResult(LongShapeDescriptor shape) {
    if (shape.isEmpty() || !HostBufferFactory.isNumeric(shape.dataType())) return super.createResult(shape);
    return HostArray.result(shape.dataType(), shape.getShape(), shape.getOrder());
  }

  @Override
  protected void refresh(DataBuffer strings) {
    ((BaseCpuDataBuffer) strings).actualizePointerAndIndexer();
  }

  @Override
  public int useCount(DataBuffer buffer) {
    if (buffer instanceof HostBuffer) return ((HostBuffer) buffer).useCount();
    return nativeOps.dbUseCount(((BaseCpuDataBuffer) buffer).getOpaqueDataBuffer());
  }

  @Override
  public String getString(DataBuffer buffer, long index) {
    return ((Utf8Buffer) buffer).getString(index);
  }

  @Override
  protected void inspect(INDArray array, Pointer statistics) {
    nativeOps.inspectArray(null, array.isEmpty() ? null : array.data().addressPointer(),
        (LongPointer) array.shapeInfoDataBuffer().addressPointer(), null, null, statistics);
  }
}
