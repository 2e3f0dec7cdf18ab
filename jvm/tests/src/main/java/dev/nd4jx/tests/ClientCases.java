package dev.nd4jx.tests;

import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Everyday calls of INDArray and Nd4j, and those that reach native functions other than ops. */
final class ClientCases {
  private static final DataType[] SINGLE_AND_DOUBLE = {DataType.FLOAT, DataType.DOUBLE};
  private static final DataType[] COMMON = {DataType.FLOAT, DataType.DOUBLE, DataType.INT32};

  private final Recorder recorder;

  private ClientCases(Recorder recorder) {
    this.recorder = recorder;
  }

  static void addTo(Recorder recorder) {
    ClientCases cases = new ClientCases(recorder);
    cases.addViews();
    cases.addArithmetic();
    cases.addDirectCalls();
    cases.addSpecialFunctions();
    cases.addLinearAlgebra();
  }

  private void add(String name, Function<Samples, INDArray> body) {
    recorder.add("client." + name + " -", COMMON, samples -> new INDArray[] {body.apply(samples)});
  }

  private void addFloat(String name, Recorder.Case body) {
    recorder.add("client." + name + " -", SINGLE_AND_DOUBLE, body);
  }

  private static INDArray[] all(INDArray... results) {
    return results;
  }

  private static INDArray layoutOf(INDArray x) {
    return Nd4j.createFromArray(x.shapeInfoJava());
  }

  private void addViews() {
    for (int[] axes : new int[][] {{0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}}) {
      String suffix = Arrays.toString(axes).replace(" ", "");
      add("tad" + suffix, s -> s.next(3, 4, 5).tensorAlongDimension(2, axes));
      add("tadLayout" + suffix, s -> layoutOf(s.next(3, 1, 5).tensorAlongDimension(0, axes)));
    }
    add("emptyLayout", s -> layoutOf(Nd4j.create(s.type, 2, 0, 3)));
    add("nothingLayout", s -> layoutOf(Nd4j.empty(s.type)));
    add("scalarLayout", s -> layoutOf(Nd4j.scalar(s.type, 2)));
    add("sumLayout", s -> layoutOf(Nd4j.math().add(s.next(3, 4), s.next(3, 4))));
    add("concatLayout", s -> layoutOf(Nd4j.hstack(s.next(3, 4), s.next(3, 2))));
    add("get", s -> s.next(4, 5, 6).get(interval(1, 3), point(2), interval(0, 2, 6)).dup());
    add("permute", s -> s.next(2, 3, 4).permute(2, 0, 1).dup('f'));
    add("reshape", s -> s.next(2, 3, 4).reshape('f', 6, 4));
    add("putRow", s -> s.next(3, 4).putRow(1, s.next(4)));
    add("getRows", s -> s.next(4, 3).getRows(3, 0));
    add("getColumns", s -> s.next(4, 3).getColumns(2, 0));
    add("broadcast", s -> s.next(1, 3).broadcast(4, 3));
    add("repeat", s -> s.next(2, 3).repeat(1, 2));
    add("tile", s -> Nd4j.tile(s.next(2, 3), 2, 2));
    add("vstack", s -> Nd4j.vstack(s.next(2, 3), s.next(1, 3)));
    add("stack", s -> Nd4j.stack(1, s.next(2, 3), s.next(2, 3)));
    add("pile", s -> Nd4j.pile(s.next(2, 3), s.next(2, 3)));
    add("toFlattened", s -> Nd4j.toFlattened('f', s.next(2, 3), s.next(4)));
    add("expandDims", s -> Nd4j.expandDims(s.next(2, 3), 1));
    add("squeeze", s -> Nd4j.squeeze(s.next(2, 1, 3), 1));
    add("reverse", s -> Nd4j.reverse(s.next(6)));
    add("diag", s -> Nd4j.diag(s.next(3)));
    add("pad", s -> Nd4j.pad(s.next(2, 3), new int[][] {{1, 0}, {0, 2}}));
    add("castTo", s -> s.next(3, 4).castTo(DataType.INT64));
    add("assignShorter", s -> s.next(3, 4).assign(s.next(12)));
    add("assignScalar", s -> s.next(3, 4).assign(s.next()));
  }

