package dev.nd4jx.cpu;

import dev.nd4jx.engine.Engine;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.cpu.nativecpu.CpuMemoryManager;

/** Gives workspaces their memory. */
public final class HostMemoryManager extends CpuMemoryManager {
  @Override
  public Pointer allocate(long bytes, MemoryKind kind, boolean initialize) {
    return CollectionPacer.retrying(() -> super.allocate(bytes, kind, initialize));
  }

  @Override
  public void memcpy(DataBuffer target, DataBuffer source) {
    long bytes = source.length() * source.getElementSize();
    if (bytes > new HostAddresses().capacity(target)) {
      throw new IllegalArgumentException("memcpy: the target has no room for the source's " + bytes + " bytes");
    }
    super.memcpy(target, source);
  }

  @Override
  public synchronized void purgeCaches() {
    super.purgeCaches();
    Engine.trimCaches();
  }
}
