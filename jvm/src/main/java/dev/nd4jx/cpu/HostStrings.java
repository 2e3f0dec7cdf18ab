package dev.nd4jx.cpu;

import java.util.Collection;
import org.bytedeco.javacpp.BytePointer;
import org.nd4j.linalg.cpu.nativecpu.buffer.Utf8Buffer;

/** Stock's buffer of strings, which on its own reads outside its memory for a bad index. */
final class HostStrings extends Utf8Buffer {
  private static final long serialVersionUID = 1;

  HostStrings(Collection<String> strings) {
    super(strings);
  }

  HostStrings(byte[] bytes, long count) {
    super(bytes, count);
  }

  @Override
  public synchronized String getString(long index) {
    if (index < 0 || index >= numWords) {
      throw new IllegalArgumentException("index " + index + " is out of range for " + numWords + " strings");
    }
    return super.getString(index);
  }

  /** Stock's class goes into streams, so that either backend reads them. */
  private Object writeReplace() {
    byte[] bytes = new byte[Math.toIntExact(length)];
    new BytePointer(addressPointer()).get(bytes);
    return new Utf8Buffer(bytes, numWords);
  }
}
