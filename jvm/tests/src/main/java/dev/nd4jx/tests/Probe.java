package dev.nd4jx.tests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Uses ops, BLAS, LAPACK and DL4J, then prints the backend and the process's memory map. */
public final class Probe {
  private Probe() {}

  public static void main(String[] arguments) throws IOException {
    INDArray a = Nd4j.createFromArray(new double[][] {{4, 2}, {2, 10}});
    Nd4j.getBlasWrapper().lapack().potrf(a, true);
    Networks.MLP.create().fit(Networks.MLP.batch(1, 4));
    System.out.println("dot " + Nd4j.getBlasWrapper().dot(a.getRow(1), a.getRow(1)));
    System.out.println("fused convolution " + (Networks.LENET.create().getLayer(0).getHelper() != null));
    System.out.println("backend " + Nd4j.getBackend());
    System.out.println(Files.readString(Path.of("/proc/self/maps")));
  }
}
