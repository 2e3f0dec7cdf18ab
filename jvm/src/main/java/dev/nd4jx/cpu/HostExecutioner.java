package dev.nd4jx.cpu;

import dev.nd4jx.engine.EngineExecutioner;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;
import org.nd4j.linalg.cpu.nativecpu.buffer.Utf8Buffer;
import org.nd4j.linalg.cpu.nativecpu.ops.CpuOpContext;

/** The calls that take host pointers or stock's CPU handles. */
public final class HostExecutioner extends EngineExecutioner {
  @Override
  public ExecutionerType type() {
    return ExecutionerType.NATIVE_CPU;
  }

  @Override
  protected OpContext buildHandleContext() {
    return new CpuOpContext();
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
