package dev.nd4jx.engine;

import org.nd4j.linalg.api.buffer.DataBuffer;

/** Where a backend keeps its elements: all that a call needs to know about the backend. */
public interface ArrayMemory {
  /** The first element's address in the engine's memory, for a call that reads it and may write it. */
  long address(DataBuffer buffer, boolean written);

  /** The bytes available from that address on. */
  long capacity(DataBuffer buffer);
}
