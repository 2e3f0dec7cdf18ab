package dev.nd4jx.cpu;

import java.nio.ByteBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.cpu.nativecpu.buffer.DefaultDataBufferFactory;

/** Makes our buffers wherever Nd4j's usual paths lead. The rarer overloads still give stock's, which work too. */
public final class HostBufferFactory extends DefaultDataBufferFactory {
  static boolean isNumeric(DataType type) {
    return type != DataType.UTF8 && type != DataType.COMPRESSED && type != DataType.UNKNOWN;
  }

  @Override
  public DataBuffer create(DataType type, long length, boolean zeroed) {
    return isNumeric(type) ? new HostBuffer(type, length, zeroed, null) : super.create(type, length, zeroed);
  }

  @Override
  public DataBuffer create(DataType type, long length, boolean zeroed, MemoryWorkspace workspace) {
    return isNumeric(type) ? new HostBuffer(type, length, zeroed, workspace) : create(type, length, zeroed);
  }

  @Override
  public DataBuffer create(DataBuffer parent, long offset, long length) {
    if (parent instanceof HostBuffer) return new HostBuffer((HostBuffer) parent, offset, length);
    return super.create(parent, offset, length);
  }

  @Override
  public DataBuffer create(ByteBuffer source, DataType type, long length, long offset) {
    if (!isNumeric(type)) return super.create(source, type, length, offset);
    long available = source.remaining() / type.width();
    if (offset < 0 || length < 0 || length > available - offset) {
      throw new IllegalArgumentException(
          "cannot take " + length + " elements at offset " + offset + " from a ByteBuffer of " + available);
    }
    DataBuffer buffer = create(type, length, false);
    if (length == 0) return buffer;
    // The order of the source means nothing: BinarySerde passes native bytes in a slice, which is always big-endian.
    ByteBuffer bytes = source.slice();
    bytes.position((int) offset * type.width()).limit((int) (offset + length) * type.width());
    buffer.addressPointer().asByteBuffer().put(bytes);
    return buffer;
  }

  @Override
  public DataBuffer createUtf8Buffer(byte[] bytes, long count) {
    return new HostStrings(bytes, count);
  }

  static DataBuffer filled(DataType type, float[] values, MemoryWorkspace workspace) {
    DataBuffer buffer = new HostBuffer(type, values.length, false, workspace);
    buffer.setData(values);
    return buffer;
  }

  static DataBuffer filled(DataType type, double[] values, MemoryWorkspace workspace) {
    DataBuffer buffer = new HostBuffer(type, values.length, false, workspace);
    buffer.setData(values);
    return buffer;
  }

  static DataBuffer filled(DataType type, int[] values, MemoryWorkspace workspace) {
    DataBuffer buffer = new HostBuffer(type, values.length, false, workspace);
    buffer.setData(values);
    return buffer;
  }

  static DataBuffer filled(DataType type, long[] values, MemoryWorkspace workspace) {
    DataBuffer buffer = new HostBuffer(type, values.length, false, workspace);
    buffer.setData(values);
    return buffer;
  }

  @Override
  public DataBuffer createFloat(float[] values, boolean copy) {
    return filled(DataType.FLOAT, values, null);
  }

  @Override
  public DataBuffer createFloat(float[] values, MemoryWorkspace workspace) {
    return filled(DataType.FLOAT, values, workspace);
  }

  @Override
  public DataBuffer createFloat(long length) {
    return create(DataType.FLOAT, length, true);
  }

  @Override
  public DataBuffer createFloat(long length, boolean zeroed) {
    return create(DataType.FLOAT, length, zeroed);
  }

  @Override
  public DataBuffer createFloat(long length, boolean zeroed, MemoryWorkspace workspace) {
    return create(DataType.FLOAT, length, zeroed, workspace);
  }

  @Override
  public DataBuffer createDouble(double[] values, boolean copy) {
    return filled(DataType.DOUBLE, values, null);
  }

  @Override
  public DataBuffer createDouble(double[] values, MemoryWorkspace workspace) {
    return filled(DataType.DOUBLE, values, workspace);
  }

  @Override
  public DataBuffer createDouble(long length) {
    return create(DataType.DOUBLE, length, true);
  }

  @Override
  public DataBuffer createDouble(long length, boolean zeroed) {
    return create(DataType.DOUBLE, length, zeroed);
  }

  @Override
  public DataBuffer createDouble(long length, boolean zeroed, MemoryWorkspace workspace) {
    return create(DataType.DOUBLE, length, zeroed, workspace);
  }

  @Override
  public DataBuffer createInt(int[] values, boolean copy) {
    return filled(DataType.INT32, values, null);
  }

  @Override
  public DataBuffer createInt(int[] values, MemoryWorkspace workspace) {
    return filled(DataType.INT32, values, workspace);
  }

  @Override
  public DataBuffer createInt(long length) {
    return create(DataType.INT32, length, true);
  }

  @Override
  public DataBuffer createInt(long length, boolean zeroed) {
    return create(DataType.INT32, length, zeroed);
  }

  @Override
  public DataBuffer createInt(long length, boolean zeroed, MemoryWorkspace workspace) {
    return create(DataType.INT32, length, zeroed, workspace);
  }

  @Override
  public DataBuffer createLong(long[] values, boolean copy) {
    return filled(DataType.INT64, values, null);
  }

  @Override
  public DataBuffer createLong(long[] values, MemoryWorkspace workspace) {
    return filled(DataType.INT64, values, workspace);
  }

  @Override
  public DataBuffer createLong(long length) {
    return create(DataType.INT64, length, true);
  }

  @Override
  public DataBuffer createLong(long length, boolean zeroed) {
    return create(DataType.INT64, length, zeroed);
  }

  @Override
  public DataBuffer createLong(long length, boolean zeroed, MemoryWorkspace workspace) {
    return create(DataType.INT64, length, zeroed, workspace);
  }

  /** Stock has this for every dtype but this one. */
  @Override
  public DataBuffer createHalf(long length, boolean zeroed, MemoryWorkspace workspace) {
    return create(DataType.FLOAT16, length, zeroed, workspace);
  }
}
