package dev.nd4jx.cuda;

import dev.nd4jx.engine.EngineExecutioner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.environment.Nd4jEnvironment;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.jcublas.buffer.BaseCudaDataBuffer;
import org.nd4j.linalg.jcublas.buffer.CudaUtf8Buffer;
import org.nd4j.linalg.jcublas.ops.executioner.CudaOpContext;

/** The calls that take stock's CUDA buffers. As on the CPU, commit() does nothing: the engine orders all work. */
public final class DeviceExecutioner extends EngineExecutioner {
  @Override
  public ExecutionerType type() {
    return ExecutionerType.CUDA;
  }

  @Override
  protected OpContext buildHandleContext() {
    return new CudaOpContext();
  }

  @Override
  protected void refresh(DataBuffer strings) {
    ((BaseCudaDataBuffer) strings).actualizePointerAndIndexer();
  }

  @Override
  public int useCount(DataBuffer buffer) {
    return nativeOps.dbUseCount(DeviceAddresses.handle(buffer));
  }

  @Override
  public String getString(DataBuffer buffer, long index) {
    return ((CudaUtf8Buffer) buffer).getString(index);
  }

  @Override
  protected void inspect(INDArray array, Pointer statistics) {
    Pointer elements = array.isEmpty() ? null : DeviceAddresses.onDevice(array.data(), false);
    nativeOps.inspectArray(null, null, DeviceAddresses.shapeInfo(array), elements, null, statistics);
  }

  @Override
  public DataBuffer createConstantBuffer(long[] values, DataType dtype) {
    return constant(Nd4j.createFromArray(values), dtype);
  }

  @Override
  public DataBuffer createConstantBuffer(double[] values, DataType dtype) {
    return constant(Nd4j.createFromArray(values), dtype);
  }

  private static DataBuffer constant(INDArray values, DataType dtype) {
    DataBuffer buffer = values.castTo(dtype).detach().data();
    buffer.setConstant(true);
    return buffer;
  }

  @Override
  public Properties getEnvironmentInformation() {
    List<Map<String, Object>> devices = new ArrayList<>();
    for (int device = 0; device < nativeOps.getAvailableDevices(); device++) devices.add(describe(device));
    Properties properties = super.getEnvironmentInformation();
    properties.put(Nd4jEnvironment.CUDA_NUM_GPUS_KEY, devices.size());
    properties.put(Nd4jEnvironment.CUDA_DEVICE_INFORMATION_KEY, devices);
    return properties;
  }

  private Map<String, Object> describe(int device) {
    return Map.ofEntries(Map.entry(Nd4jEnvironment.CUDA_DEVICE_NAME_KEY, nativeOps.getDeviceName(device)),
        Map.entry(Nd4jEnvironment.CUDA_FREE_MEMORY_KEY, nativeOps.getDeviceFreeMemory(device)),
        Map.entry(Nd4jEnvironment.CUDA_TOTAL_MEMORY_KEY, nativeOps.getDeviceTotalMemory(device)),
        Map.entry(Nd4jEnvironment.CUDA_DEVICE_MAJOR_VERSION_KEY, (long) nativeOps.getDeviceMajor(device)),
        Map.entry(Nd4jEnvironment.CUDA_DEVICE_MINOR_VERSION_KEY, (long) nativeOps.getDeviceMinor(device)));
  }
}
