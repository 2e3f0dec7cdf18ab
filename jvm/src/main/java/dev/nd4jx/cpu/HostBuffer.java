package dev.nd4jx.cpu;

import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;
import org.nd4j.linalg.cpu.nativecpu.buffer.DefaultDataBufferFactory;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.nativeblas.OpaqueDataBuffer;

/** Numbers of any dtype at a known address. It has no native handle until stock's code asks for one. */
final class HostBuffer extends BaseCpuDataBuffer {
  private static final long serialVersionUID = 1;
  /** From this many elements on, one JNI copy beats a loop. */
  private static final int BULK_LENGTH = 32;

  private transient HostMemory memory;
  private transient long first;

  /** What new memory must hold. */
  private enum Fill {
    ZEROS,
    /** Stock's "uninitialised" arrays are zeroed outside a workspace, and programs come to depend on it. */
    AS_STOCK,
    ANYTHING
  }

  /** The workspace may be null. */
  HostBuffer(DataType dtype, long count, boolean zeroed, MemoryWorkspace workspace) {
    this(dtype, count, zeroed ? Fill.ZEROS : Fill.AS_STOCK, workspace);
  }

  static HostBuffer uncleared(DataType dtype, long count, MemoryWorkspace workspace) {
    return new HostBuffer(dtype, count, Fill.ANYTHING, workspace);
  }

  private HostBuffer(DataType dtype, long count, Fill fill, MemoryWorkspace workspace) {
    type = dtype;
    allocationMode = AllocationMode.MIXED_DATA_TYPES;
    attached = workspace != null && count > 0;
    parentWorkspace = attached ? workspace : null;
    allocate(count, fill);
  }

  /** A view. As everywhere in ND4J, `start` counts from the start of the memory, not of the parent. */
  HostBuffer(HostBuffer parent, long start, long count) {
    memory = parent.memory;
    memory.checkOpen();
    type = parent.type;
    elementSize = parent.elementSize;
    long total = memory.bytes / elementSize;
    if (start < 0 || count < 0 || (count > 0 && count > total - start)) {
      throw new ND4JIllegalStateException(
          "a view of " + count + " elements at offset " + start + " does not fit in a buffer of " + total);
    }
    allocationMode = parent.allocationMode;
    wrappedDataBuffer = parent;
    originalBuffer = parent.originalBuffer != null ? parent.originalBuffer : parent;
    underlyingLength = parent.underlyingLength;
    length = count;
    offset = start;
    originalOffset = start;
    memory.markViewed();
    pointAt(memory.address + Math.min(start, total) * elementSize);
  }

  private void allocate(long count, Fill fill) {
    int width = type.width();
    if (count < 0 || count > Long.MAX_VALUE / Long.BYTES) {
      throw new IllegalArgumentException("a buffer cannot have " + count + " elements");
    }
    if (attached) {
      memory =
          new HostMemory(parentWorkspace.alloc(count * width, type, fill == Fill.ZEROS).address(), count * width, null);
      workspaceGenerationId = parentWorkspace.getGenerationId();
    } else {
      memory = HostMemory.allocate(count * width, fill != Fill.ANYTHING);
    }
    elementSize = (byte) width;
    length = count;
    underlyingLength = count;
    pointAt(memory.address);
  }

  private void pointAt(long address) {
    first = address;
    pointer = memory.pointer(type, first, length);
    // ND4J may give a strided view's buffer the view's length, and then index it by the strides.
    long reach = wrappedDataBuffer == null ? length : availableBytes() / elementSize;
    indexer = memory.indexer(type, reach == length ? pointer : memory.pointer(type, first, reach));
    ptrDataBuffer = null;
  }

  long firstAddress() {
    memory.touch();
    return first;
  }

  long addressToRead() {
    memory.checkOpen();
    return first;
  }

  /** Stays the same while nothing can have written the elements. A workspace reuses its memory unseen. */
  long stamp() {
    return attached ? HostMemory.UNTRACKED : memory.stamp();
  }

  @Override
  public Pointer pointer() {
    Pointer elements = super.pointer();
    memory.touch();
    return elements;
  }

  @Override
  public ByteBuffer asNio() {
    memory.stopTracking();
    return super.asNio();
  }

  @Override
  public FloatBuffer asNioFloat() {
    memory.stopTracking();
    return super.asNioFloat();
  }