  /** The methods that HostArray overrides, with the layouts of their results. */
  private void addDirectCalls() {
    for (long[] shape : new long[][] {{3, 4}, {1, 4}, {4}, {2, 1, 3}}) {
      String suffix = Arrays.toString(shape).replace(" ", "");
      addWithLayouts("arrays" + suffix, s -> {
        INDArray x = s.next(shape);
        INDArray y = s.next(shape);
        return all(x.add(y), x.sub(y), x.mul(y), x.div(y), x.rsub(y), x.rdiv(y), x.dup('f').subi(y),
            x.dup('c').rdivi(y), x.divi(y, s.next(shape)), s.next(shape).assign(y));
      });
      addWithLayouts("numbers" + suffix, s -> {
        INDArray x = s.next(shape);
        return all(x.add(0.1), x.sub(2), x.mul(0.3f), x.div(7L), x.rsub(1), x.rdiv(3), x.dup().addi(Double.NaN));
      });
      addWithLayouts("reductions" + suffix, s -> {
        INDArray x = s.next(shape);
        int last = shape.length - 1;
        return all(x.sum(), x.sum(last), x.sum(true, last), x.mean(last), x.mean(true), x.max(last), x.min(true, last),
            x.var(last), x.var(false, last), x.std(last), x.argMax(last), x.argMax(), x.sum(0), x.argMax(0));
      });
    }
    addWithLayouts("vectors", s -> {
      INDArray x = s.next(3, 4);
      INDArray row = s.next(4);
      INDArray column = s.next(3, 1);
      return all(x.addRowVector(row), x.subRowVector(row), x.rsubRowVector(row), x.rdivRowVector(row),
          x.mulColumnVector(column), x.divColumnVector(column), x.rsubColumnVector(column), x.dup().putiRowVector(row));
    });
    addWithLayouts("products", s -> {
      INDArray x = s.next(4, 4);
      return all(x.mmul(s.next(4, 2)), x.mmul(s.next(4, 1)), x.mmul(x, 'f'), s.next(1, 4).mmul(s.next(4, 1)),
          x.dup().mmuli(x));
    });
  }

  private void addWithLayouts(String name, Function<Samples, INDArray[]> body) {
    addFloat(name,
        samples
        -> Arrays.stream(body.apply(samples))
            .flatMap(result
                -> Stream.of(result, Nd4j.scalar(result.ordering() == 'f' && result.rank() > 1 && !result.isVector())))
            .toArray(INDArray[] ::new));
  }

  private void addArithmetic() {
    add("eye", s -> Nd4j.eye(3));
    add("arange", s -> Nd4j.arange(2, 7));
    add("linspace", s -> Nd4j.linspace(s.type, 2, 5, 3));
    add("linspaceEnds", s -> Nd4j.linspace(1, 9, 5, s.type));
    add("valueArrayOf", s -> Nd4j.valueArrayOf(new long[] {2, 3}, 4.0, s.type));
    add("onesLike", s -> Nd4j.onesLike(s.next(2, 3)));
    add("zerosLike", s -> Nd4j.zerosLike(s.next(2, 3)));
    add("rand", s -> Nd4j.rand(DataType.FLOAT, 'f', new long[] {3, 4}));
    add("randn", s -> Nd4j.randn(DataType.DOUBLE, 3, 5));
    add("addRowVector", s -> s.next(3, 4).addRowVector(s.next(1, 4)));
    add("muliColumnVector", s -> s.next(3, 4).muliColumnVector(s.next(3, 1)));
    add("mixedDtypes", s -> s.next(3, 4).add(s.next(3, 4).castTo(DataType.DOUBLE)));
    add("timesMask", s -> s.next(3, 4).mul(s.next(3, 4).gt(0.5).castTo(s.type)));
    add("eq", s -> s.next(3, 4).eq(s.next(3, 4)));
    add("equals", s -> Nd4j.scalar(s.next(3, 4).equals(s.next(3, 4))));
    add("argMax", s -> s.next(3, 4).argMax(1));
    add("isMax", s -> Transforms.isMax(s.next(6), DataType.BOOL));
    add("cumsum", s -> s.next(3, 4).cumsum(1));
    add("sumOfRow", s -> s.next(1, 4).sum(0));
    add("varianceOfRow", s -> s.next(1, 4).var(0));
    add("keptMean", s -> s.next(3, 4).mean(true, 1));
    add("median", s -> Nd4j.scalar(s.next(7).medianNumber().doubleValue()));
    add("allDistances", s -> Transforms.allEuclideanDistances(s.next(3, 4), s.next(2, 4), 1));
    add("where", s -> Nd4j.where(s.next(3, 4).gt(0.5), s.next(3, 4), s.next(3, 4))[0]);
    add("putWhereWithMask", s -> s.next(3, 4).putWhereWithMask(s.next(3, 4).gt(0.5), 7));
    add("replaceWhere", s -> {
      INDArray x = s.next(3, 4);
      BooleanIndexing.replaceWhere(x, 7, Conditions.lessThan(0.5));
      return x;
    });
  }

