package dev.nd4jx.conformance;

import dev.nd4jx.cpu.NativeSession;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.imports.graphmapper.tf.TFGraphMapper;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.samediff.frameworkimport.tensorflow.importer.TensorflowFrameworkImporter;
import org.tensorflow.framework.GraphDef;
import org.tensorflow.framework.NodeDef;

/**
 * Imports each frozen_model.pb under a folder with ND4J's importer, runs it, and compares the results with those
 * recorded beside it. Arguments: the folder, and a pattern for the cases to run. Prints a line for each case: its name,
 * its verdict and the reason, between tabs. Exits with 1 unless every case is right.
 */
public final class Conformance {
  private static final String MODEL = "frozen_model.pb";
  /** TensorFlow's ops whose values cannot be reproduced. */
  private static final Pattern RANDOM = Pattern.compile("Random.*|Multinomial|TruncatedNormal|Empty");

  private final TensorflowFrameworkImporter importer = new TensorflowFrameworkImporter();

  /** Null unless the graphs are to be saved, and run by the nd4j command. */
  private final SavedRun command =
      System.getProperty("command") == null ? null : new SavedRun(System.getProperty("command"));

  private Conformance() {}

  public static void main(String[] arguments) throws IOException {
    Path root = Path.of(arguments[0]);
    Pattern wanted = Pattern.compile(arguments.length > 1 ? arguments[1] : "");
    List<Path> cases;
    try (Stream<Path> files = Files.walk(root)) {
      cases = files.filter(file -> file.endsWith(MODEL))
                  .map(file -> root.relativize(file.getParent()))
                  .filter(name -> wanted.matcher(name.toString()).find())
                  .sorted()
                  .collect(Collectors.toList());
    }
    if (cases.isEmpty()) throw new IllegalArgumentException("no " + MODEL + " under " + root + " matches");

    // The importer prints as it goes.
    PrintStream report = System.out;
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    Conformance conformance = new Conformance();
    Map<String, Integer> counts = new TreeMap<>();
    for (Path name : cases) {
      report.print(name + "\t");
      String outcome = conformance.outcome(root.resolve(name));
      report.println(outcome);
      counts.merge(outcome.split("\t")[0], 1, Integer::sum);
    }
    report.println(counts);
    System.exit(counts.containsKey("wrong") || counts.containsKey("error") ? 1 : 0);
  }

  private String outcome(Path folder) {
    try {
      return check(folder);
    } catch (Exception | AssertionError | LinkageError | StackOverflowError failure) {
      Throwable cause = failure;
      while (cause.getCause() != null) cause = cause.getCause();
      return "error\t" + cause.toString().replaceAll("\\s+", " ");
    }
  }

  private String check(Path folder) throws IOException, InterruptedException {
    GraphDef graph = GraphDef.parseFrom(Files.readAllBytes(folder.resolve(MODEL)));
    List<NodeDef> nodes = graph.getNodeList();
    Map<String, Recording> fed = Recording.read(folder, "placeholder");
    Map<String, INDArray> inputs = new HashMap<>();
    for (NodeDef node : nodes) {
      if (!fed.containsKey(node.getName())) continue;
      inputs.put(node.getName(),
          fed.get(node.getName()).toArray(TFGraphMapper.convertType(node.getAttrOrThrow("dtype").getType())));
    }
    Map<String, Recording> expected = Recording.read(folder, "prediction");
    if (expected.isEmpty()) throw new IOException("no result is recorded");

    SameDiff model = importer.importFromGraph(graph, inputs);
    Map<String, INDArray> results = command == null ? model.output(inputs, expected.keySet().toArray(new String[0]))
                                                    : command.run(model, inputs, expected.keySet());
    if (results == null) return "unsaved\tND4J cannot write this graph or its arrays";

    boolean isRandom = nodes.stream().anyMatch(node -> RANDOM.matcher(node.getOp()).matches());
    boolean isOrderFree =
        nodes.stream().anyMatch(node -> node.getOp().startsWith("TopK") && !node.getAttrOrThrow("sorted").getB());
    for (String name : expected.keySet()) {
      String difference = isRandom ? expected.get(name).shapeDifference(results.get(name))
                                   : expected.get(name).difference(results.get(name), isOrderFree);
      if (difference != null) return "wrong\t" + name + " " + difference;
    }
    return (isRandom ? "random" : "right") + (command != null || NativeSession.ranLast(model) ? "" : " in Java");
  }
}
