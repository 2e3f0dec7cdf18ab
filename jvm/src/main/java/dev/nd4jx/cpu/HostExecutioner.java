package dev.nd4jx.cpu;

import dev.nd4jx.engine.CallFrame;
import dev.nd4jx.engine.EngineExecutioner;
import org.bytedeco.javacpp.LongPointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;
import org.nd4j.linalg.cpu.nativecpu.buffer.Utf8Buffer;
import org.nd4j.linalg.cpu.nativecpu.ops.CpuOpContext;
import org.nd4j.linalg.factory.Nd4j;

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
  public INDArrayStatistics inspectArray(INDArray array) {
    CallFrame.checkBounds(array);
    // Four doubles, then five counts.
    DataBuffer fields = Nd4j.getDataBufferFactory().createLong(9);
    nativeOps.inspectArray(null, array.isEmpty() ? null : array.data().addressPointer(),
        (LongPointer) array.shapeInfoDataBuffer().addressPointer(), null, null, fields.addressPointer());
    return INDArrayStatistics.builder()
        .minValue(Double.longBitsToDouble(fields.getLong(0)))
        .maxValue(Double.longBitsToDouble(fields.getLong(1)))
        .meanValue(Double.longBitsToDouble(fields.getLong(2)))
        .stdDevValue(Double.longBitsToDouble(fields.getLong(3)))
        .countZero(fields.getLong(4))
        .countPositive(fields.getLong(5))
        .countNegative(fields.getLong(6))
        .countInf(fields.getLong(7))
        .countNaN(fields.getLong(8))
        .build();
  }
}
