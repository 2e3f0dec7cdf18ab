package dev.nd4jx.blas;

import java.util.function.BiConsumer;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.Axpy;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Level 1 as ordinary ops. Two whole arrays of one shape pair up by position; others are read in their own order. */
public final class EngineLevel1 implements Level1 {
  @Override
  public double dot(long n, double unused, INDArray x, INDArray y) {
    boolean paired = arePaired(n, x, y);
    return Nd4j.exec(paired ? new Dot(x, y) : new Dot(first(n, x), first(n, y))).getDouble(0);
  }

  @Override
  public double dot(long n, DataBuffer x, int offsetX, int stepX, DataBuffer y, int offsetY, int stepY) {
    return dot(n, 1, vector(n, x, offsetX, stepX), vector(n, y, offsetY, stepY));
  }

  @Override
  public double nrm2(INDArray x) {
    return x.norm2().getDouble(0);
  }

  @Override
  public double asum(INDArray x) {
    return x.norm1().getDouble(0);
  }

  @Override
  public double asum(long n, DataBuffer x, int offset, int step) {
    return asum(vector(n, x, offset, step));
  }

  @Override
  public int iamax(INDArray x) {
    return Nd4j.argMax(Transforms.abs(first(x.length(), x))).getInt(0);
  }

  @Override
  public int iamax(long n, INDArray x, int step) {
    return iamax(n, x.data(), 0, step);
  }

  @Override
  public int iamax(long n, DataBuffer x, int offset, int step) {
    return iamax(vector(n, x, offset, step));
  }

  @Override
  public int iamin(INDArray x) {
    return Nd4j.argMin(Transforms.abs(first(x.length(), x))).getInt(0);
  }

  @Override
  public void swap(INDArray x, INDArray y) {
    INDArray old = x.dup(x.ordering());
    copy(y, x);
    copy(old, y);
  }

  @Override
  public void copy(INDArray x, INDArray y) {
    update(x.length(), x, y, (source, target) -> target.assign(source));
  }

  @Override
  public void copy(long n, DataBuffer x, int offsetX, int stepX, DataBuffer y, int offsetY, int stepY) {
    copy(vector(n, x, offsetX, stepX), vector(n, y, offsetY, stepY));
  }

  @Override
  public void axpy(long n, double alpha, INDArray x, INDArray y) {
    update(n, x, y, (source, target) -> Nd4j.exec(new Axpy(source, target, target, alpha)));
  }

  @Override
  public void axpy(long n, double alpha, DataBuffer x, int offsetX, int stepX, DataBuffer y, int offsetY, int stepY) {
    axpy(n, alpha, vector(n, x, offsetX, stepX), vector(n, y, offsetY, stepY));
  }

  @Override
  public void scal(long n, double alpha, INDArray x) {
    update(n, x, x, (source, target) -> target.muli(alpha));
  }

  @Override
  public void rot(long n, INDArray x, INDArray y, double cosine, double sine) {
    INDArray old = x.dup(x.ordering());
    scal(n, cosine, x);
    axpy(n, sine, y, x);
    scal(n, cosine, y);
    axpy(n, -sine, old, y);
  }

  @Override
  public void rotg(INDArray a, INDArray b, INDArray c, INDArray s) {
    throw new UnsupportedOperationException("rotg: no ND4J backend has this routine");
  }

  @Override
  public void rotmg(INDArray d1, INDArray d2, INDArray b1, double b2, INDArray p) {
    throw new UnsupportedOperationException("rotmg: no ND4J backend has this routine");
  }

  @Override
  public boolean supportsDataBufferL1Ops() {
    return true;
  }

  private static boolean arePaired(long n, INDArray x, INDArray y) {
    return n == x.length() && x.equalShapes(y);
  }

  private static void update(long n, INDArray x, INDArray y, BiConsumer<INDArray, INDArray> change) {
    if (arePaired(n, x, y)) {
      change.accept(x, y);
    } else if (n > 0) {
      INDArray flat = y.reshape(y.ordering(), new long[] {y.length()});
      change.accept(first(n, x), first(n, flat));
      // The reshape may have had to copy.
      if (flat.data().platformAddress() != y.data().platformAddress()) y.assign(flat.reshape(y.ordering(), y.shape()));
    }
  }

  private static INDArray first(long n, INDArray x) {
    if (n < 0 || n > x.length()) throw new IllegalArgumentException("cannot take " + n + " elements of " + x.length());
    INDArray flat = x.reshape(x.ordering(), new long[] {x.length()});
    return n == flat.length() ? flat : flat.get(NDArrayIndex.interval(0, n));
  }

  private static INDArray vector(long n, DataBuffer buffer, int offset, int step) {
    if (offset < 0 || step < 1)
      throw new IllegalArgumentException("offset " + offset + " or step " + step + " is invalid");
    return Nd4j.create(buffer, new long[] {n}, new long[] {step}, buffer.offset() + offset, 'c');
  }
}
