package dev.nd4jx.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The CUDA jar beside the CPU jar, each in a JVM of its own. */
@EnabledIfSystemProperty(named = "cuda.libraries", matches = ".+", disabledReason = "run jvm/cuda/run_tests.sh")
final class CudaJarTest {
  private static final String LIBRARIES = System.getProperty("cuda.libraries");

  enum Device {
    HOST_MEMORY,
    GPU;

    /** Has no CPU jar, so that nothing can take over. */
    Jvm jvm() {
      Jvm jvm = cpu().without("nd4jx-cpu").without("nd4j-native-1").with("cuda");
      if (this == HOST_MEMORY) return jvm.variable("LD_PRELOAD", System.getProperty("cuda.standin"));
      assumeTrue(Files.exists(Path.of("/dev/nvidiactl")), "there is no GPU");
      return jvm.variable("LD_LIBRARY_PATH", LIBRARIES);
    }
  }

  private static Jvm cpu() {
    return Jvm.ours().options(
        "-XX:TieredStopAtLevel=1", "-Dorg.bytedeco.javacpp.cachedir=" + Jvm.TARGET.resolve("javacpp"));
  }

  private static Jvm withoutGpu() {
    return cpu().with("cuda").variable("CUDA_VISIBLE_DEVICES", "");
  }

  private static String outcome(String output, String part) {
    Matcher line = Pattern.compile("(?m)^" + part + " = (.*)$").matcher(output);
    assertTrue(line.find(), output);
    return line.group(1);
  }

  private static double[] numbers(String text) {
    return Stream.of(text.replaceAll("[\\[\\]]", "").split(", ")).mapToDouble(Double::parseDouble).toArray();
  }

  private static void assertDeclines(Jvm jvm, String reason) {
    String output = jvm.run(DeviceProgram.class, "backend", "sum");
    assertEquals("CPU", outcome(output, "backend"));
    assertEquals("12", outcome(output, "sum"));
    assertEquals(1, output.lines().filter(line -> line.contains("Skipped")).count(), output);
    assertTrue(Pattern.compile("Skipped \\[Nd4jxCudaBackend.*" + reason).matcher(output).find(), output);
    assertFalse(output.contains("\tat "), output);
  }

  @Test
  void declinesWithoutAGpu() {
    assertDeclines(withoutGpu().variable("LD_LIBRARY_PATH", LIBRARIES), "cannot use a GPU");
  }

  /** A damaged one, since the machine may have the real ones on the loader's own path. */
  @Test
  void declinesWithoutUsableLibraries() throws IOException {
    Path folder = Files.createDirectories(Jvm.TARGET.resolve("damaged"));
    Files.writeString(folder.resolve("libcublas.so.13"), "");
    assertDeclines(withoutGpu().variable("LD_LIBRARY_PATH", folder + ":" + LIBRARIES), "needs CUDA 13.*libcublas");
  }

  @Test
  void saysWhatToAddWhenNothingCanTakeOver() {
    StringBuilder output = new StringBuilder();
    assertNotEquals(0, withoutGpu().without("nd4jx-cpu").without("nd4j-native-1").run(output, DeviceProgram.class));
    assertTrue(output.indexOf("add dev.nd4jx:nd4jx-cpu") >= 0 && output.indexOf("JCublas") < 0, output::toString);
  }

  @ParameterizedTest
  @EnumSource
  void trainsAsTheCpuJarDoes(Device device) {
    Object[] parts = {"mlp", "lenet", "lstm", "samediff"};
    String output = device.jvm().run(DeviceProgram.class, parts);
    String reference = cpu().run(DeviceProgram.class, parts);
    for (Object part : parts) {
      assertTrue(outcome(output, part.toString()).startsWith("["), output);
      double[] expected = numbers(outcome(reference, part.toString()));
      double[] found = numbers(outcome(output, part.toString()));
      Arrays.setAll(found, i -> Math.abs(found[i] / expected[i] - 1));
      assertTrue(Arrays.stream(found).allMatch(error -> error < 5e-3), part + " is off by " + Arrays.toString(found));
    }
    double[] losses = numbers(outcome(output, "mlp"));
    assertTrue(losses[losses.length - 1] < losses[0] / 10, output);
  }

  @ParameterizedTest
  @EnumSource
  void survivesFailuresAndKeepsBothSidesInStep(Device device) {
    String output = device.jvm().run(DeviceProgram.class, "backend", "mismatch", "full", "garbage", "sides", "unsigned",
        "copies", "blas", "threads", "strings", "libraries");
    assertEquals("CUDA", outcome(output, "backend"));
    assertTrue(outcome(output, "mismatch").matches(".*add: .*\\[2, 3\\].*\\[4\\].*"), output);
    assertTrue(outcome(output, "full").contains("out of memory"), output);
    assertEquals("reclaimed", outcome(output, "garbage"));
    assertEquals("[1, 12, 9, 6, 2]", outcome(output, "sides"));
    assertEquals("170000", outcome(output, "unsigned"));
    assertEquals("[1, 1, 1, 1][2, 3, 4, 5][2, 3, 4, 5][2, 3, 4, 5][3, 5]", outcome(output, "copies"));
    assertEquals("700.0", outcome(output, "blas"));
    assertEquals(64 * 199 * 100, Integer.parseInt(outcome(output, "threads")));
    assertEquals("three", outcome(output, "strings"));
    String libraries = outcome(output, "libraries");
    assertTrue(libraries.contains("libnd4jx_nd4jcuda.so"), libraries);
    assertFalse(libraries.matches(".*(jnind4jc|libcudart|lib(cublas|cusolver|cusparse)\\.so\\.11).*"), libraries);
  }

  @Test
  void onlyAHostReadWaits() {
    String counts = outcome(Device.HOST_MEMORY.jvm().run(DeviceProgram.class, "waits"), "waits");
    long[] found =
        Pattern.compile("\\d+").matcher(counts).results().mapToLong(n -> Long.parseLong(n.group())).toArray();
    assertEquals(List.of(0L, 0L, 1L, 4L),
        List.of(found[2] - found[0], found[3] - found[1], found[4] - found[2], found[5] - found[3]), counts);
  }

  @ParameterizedTest
  @EnumSource
  void callsAgreeWithTheCpuJar(Device device) throws IOException {
    // A GPU compiles kernels for each dtype and layout.
    String wanted = System.getProperty("cuda.cases", device == Device.GPU ? "^client\\.| FLOAT C$" : "");
    Map<String, String> found = Differential.record(device.jvm(), "cuda", wanted, "");
    Map<String, String> expected = Differential.record(cpu(), "cpu", wanted, "");
    expected.values().removeIf(outcome -> outcome.startsWith(Recorder.ERROR));
    List<String> differences = new ArrayList<>();
    expected.forEach((name, outcome) -> {
      String difference = Differential.difference(found.getOrDefault(name, Recorder.ERROR), outcome);
      if (difference != null) differences.add(name + ": " + difference);
    });
    System.out.println(device + ": " + differences.size() + " of " + expected.size() + " cases differ");
    assertTrue(!expected.isEmpty() && differences.isEmpty(), () -> String.join("\n", differences));
  }
}
