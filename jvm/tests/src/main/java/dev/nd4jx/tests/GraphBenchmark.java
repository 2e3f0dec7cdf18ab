package dev.nd4jx.tests;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Saves each model of a folder as model.fb, and times SameDiff.output on it beside stock at its best. The arguments are
 * the models' folders.
 */
public final class GraphBenchmark {
  private GraphBenchmark() {}

  /** Runs in a JVM of its own, on whichever backend it finds. */
  public static final class Run {
    private Run() {}

    public static void main(String[] arguments) throws IOException {
      File folder = new File(arguments[0]);
      SameDiff model = SameDiffModels.build(folder);
      if (arguments[1].equals("save")) model.asFlatFile(new File(folder, "model.fb"));
      File[] batches = folder.listFiles((parent, name) -> name.matches("x\\d+.npy"));
      Arrays.sort(batches);
      for (File batch : arguments[1].equals("time") ? batches : new File[0]) {
        Map<String, INDArray> inputs = Map.of("x", Nd4j.createFromNpyFile(batch));
        Supplier<Object> call = () -> model.outputSingle(inputs, "y");
        Timings.warmUp(call);
        System.out.printf(
            "row\t%s, batch %d\t%s%n", folder.getName(), inputs.get("x").size(0), 1e3 * Timings.median(call, 0.1));
      }
    }
  }

  public static void main(String[] folders) {
    System.out.println("| Model | Stock, ms | Ours, ms | Stock / ours |\n|---|--:|--:|--:|");
    List<Double> ratios = new ArrayList<>();
    for (String folder : folders) {
      Jvm.ours().run(Run.class, folder, "save");
      Map<String, Double> stock = new LinkedHashMap<>();
      for (Jvm variant : Benchmark.stockVariants())
        measure(variant, folder).forEach((row, time) -> stock.merge(row, time, Math::min));
      measure(Jvm.ours(), folder).forEach((row, time) -> {
        double theirs = stock.getOrDefault(row, Double.NaN);
        System.out.printf("| %s | %.3f | %.3f | %.2f |%n", row, theirs, time, theirs / time);
        ratios.add(theirs / time);
      });
    }
    System.out.printf(
        "%nGeometric mean: %.2fx%n", Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow()));
  }

  /** A build that fails on a model gives no rows. */
  private static Map<String, Double> measure(Jvm jvm, String folder) {
    StringBuilder output = new StringBuilder();
    jvm.run(output, Run.class, folder, "time");
    Map<String, Double> rows = new LinkedHashMap<>();
    output.toString()
        .lines()
        .filter(line -> line.startsWith("row\t"))
        .map(line -> line.split("\t"))
        .forEach(fields -> rows.put(fields[1], Double.parseDouble(fields[2])));
    return rows;
  }
}
