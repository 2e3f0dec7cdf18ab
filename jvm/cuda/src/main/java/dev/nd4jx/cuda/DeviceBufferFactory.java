package dev.nd4jx.cuda;

import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Set;
import org.bytedeco.javacpp.BytePointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.jcublas.buffer.factory.CudaDataBufferFactory;

/** Stock's buffers, but for the dtypes whose classes cast Java's numbers to short before they store them. */
public final class DeviceBufferFactory extends CudaDataBufferFactory {
  private static final Set<DataType> REPLACED =
      EnumSet.of(DataType.BFLOAT16, DataType.BOOL, DataType.UINT8, DataType.UINT16, DataType.UINT32, DataType.UINT64);

  @Override
  public DataBuffer create(DataType dtype, long length, boolean zeroed) {
    return REPLACED.contains(dtype) ? ConvertingBuffer.of(dtype, length, zeroed) : super.create(dtype, length, zeroed);
  }

  @Override
  public DataBuffer create(DataType dtype, long length, boolean zeroed, MemoryWorkspace workspace) {
    if (workspace == null || !REPLACED.contains(dtype)) return super.create(dtype, length, zeroed, workspace);
    return ConvertingBuffer.of(dtype, length, zeroed, workspace);
  }

  @Override
  public DataBuffer createSame(DataBuffer model, boolean zeroed) {
    return createSame(model, zeroed, null);
  }

  @Override
  public DataBuffer createSame(DataBuffer model, boolean zeroed, MemoryWorkspace workspace) {
    return create(model.dataType(), model.length(), zeroed, workspace);
  }

  /** For these dtypes stock copies no bytes, or the wrong ones. */
  @Override
  public DataBuffer create(ByteBuffer source, DataType dtype, long length, long offset) {
    if (dtype == DataType.UTF8 || (dtype.width() > 1 && !REPLACED.contains(dtype))) {
      return super.create(source, dtype, length, offset);
    }
    byte[] bytes = new byte[Math.toIntExact(length * dtype.width())];
    source.slice().position(Math.toIntExact(offset * dtype.width())).get(bytes);
    DataBuffer buffer = create(dtype, length, false);
    if (length > 0) {
      new BytePointer(buffer.pointer()).put(bytes);
      Nd4j.getAffinityManager().tagLocation(buffer, AffinityManager.Location.HOST);
    }
    return buffer;
  }
}
