package dev.nd4jx.cpu;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOps;

/** Reads a .npy file that is in memory. The engine's parser gets no length, so a known one is checked here. */
final class NpyImages {
  private static final int VERSION_AT = 6;
  private static final int HEADER_LENGTH_AT = 8;

  private NpyImages() {}

  static INDArray read(Pointer image, NativeOps nativeOps) {
    long size = image.limit() > 0 ? (image.limit() - image.position()) * image.sizeof() : Long.MAX_VALUE;
    if (size <= Integer.MAX_VALUE) checkHeader(image.asByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN));
    DataType type = DataType.fromInt(nativeOps.dataTypeFromNpyHeader(image));
    Pointer parsed = nativeOps.loadNpyFromHeader(image);
    try {
      long[] shape = new long[nativeOps.getNpyArrayRank(parsed)];
      if (shape.length > 0) nativeOps.getNpyArrayShape(parsed).get(shape);
      long bytes = type.width();
      for (long extent : shape) bytes *= extent;
      Pointer elements = nativeOps.getNpyArrayData(parsed);
      require(bytes <= size - (elements.address() - image.address() - image.position() * image.sizeof()));

      INDArray array =
          Nd4j.createUninitializedDetached(type, Character.toLowerCase(nativeOps.getNpyArrayOrder(parsed)), shape);
      if (bytes > 0) Pointer.memcpy(array.data().addressPointer(), elements, bytes);
      return array;
    } finally {
      nativeOps.deleteNPArrayStruct(parsed);
      Reference.reachabilityFence(image);
    }
  }

  private static void checkHeader(ByteBuffer image) {
    require(image.limit() >= HEADER_LENGTH_AT + Integer.BYTES);
    long end = image.get(VERSION_AT) == 1 ? Short.BYTES + Short.toUnsignedLong(image.getShort(HEADER_LENGTH_AT))
                                          : Integer.BYTES + Integer.toUnsignedLong(image.getInt(HEADER_LENGTH_AT));
    require(HEADER_LENGTH_AT + end <= image.limit());
  }

  private static void require(boolean isWhole) {
    if (!isWhole) throw new IllegalArgumentException("the bytes are not a whole .npy file");
  }
}
