package dev.nd4jx.cpu;

import dev.nd4jx.engine.ArrayMemory;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;

/** Finds the elements of our buffers, and of stock's, which remain for strings and for memory that a caller owns. */
final class HostAddresses implements ArrayMemory {
  @Override
  public long address(DataBuffer buffer, boolean written) {
    if (buffer instanceof HostBuffer) return ((HostBuffer) buffer).firstAddress();
    Pointer pointer = buffer.addressPointer();
    return pointer == null ? 0 : pointer.address();
  }

  @Override
  public long capacity(DataBuffer buffer) {
    if (buffer instanceof HostBuffer) return ((HostBuffer) buffer).availableBytes();
    return buffer.length() * buffer.getElementSize();
  }
}