  @Override
  public DoubleBuffer asNioDouble() {
    memory.stopTracking();
    return super.asNioDouble();
  }

  @Override
  public IntBuffer asNioInt() {
    memory.stopTracking();
    return super.asNioInt();
  }

  @Override
  public LongBuffer asNioLong() {
    memory.stopTracking();
    return super.asNioLong();
  }

  long availableBytes() {
    return memory.address + memory.bytes - first;
  }

  /** SameDiff recycles a buffer only if this is 1. Nothing tells us when a view dies, so any view makes it 2. */
  int useCount() {
    return memory.wasViewed() ? 2 : 1;
  }

  @Override
  public Pointer addressPointer() {
    return memory.pointer(type, firstAddress(), length);
  }

  private static final class Handles {
    static final Cleaner CLEANER = Cleaner.create();
  }

  @Override
  public synchronized OpaqueDataBuffer getOpaqueDataBuffer() {
    memory.touch();
    if (ptrDataBuffer == null) {
      OpaqueDataBuffer handle =
          OpaqueDataBuffer.externalizedDataBuffer(availableBytes() / elementSize, type, addressPointer(), null);
      Handles.CLEANER.register(this, () -> NativeOpsHolder.getInstance().getDeviceNativeOps().deleteDataBuffer(handle));
      ptrDataBuffer = handle;
    }
    return ptrDataBuffer;
  }

  @Override
  protected void release() {
    released = true;
    indexer = null;
    pointer = null;
    memory.close();
  }

  /** Views keep the old memory. */
  @Override
  public DataBuffer reallocate(long count) {
    Pointer old = addressPointer();
    long kept = Math.min(count, length);
    wrappedDataBuffer = null;
    allocate(count, Fill.AS_STOCK);
    originalBuffer = null;
    offset = 0;
    originalOffset = 0;
    Pointer.memcpy(pointer, old, kept * elementSize);
    return this;
  }

  /** Reading from a stream calls this, after it has set the length. */
  @Override
  public void pointerIndexerByCurrentType(DataType dtype) {
    if (!HostBufferFactory.isNumeric(dtype))
      throw new ND4JIllegalStateException("cannot read " + dtype + " as numbers");
    type = dtype;
    elementSize = (byte) dtype.width();
    if (length >= 0 && length <= availableBytes() / elementSize) {
      pointAt(firstAddress());
    } else {
      allocate(length, Fill.ZEROS);
    }
  }

  @Override
  public void setData(float[] values) {
    if (isBulk(DataType.FLOAT, values.length)) {
      ((FloatPointer) pointer).put(values);
    } else {
      super.setData(values);
    }
  }

  @Override
  public void setData(double[] values) {
    if (isBulk(DataType.DOUBLE, values.length)) {
      ((DoublePointer) pointer).put(values);
    } else {
      super.setData(values);
    }
  }

  private boolean isBulk(DataType dtype, int count) {
    memory.touch();
    return type == dtype && count >= BULK_LENGTH && count <= length && pointer.position() == 0;
  }

  /** Stock's classes go into streams, so that either backend reads them. */
  private Object writeReplace() {
    DataBuffer stock = new DefaultDataBufferFactory().create(type, length, false);
    if (length > 0) Pointer.memcpy(stock.addressPointer(), addressPointer(), length * elementSize);
    return stock;
  }

  @Override
  protected DataBuffer create(long count) {
    return new HostBuffer(type, count, true, null);
  }

  @Override
  public DataBuffer dup() {
    DataBuffer copy = create(length);
    Pointer.memcpy(copy.addressPointer(), addressPointer(), length * elementSize);
    return copy;
  }

  @Override
  public DataBuffer create(double[] values) {
    return HostBufferFactory.filled(type, values, null);
  }

  @Override
  public DataBuffer create(float[] values) {
    return HostBufferFactory.filled(type, values, null);
  }

  @Override
  public DataBuffer create(int[] values) {
    return HostBufferFactory.filled(type, values, null);
  }

  // The constructors set the dtype, the memory never moves behind our back, and there is only the host's copy.

  @Override
  protected void initTypeAndSize() {}

  @Override
  public void actualizePointerAndIndexer() {}

  @Override
  public void syncToPrimary() {}

  @Override
  public void syncToSpecial() {}
}
