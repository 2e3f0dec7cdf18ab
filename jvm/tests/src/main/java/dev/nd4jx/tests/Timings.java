package dev.nd4jx.tests;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * Times one part of the benchmark on whichever backend it finds, and prints "row", a name and a figure, between tabs.
 * The argument is start, small, large, WORD2VEC or a Learner's name.
 */
public final class Timings {
  private static final int SAMPLES = 5;
  private static final int LONGEST_WARM_UP_SECONDS = 25;
  private static final int IDLE_SECONDS = 4;
  private static final int IDLE_COMPILER_MILLISECONDS = 50;
  private static volatile Object sink;

  private Timings() {}

  public static void main(String[] arguments) throws IOException {
    String part = arguments[0];
    if (part.equals("start")) {
      sink = Nd4j.ones(4, 4).mmul(Nd4j.ones(4, 4)).sumNumber();
      print("first result, ms", System.currentTimeMillis() - ManagementFactory.getRuntimeMXBean().getStartTime());
    } else if (part.equals("small")) {
      // The first rounds bring the JIT compiler to the code that all rows share, and the allocator to a steady state.
      for (int round = 0; round < 3; round++) calls(4, 5).values().forEach(call -> repeat(call, 0.1));
      repeat(calls(64, 64).get("add"), 1.5);
      timeCalls(4, 5, 0.02);
      timeCalls(64, 64, 0.02);
    } else if (part.equals("large")) {
      repeat(calls(1024, 1024).get("add"), 1.5);
      timeCalls(1024, 1024, 0.04);
    } else if (part.equals("WORD2VEC")) {
      timeWord2Vec();
    } else {
      timeLearner(part);
      return;
    }
    printPeakMemory(part);
  }

  private static void printPeakMemory(String part) throws IOException {
    print(part + " peak memory, MB", peakMegabytes());
  }

  /** The peak memory is that of training. */
  private static void timeLearner(String name) throws IOException {
    Learner learner = Learner.named(name);
    DataSet batch = learner.batch(1, learner.batchSize());
    Supplier<Object> step = () -> {
      learner.fit(batch);
      return learner;
    };
    warmUp(step);
    print(name + " step, ms", 1e3 * median(step, 0.3));
    printPeakMemory(name);

    INDArray sample = learner.batch(2, 1).getFeatures();
    Supplier<Object> inference = () -> learner.predict(sample);
    repeat(inference, 5);
    print(name + " inference, ms", 1e3 * median(inference, 0.1));
  }

  private static void timeWord2Vec() {
    Corpus corpus = new Corpus(50, 100, 50_000);
    Supplier<Object> epoch = () -> {
      Word2Vec vectors = corpus.word2Vec().build();
      vectors.fit();
      return vectors;
    };
    epoch.get();
    print("WORD2VEC 50,000 words, ms", 1e3 * median(epoch, 0.1));
  }

  /** Until the JIT compiler, which takes a core from the engine, is nearly idle. One method can take it seconds. */
  static void warmUp(Supplier<Object> call) {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    for (int second = 0, idle = 0; second < LONGEST_WARM_UP_SECONDS && idle < IDLE_SECONDS; second++) {
      long before = compiler.getTotalCompilationTime();
      repeat(call, 1);
      idle = compiler.getTotalCompilationTime() - before < IDLE_COMPILER_MILLISECONDS ? idle + 1 : 0;
    }
  }

  private static void timeCalls(int rows, int columns, double seconds) {
    calls(rows, columns).forEach((name, call) -> {
      repeat(call, (rows == 4 ? 4 : 12) * seconds);
      print(name + " " + rows + "x" + columns + ", us", 1e6 * median(call, seconds));
    });
  }

  private static Map<String, Supplier<Object>> calls(int rows, int columns) {
    INDArray a = Nd4j.rand(DataType.FLOAT, rows, columns);
    INDArray b = Nd4j.rand(DataType.FLOAT, rows, columns);
    INDArray target = a.dup();
    INDArray row = b.getRow(0, true).dup();
    INDArray view = Nd4j.rand(DataType.FLOAT, rows, columns + 3).get(all(), interval(1, columns + 1));
    INDArray transposed = Nd4j.rand(DataType.FLOAT, columns, rows).transpose();
    Map<String, Supplier<Object>> calls = new LinkedHashMap<>();
    calls.put("addi", () -> target.addi(b));
    calls.put("add", () -> a.add(b));
    calls.put("muli(number)", () -> target.muli(-1));
    calls.put("addiRowVector", () -> target.addiRowVector(row));
    calls.put("tanh", () -> Transforms.tanh(a, true));
    calls.put("softmax", () -> Transforms.softmax(a, true));
    calls.put("sumNumber", a::sumNumber);
    calls.put("sum(0)", () -> a.sum(0));
    calls.put("std(1)", () -> a.std(1));
    calls.put("argMax(1)", () -> a.argMax(1));
    calls.put("dup('f')", () -> a.dup('f'));
    calls.put("hstack", () -> Nd4j.hstack(a, b));
    calls.put("view.addi", () -> view.addi(b));
    calls.put("mul(transposed)", () -> a.mul(transposed));
    return calls;
  }

  static double median(Supplier<Object> call, double seconds) {
    double[] samples = new double[SAMPLES];
    Arrays.setAll(samples, i -> repeat(call, seconds));
    Arrays.sort(samples);
    return samples[SAMPLES / 2];
  }

  /** Returns the mean seconds of a call. */
  static double repeat(Supplier<Object> call, double seconds) {
    long start = System.nanoTime();
    long count = 0;
    long elapsed = 0;
    while (elapsed < seconds * 1e9) {
      for (long left = 1 + count / 16; left > 0; left--, count++) sink = call.get();
      elapsed = System.nanoTime() - start;
    }
    return elapsed / 1e9 / count;
  }

  static long peakMegabytes() throws IOException {
    return statusMegabytes("VmHWM");
  }

  static long statusMegabytes(String field) throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/self/status")).stream().filter(l -> l.startsWith(field)).findAny().get();
    return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
  }

  private static void print(String name, double figure) {
    System.out.println("row\t" + name + "\t" + figure);
  }
}
