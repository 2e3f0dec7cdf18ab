package dev.nd4jx.cuda;

import dev.nd4jx.engine.Engine;
import dev.nd4jx.engine.NativeOpsBinding;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.jita.allocator.enums.CudaConstants;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueLaunchContext;

/**
 * The engine as stock's buffers and workspaces need it. They wait for the stream around every fill and copy. Here a
 * copy is done with host memory when it returns, and the engine orders all the rest, so those waits can go.
 */
public final class DeviceNativeOps extends NativeOpsBinding {
  private static final int SUCCESS = 1;
  /** Covers any shapeInfo or list of axes. */
  private static final int LONGEST_MIRRORED = 68;

  private final DeviceReclaimer reclaimer = new DeviceReclaimer(getDeviceTotalMemory(getDevice()));

  @Override
  public int streamSynchronize(Pointer stream) {
    return SUCCESS;
  }

  @Override
  public int memcpyAsync(Pointer target, Pointer source, long bytes, int direction, Pointer stream) {
    if (direction == CudaConstants.cudaMemcpyDeviceToDevice) {
      return super.memcpyAsync(target, source, bytes, direction, stream);
    }
    if (direction == CudaConstants.cudaMemcpyHostToDevice) {
      Engine.check(Engine.upload(target, source, bytes));
    } else if (direction == CudaConstants.cudaMemcpyHostToHost) {
      Pointer.memcpy(target, source, bytes);
    } else {
      return memcpySync(target, source, bytes, direction, stream);
    }
    return SUCCESS;
  }

  /** Nothing else orders a copy between two devices after the work on either. */
  @Override
  public int setDevice(int device) {
    if (device != getDevice()) super.streamSynchronize(null);
    return super.setDevice(device);
  }

  /** With a host side from the start, a short buffer keeps what Java puts in it, and reading that back never waits. */
  @Override
  public OpaqueDataBuffer allocateDataBuffer(long elements, int dtype, boolean onBothSides) {
    long bytes = dtype == DataType.UTF8.toInt() ? elements : elements * DataType.fromInt(dtype).width();
    return reclaimer.allocate(
        bytes, () -> super.allocateDataBuffer(elements, dtype, onBothSides || elements <= LONGEST_MIRRORED));
  }

  /** Stock passes 0 for the calling thread's device. */
  @Override
  public Pointer mallocDevice(long bytes, int unusedDevice, int flags) {
    return reclaimer.allocate(bytes, () -> super.mallocDevice(bytes, getDevice(), flags));
  }

  // Null stands for the calling thread's stream. Taking the real one would make all threads share it.

  @Override
  public Pointer lcExecutionStream(OpaqueLaunchContext context) {
    return new Pointer();
  }

  @Override
  public Pointer lcCopyStream(OpaqueLaunchContext context) {
    return new Pointer();
  }

  // Stock asks for these handles on every thread, to pass them to CUDA 11's libraries.

  @Override
  public Pointer lcBlasHandle(OpaqueLaunchContext context) {
    return new Pointer();
  }

  @Override
  public Pointer lcSolverHandle(OpaqueLaunchContext context) {
    return new Pointer();
  }
}
