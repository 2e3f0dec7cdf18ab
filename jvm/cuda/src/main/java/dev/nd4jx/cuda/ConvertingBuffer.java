package dev.nd4jx.cuda;

import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.jcublas.buffer.BaseCudaDataBuffer;

/** Takes Java's arrays through put(), which converts to any dtype as the CPU's buffers do. */
@SuppressWarnings("serial")
abstract class ConvertingBuffer extends BaseCudaDataBuffer {
  private ConvertingBuffer(long length, int width, boolean zeroed) {
    super(length, width, zeroed);
  }

  private ConvertingBuffer(long length, int width, boolean zeroed, MemoryWorkspace workspace) {
    super(length, width, zeroed, workspace);
  }

  // The superclass's constructors need the dtype. Unlike a field, a captured variable is set before they run.

  static DataBuffer of(DataType dtype, long length, boolean zeroed) {
    return new ConvertingBuffer(length, dtype.width(), zeroed) {
      @Override
      public DataType dataType() {
        return dtype;
      }
    };
  }

  static DataBuffer of(DataType dtype, long length, boolean zeroed, MemoryWorkspace workspace) {
    return new ConvertingBuffer(length, dtype.width(), zeroed, workspace) {
      @Override
      public DataType dataType() {
        return dtype;
      }
    };
  }

  @Override
  protected void initTypeAndSize() {
    type = dataType();
    elementSize = (byte) type.width();
  }

  private void fill(int count, IntConsumer putElement) {
    lazyAllocateHostPointer();
    // With every element replaced, there is nothing to fetch from the device.
    if (count == length) allocationPoint.tickHostWrite();
    for (int i = 0; i < count; i++) putElement.accept(i);
  }

  @Override
  public void setData(double[] values) {
    fill(values.length, i -> put(i, values[i]));
  }

  @Override
  public void setData(float[] values) {
    fill(values.length, i -> put(i, values[i]));
  }

  @Override
  public void setData(int[] values) {
    fill(values.length, i -> put(i, values[i]));
  }

  @Override
  public void setData(long[] values) {
    fill(values.length, i -> put(i, values[i]));
  }

  /** ND4J fills the arrays of a saved graph through this, and does not say that it has. */
  @Override
  public ByteBuffer asNio() {
    ByteBuffer bytes = super.asNio();
    allocationPoint.tickHostWrite();
    return bytes;
  }

  @Override
  protected DataBuffer create(long count) {
    return of(type, count, true);
  }

  @Override
  public DataBuffer create(double[] values) {
    return Nd4j.createTypedBufferDetached(values, type);
  }

  @Override
  public DataBuffer create(float[] values) {
    return Nd4j.createTypedBufferDetached(values, type);
  }

  @Override
  public DataBuffer create(int[] values) {
    return Nd4j.createTypedBufferDetached(values, type);
  }
}
