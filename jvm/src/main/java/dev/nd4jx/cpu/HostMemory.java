package dev.nd4jx.cpu;

import java.util.concurrent.atomic.AtomicLong;
import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.ShortPointer;
import org.bytedeco.javacpp.indexer.Bfloat16Indexer;
import org.bytedeco.javacpp.indexer.BooleanIndexer;
import org.bytedeco.javacpp.indexer.ByteIndexer;
import org.bytedeco.javacpp.indexer.DoubleIndexer;
import org.bytedeco.javacpp.indexer.FloatIndexer;
import org.bytedeco.javacpp.indexer.HalfIndexer;
import org.bytedeco.javacpp.indexer.Index;
import org.bytedeco.javacpp.indexer.Indexer;
import org.bytedeco.javacpp.indexer.IntIndexer;
import org.bytedeco.javacpp.indexer.LongIndexer;
import org.bytedeco.javacpp.indexer.OneIndex;
import org.bytedeco.javacpp.indexer.ShortIndexer;
import org.bytedeco.javacpp.indexer.UByteIndexer;
import org.bytedeco.javacpp.indexer.UIntIndexer;
import org.bytedeco.javacpp.indexer.UShortIndexer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;

/** The bytes that a buffer and its views share. They are freed when closed, or once nothing refers to this object. */
final class HostMemory {
  // Small blocks are cut from slabs, so that many share one native call and one phantom reference. A live block pins
  // its slab, so a slab is only a few times the size of an array's Java objects.
  private static final int SLAB_BYTES = 4096;
  private static final int LARGEST_CUT = 512;
  private static final int CUT_ALIGNMENT = 16;

  static final long UNTRACKED = -1;
  private static final AtomicLong STAMPS = new AtomicLong();

  private static final class Slab {
    HostMemory memory;
    long used = SLAB_BYTES;
  }

  private static final ThreadLocal<Slab> SLABS = ThreadLocal.withInitial(Slab::new);

  final long address;
  final long bytes;
  /** Keeps the bytes alive: a slab, a workspace, or this block's claim. */
  private Object owner;
  private boolean closed;
  private boolean viewed;
  /** 0 from any access on, until someone asks for it. */
  private long stamp;

  HostMemory(long address, long bytes, Object owner) {
    this.address = address;
    this.bytes = bytes;
    this.owner = owner;
  }

  static HostMemory allocate(long bytes, boolean zeroed) {
    if (bytes > LARGEST_CUT) return allocateBlock(bytes, zeroed);
    Slab slab = SLABS.get();
    if (slab.used + bytes >= SLAB_BYTES) {
      slab.memory = allocateBlock(SLAB_BYTES, true);
      slab.used = 0;
    }
    HostMemory cut = new HostMemory(slab.memory.address + slab.used, bytes, slab.memory);
    slab.used += (bytes + CUT_ALIGNMENT - 1) & -CUT_ALIGNMENT;
    return cut;
  }

  private static HostMemory allocateBlock(long bytes, boolean zeroed) {
    HostMemory block = new HostMemory(CollectionPacer.takeBlock(bytes, zeroed), bytes, null);
    block.owner = new Claim(block);
    return block;
  }

  void close() {
    closed = true;
    if (owner instanceof Claim) ((Claim) owner).release();
  }

  void checkOpen() {
    if (closed) throw new IllegalStateException("This array's memory was released by close()");
  }

  /** Notes an access that may write. Only a tracked block is written to here, so that readers share its cache line. */
  void touch() {
    checkOpen();
    if (stamp > 0) stamp = 0;
  }

  /** From now on, the bytes may change unseen. */
  void stopTracking() {
    stamp = UNTRACKED;
  }

  /** The same number until the next touch. */
  long stamp() {
    if (stamp == 0) stamp = STAMPS.incrementAndGet();
    return stamp;
  }

  void markViewed() {
    viewed = true;
  }

  boolean wasViewed() {
    return viewed;
  }

  /** A pointer that keeps this memory alive, as stock's code may drop an array while it still uses the pointer. */
  Pointer pointer(DataType type, long first, long length) {
    Pointer raw = new PagedPointer(first).capacity(length);
    switch (type) {
      case FLOAT: return new FloatPointer(raw) { final Object kept = HostMemory.this; };
      case DOUBLE: return new DoublePointer(raw) { final Object kept = HostMemory.this; };
      case BOOL: return new BooleanPointer(raw) { final Object kept = HostMemory.this; };
      default: break;
    }
    switch (type.width()) {
      case 1: return new BytePointer(raw) { final Object kept = HostMemory.this; };
      case 2: return new ShortPointer(raw) { final Object kept = HostMemory.this; };
      case 4: return new IntPointer(raw) { final Object kept = HostMemory.this; };
      default: return new LongPointer(raw) { final Object kept = HostMemory.this; };
    }
  }

  /** An indexer that refuses closed memory, which a view's own checks would not notice. */
  Indexer indexer(DataType type, Pointer pointer) {
    Index index = new OneIndex(pointer.limit()) {
      @Override
      public long index(long i) {
        touch();
        return i;
      }
    };
    switch (type) {
      case FLOAT: return FloatIndexer.create((FloatPointer) pointer, index);
      case DOUBLE: return DoubleIndexer.create((DoublePointer) pointer, index);
      case HALF: return HalfIndexer.create((ShortPointer) pointer, index);
      case BFLOAT16: return Bfloat16Indexer.create((ShortPointer) pointer, index);
      case BOOL: return BooleanIndexer.create((BooleanPointer) pointer, index);
      case BYTE: return ByteIndexer.create((BytePointer) pointer, index);
      case UBYTE: return UByteIndexer.create((BytePointer) pointer, index);
      case SHORT: return ShortIndexer.create((ShortPointer) pointer, index);
      case UINT16: return UShortIndexer.create((ShortPointer) pointer, index);
      case INT: return IntIndexer.create((IntPointer) pointer, index);
      case UINT32: return UIntIndexer.create((IntPointer) pointer, index);
      default: return LongIndexer.create((LongPointer) pointer, index);
    }
  }
}
