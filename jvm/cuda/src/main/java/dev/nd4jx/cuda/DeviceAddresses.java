package dev.nd4jx.cuda;

import dev.nd4jx.engine.ArrayMemory;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.jcublas.buffer.BaseCudaDataBuffer;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.nativeblas.OpaqueDataBuffer;

/** Finds the elements of stock's CUDA buffers, which have a side on the device and may have one on the host. */
final class DeviceAddresses implements ArrayMemory {
  static OpaqueDataBuffer handle(DataBuffer buffer) {
    return ((BaseCudaDataBuffer) buffer).getOpaqueDataBuffer();
  }

  /** Brings the device's side up to date. Null if the memory was closed through another view. */
  static Pointer onDevice(DataBuffer buffer, boolean written) {
    NativeOps nativeOps = NativeOpsHolder.getInstance().getDeviceNativeOps();
    OpaqueDataBuffer handle = handle(buffer);
    if (Nd4j.getAffinityManager().getNumberOfDevices() > 1 && handle.deviceId() != nativeOps.getDevice()) {
      throw new ND4JIllegalStateException("an array of device " + handle.deviceId() + " was used on device "
          + nativeOps.getDevice() + ": copy it with Nd4j.getAffinityManager().replicateToDevice");
    }
    handle.syncToSpecial();
    if (written) nativeOps.dbTickDeviceWrite(handle);
    return handle.specialBuffer();
  }

  /** Brings the host's side up to date, which may wait. */
  static Pointer onHost(DataBuffer buffer) {
    if (buffer instanceof BaseCudaDataBuffer) ((BaseCudaDataBuffer) buffer).lazyAllocateHostPointer();
    return buffer.addressPointer();
  }

  static LongPointer shapeInfo(INDArray array) {
    return (LongPointer) onHost(array.shapeInfoDataBuffer());
  }

  @Override
  public long address(DataBuffer buffer, boolean written) {
    Pointer first = buffer.dataType() == DataType.UTF8 ? buffer.pointer() : onDevice(buffer, written);
    return first == null ? 0 : first.address();
  }

  @Override
  public long capacity(DataBuffer buffer) {
    DataBuffer whole = buffer.originalDataBuffer();
    return (whole == null ? buffer.length() : whole.length() - buffer.offset()) * buffer.getElementSize();
  }
}
