package dev.nd4jx.tests;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * "write FOLDER" trains each network from its seed, and saves it with its history and some arrays in every format.
 * "read FOLDER" throws unless what another backend wrote there loads, and predicts what it predicted there.
 */
public final class Exchange {
  private static final int STEPS = 12;
  private static final int BATCH = 16;

  private Exchange() {}

  public static void main(String[] arguments) throws IOException, ClassNotFoundException {
    File folder = new File(arguments[1]);
    if (arguments[0].equals("write")) {
      for (Networks kind : Networks.values()) train(kind, folder);
      writeArrays(folder);
    } else {
      for (Networks kind : Networks.values()) checkModel(kind, folder);
      checkArrays(folder);
    }
  }

  private static void train(Networks kind, File folder) throws IOException {
    MultiLayerNetwork network = kind.create();
    Nd4j.saveBinary(network.params(), new File(folder, kind + ".weights"));
    double[] losses = new double[STEPS];
    for (int step = 0; step < STEPS; step++) {
      network.fit(kind.batch(step, BATCH));
      losses[step] = network.score();
    }
    Nd4j.saveBinary(Nd4j.createFromArray(losses), new File(folder, kind + ".losses"));
    Nd4j.saveBinary(predict(kind, network), new File(folder, kind + ".predictions"));
    network.save(new File(folder, kind + ".zip"));
    writeObject(network, new File(folder, kind + ".ser"));
  }

  private static INDArray predict(Networks kind, MultiLayerNetwork network) {
    return network.output(kind.batch(STEPS, BATCH).getFeatures());
  }

  private static void checkModel(Networks kind, File folder) throws IOException, ClassNotFoundException {
    INDArray expected = Nd4j.readBinary(new File(folder, kind + ".predictions"));
    check(kind + ".zip", expected, predict(kind, MultiLayerNetwork.load(new File(folder, kind + ".zip"), true)), 1e-5);
    check(
        kind + ".ser", expected, predict(kind, (MultiLayerNetwork) readObject(new File(folder, kind + ".ser"))), 1e-5);
  }

  private static List<INDArray> arrays() {
    List<INDArray> arrays = new ArrayList<>();
    for (DataType type : Recorder.ALL) {
      for (Samples.Layout layout : Samples.Layout.values()) arrays.add(new Samples(type, layout).next(3, 4));
    }
    arrays.add(Nd4j.scalar(2.5));
    return arrays;
  }

  /** Stock cannot read .npy files in F order, and NumPy has no bfloat16. */
  private static boolean suitsNpy(INDArray array) {
    return array.ordering() == 'c' && array.dataType() != DataType.BFLOAT16 && !array.isView();
  }

  private static void writeArrays(File folder) throws IOException {
    List<INDArray> arrays = arrays();
    writeObject(arrays, new File(folder, "arrays.ser"));
    writeObject(Nd4j.createBuffer(new double[] {1, 2, 3}), new File(folder, "buffer.ser"));
    for (int i = 0; i < arrays.size(); i++) {
      Nd4j.saveBinary(arrays.get(i), new File(folder, i + ".bin"));
      if (suitsNpy(arrays.get(i))) Nd4j.writeAsNumpy(arrays.get(i), new File(folder, i + ".npy"));
    }
  }

  private static void checkArrays(File folder) throws IOException, ClassNotFoundException {
    List<INDArray> arrays = arrays();
    List<?> serialised = (List<?>) readObject(new File(folder, "arrays.ser"));
    for (int i = 0; i < arrays.size(); i++) {
      INDArray array = arrays.get(i);
      check("array " + i, array, (INDArray) serialised.get(i), 0);
      check(i + ".bin", array, Nd4j.readBinary(new File(folder, i + ".bin")), 0);
      if (suitsNpy(array)) check(i + ".npy", array, Nd4j.createFromNpyFile(new File(folder, i + ".npy")), 0);
    }
    INDArray overBuffer = Nd4j.create((DataBuffer) readObject(new File(folder, "buffer.ser")), 3);
    check("buffer.ser", Nd4j.createFromArray(2.0, 4.0, 6.0), overBuffer.mul(2), 0);
  }

  private static void check(String name, INDArray expected, INDArray actual, double tolerance) {
    boolean same = expected.dataType() == actual.dataType() && Arrays.equals(expected.shape(), actual.shape());
    double[] wanted = Samples.values(expected);
    double[] found = Samples.values(actual);
    for (int i = 0; same && i < wanted.length; i++) same = Math.abs(wanted[i] - found[i]) <= tolerance;
    if (!same) throw new AssertionError(name + " gives " + actual + ", not " + expected);
  }

  private static void writeObject(Object value, File file) throws IOException {
    try (ObjectOutputStream out = new ObjectOutputStream(new FileOutputStream(file))) {
      out.writeObject(value);
    }
  }

  private static Object readObject(File file) throws IOException, ClassNotFoundException {
    // A network closes the stream while it is being read, which a file would notice.
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(Files.readAllBytes(file.toPath())))) {
      return in.readObject();
    }
  }
}
