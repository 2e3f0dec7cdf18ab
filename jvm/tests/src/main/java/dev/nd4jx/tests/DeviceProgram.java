package dev.nd4jx.tests;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.serde.binary.BinarySerde;

/** Runs the parts that its arguments name, on whichever backend it finds, and prints "name = outcome" for each. */
public final class DeviceProgram {
  private static final NativeOps NATIVE_OPS = startUp();
  private static final Map<String, Callable<Object>> PARTS = new HashMap<>();

  static {
    PARTS.put("backend", () -> Nd4j.getExecutioner().getEnvironmentInformation().get("backend"));
    PARTS.put("sum", () -> Nd4j.createFromArray(1, 2, 3).mul(2).sumNumber().intValue());
    PARTS.put("libraries", DeviceProgram::libraries);
    PARTS.put("mlp", () -> train(Networks.MLP, 30));
    PARTS.put("lenet", () -> train(Networks.LENET, 4));
    PARTS.put("lstm", () -> train(Networks.LSTM, 3));
    PARTS.put("samediff", DeviceProgram::sameDiff);
    PARTS.put("sides", DeviceProgram::alternateSides);
    PARTS.put("unsigned", () -> Nd4j.scalar(DataType.UINT32, 100_000).add(70_000).getLong(0));
    PARTS.put("copies", DeviceProgram::copies);
    PARTS.put("blas", DeviceProgram::blas);
    PARTS.put("threads", DeviceProgram::threads);
    PARTS.put("strings", () -> Nd4j.create("one", "three").dup().getString(1));
    PARTS.put("mismatch", () -> Nd4j.exec(add(Nd4j.ones(2, 3), Nd4j.ones(4))));
    PARTS.put("full", () -> Nd4j.create(DataType.DOUBLE, 1 << 20, 1 << 20).length());
    PARTS.put("garbage", DeviceProgram::garbage);
    PARTS.put("waits", DeviceProgram::waits);
  }

  private DeviceProgram() {}

  private static NativeOps startUp() {
    Nd4j.getBackend();
    return NativeOpsHolder.getInstance().getDeviceNativeOps();
  }

  public static void main(String[] names) {
    for (String name : names) {
      try {
        System.out.println(name + " = " + PARTS.get(name).call());
      } catch (Exception failure) {
        System.out.println(name + " = " + failure);
        failure.printStackTrace();
      }
    }
  }

  private static DynamicCustomOp add(INDArray a, INDArray b) {
    return DynamicCustomOp.builder("add").addInputs(a, b).build();
  }

  private static String libraries() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps"))
        .stream()
        .filter(line -> line.contains(".so"))
        .map(line -> line.substring(line.lastIndexOf('/') + 1))
        .distinct()
        .collect(Collectors.joining(" "));
  }

  /** The loss at each step, and last that of a saved and restored copy. */
  private static String train(Networks kind, int steps) throws IOException {
    MultiLayerNetwork network = kind.create();
    double[] losses = new double[steps + 1];
    for (int step = 0; step < steps; step++) {
      network.fit(kind.batch(step, 16));
      losses[step] = network.score();
    }
    ByteArrayOutputStream saved = new ByteArrayOutputStream();
    ModelSerializer.writeModel(network, saved, true);
    DataSet unseen = kind.batch(steps, 16);
    losses[steps] =
        ModelSerializer.restoreMultiLayerNetwork(new ByteArrayInputStream(saved.toByteArray())).score(unseen);
    return Arrays.toString(losses);
  }

  private static String sameDiff() {
    Nd4j.getRandom().setSeed(1);
    SameDiff graph = SameDiff.create();
    SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, 4);
    SDVariable hidden = graph.math.tanh(x.mmul(graph.var(Nd4j.randn(4, 3))).add(graph.var(Nd4j.randn(1, 3))));
    graph.nn.softmax("y", hidden);
    // The second call reuses the session's arrays.
    graph.outputSingle(Map.of("x", Nd4j.randn(2, 4)), "y");
    return Arrays.toString(graph.outputSingle(Map.of("x", Nd4j.randn(2, 4)), "y").ravel().toDoubleVector());
  }

  private static String alternateSides() {
    INDArray x = Nd4j.zeros(2, 100);
    x.putScalar(1, 0, 5).addi(1);
    x.getRow(1).putScalar(1, 3).muli(2);
    x.putScalar(1, 2, 9);
    Nd4j.sort(x, 1, false);
    return Arrays.toString(new int[] {x.getInt(0, 0), x.getInt(1, 0), x.getInt(1, 1), x.getInt(1, 2), x.getInt(1, 3)});
  }

  /** Calls that stock's CUDA classes get wrong. */
  private static String copies() throws IOException {
    INDArray x = Nd4j.createFromArray(1, 2, 3, 4).reshape(2, 2).castTo(DataType.UINT16);
    INDArray cleared = x.dup();
    Nd4j.getMemoryManager().memset(cleared);
    INDArray column = Nd4j.createNpyFromByteArray(Nd4j.toNpyByteArray(x.castTo(DataType.INT32).getColumn(1)));
    FlatBufferBuilder builder = new FlatBufferBuilder();
    builder.finish(x.castTo(DataType.UINT8).toFlatArray(builder));
    INDArray flat = Nd4j.createFromFlatArray(FlatArray.getRootAsFlatArray(builder.dataBuffer()));
    return Stream.of(cleared, flat, x.unsafeDuplication(), BinarySerde.toArray(BinarySerde.toByteBuffer(x)), column)
        .map(array -> Arrays.toString(array.add(1).ravel().toIntVector()))
        .collect(Collectors.joining());
  }

  /** On vectors that have never been on the host. */
  private static double blas() {
    INDArray x = Nd4j.ones(100).muli(3);
    INDArray y = Nd4j.ones(100);
    Nd4j.getBlasWrapper().level1().axpy(100, 2, x, y);
    Nd4j.getBlasWrapper().level1().swap(x, y);
    return Nd4j.getBlasWrapper().level1().asum(x);
  }

  private static int threads() {
    INDArray shared = Nd4j.ones(64, 64);
    return IntStream.range(0, 200).parallel().map(i -> shared.mul(i).mmul(shared).getInt(3, 5)).sum();
  }

  /** Drops three times the device's memory, in arrays that are never closed. */
  private static String garbage() {
    long length = NATIVE_OPS.getDeviceTotalMemory(0) / 16 / Double.BYTES;
    for (int i = 0; i < 48; i++) Nd4j.createUninitialized(DataType.DOUBLE, length);
    return "reclaimed";
  }

  /** The counts of the stand-in for a device: before, after some ops, and after reading one number. */
  private static String waits() {
    INDArray a = Nd4j.rand(50, 40);
    work(a);
    String before = NATIVE_OPS.getDeviceName(0);
    INDArray total = work(a);
    String after = NATIVE_OPS.getDeviceName(0);
    total.getDouble(0);
    return before + "; " + after + "; " + NATIVE_OPS.getDeviceName(0);
  }

  private static INDArray work(INDArray a) {
    INDArray b = Nd4j.exec(add(a, Nd4j.create(new float[50][40])))[0].muli(2).addiRowVector(a.mean(0));
    return Transforms.tanh(b.mmul(a.transpose()).dup('f').add(Nd4j.zeros(50, 50))).sum();
  }
}