  private void addSpecialFunctions() {
    add("sort", s -> Nd4j.sort(s.next(9), true));
    add("sortRows", s -> Nd4j.sort(s.next(3, 5), 1, false));
    add("pullRows", s -> Nd4j.pullRows(s.next(4, 3), 1, 2, 0, 2));
    add("tear", s -> Nd4j.tear(s.next(3, 4).castTo(DataType.FLOAT), 1)[2]);
    add("npy", s -> Nd4j.createNpyFromByteArray(Nd4j.toNpyByteArray(s.next(3, 4).dup('c'))));
    add("shuffle", s -> {
      INDArray x = s.next(6, 3);
      Nd4j.shuffle(x, new Random(3), 1);
      return x;
    });
    add("scatterUpdate", s -> {
      INDArray x = s.next(4, 3);
      Nd4j.scatterUpdate(ScatterUpdate.UpdateOp.ADD, x, Nd4j.createFromArray(3, 0, 3), s.next(3, 3), 1);
      return x;
    });
    addFloat("average", s -> all(Nd4j.averageAndPropagate(all(s.next(8), s.next(8)))));
    addFloat("accumulate", s -> all(Nd4j.accumulate(s.next(8).dup(), all(s.next(8), s.next(8)))));
    addFloat("inspectArray", s -> {
      INDArrayStatistics found = Nd4j.getExecutioner().inspectArray(s.next(3, 4));
      return all(Nd4j.createFromArray(found.getMinValue(), found.getMaxValue(), found.getMeanValue(),
          found.getStdDevValue(), found.getCountPositive(), found.getCountNegative(), found.getCountZero()));
    });
  }

  private void addLinearAlgebra() {
    addFloat("mmul",
        s -> all(s.next(3, 4).mmul(s.next(4, 5)), s.next(3, 4).mmul(s.next(4)), s.next(3, 4).mmul(s.next(4, 1))));
    addFloat("dot", s -> all(s.next(1, 4).mmul(s.next(4, 1))));
    addFloat("gemm", s -> all(Nd4j.gemm(s.next(4, 3), s.next(5, 4), s.next(3, 5).dup('f'), true, true, 2, 0.5)));
    addFloat("tensorMmul", s -> all(Nd4j.tensorMmul(s.next(2, 3, 4), s.next(4, 3, 2), new int[][] {{1, 2}, {1, 0}})));
    addFloat("axpy", s -> all(Nd4j.getBlasWrapper().axpy((Number) 2, s.next(5), s.next(5))));
    addFloat("norms",
        s
        -> all(Nd4j.createFromArray(Nd4j.getBlasWrapper().nrm2(s.next(5)), Nd4j.getBlasWrapper().asum(s.next(5)),
            Nd4j.getBlasWrapper().iamax(s.next(5)))));
    addFloat("getrf", s -> {
      INDArray a = dense(s.next(4, 3));
      INDArray pivots = Nd4j.getBlasWrapper().lapack().getrf(a);
      return all(a, Nd4j.createFromArray(pivots.data().asInt()));
    });
    addFloat("geqrf", s -> {
      INDArray[] results = {dense(s.next(4, 3)), Nd4j.create(s.type, 3, 3)};
      Nd4j.getBlasWrapper().lapack().geqrf(results[0], results[1]);
      return results;
    });
    addFloat("potrf", s -> {
      INDArray a = definite(s);
      Nd4j.getBlasWrapper().lapack().potrf(a, true);
      return all(a);
    });
    addFloat("gesvd", s -> {
      INDArray[] results = {Nd4j.create(s.type, 3), dense(s.next(4, 4)), dense(s.next(3, 3))};
      Nd4j.getBlasWrapper().lapack().gesvd(dense(s.next(4, 3)), results[0], results[1], results[2]);
      // The signs of singular vectors are arbitrary.
      return all(results[0], Transforms.abs(results[1]), Transforms.abs(results[2]));
    });
    addFloat("syev", s -> {
      INDArray[] results = {definite(s), Nd4j.create(s.type, 4)};
      Nd4j.getBlasWrapper().lapack().syev('V', 'U', results[0], results[1]);
      return results;
    });
  }

  /** Stock's LAPACK ignores strides. */
  private static INDArray dense(INDArray x) {
    return x.dup(x.ordering());
  }

  private static INDArray definite(Samples samples) {
    INDArray a = samples.next(4, 6);
    return a.mmul(a.transpose()).dup(a.ordering());
  }
}
