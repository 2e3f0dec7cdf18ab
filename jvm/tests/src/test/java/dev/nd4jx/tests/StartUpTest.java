package dev.nd4jx.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.Loader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartUpTest {
  private static final Pattern FOREIGN = Pattern.compile("/lib(jni)?(nd4jcpu|openblas|gomp|dnnl|gfortran|zip.so.5)");

  private static String runOnOurs(Jvm jvm) {
    String output = jvm.run(Probe.class);
    assertTrue(output.contains("backend dev.nd4jx.cpu.Nd4jxCpuBackend") && output.contains("dot 10.0"), output);
    assertTrue(output.contains("/libnd4jx_nd4jcpu.so"), output);
    assertEquals(List.of(), lines(output, FOREIGN), "libraries from outside our jar");
    return output;
  }

  private static List<String> lines(String output, Pattern pattern) {
    return output.lines().filter(pattern.asPredicate()).collect(Collectors.toList());
  }

  @Test
  void winsOverStockAndLoadsNoneOfIt() {
    String output =
        runOnOurs(Jvm.ours().with("stock").variable("OMP_NUM_THREADS", "3").variable("ND4J_MKL_FALLBACK", "true"));
    assertEquals(1, lines(output, Pattern.compile("nd4j .* on CPU, \\S+, 3 threads")).size(), output);
  }

  @Test
  void worksWithTheNewestJavaCppAndAnUnwritableHome(@TempDir Path folder) throws IOException {
    // Not even root can make a folder under a file.
    Path home = Files.createFile(folder.resolve("home"));
    String output = runOnOurs(Jvm.ours()
            .without("javacpp-")
            .with("newest-javacpp")
            .options("-Duser.home=" + home, "-Djava.io.tmpdir=" + folder));
    assertEquals(
        List.of(), lines(output, Pattern.compile("^(?!.*" + Pattern.quote(folder.toString()) + ").*libnd4jx_")));
  }

  @Test
  void keepsToACpuQuota() throws IOException, InterruptedException {
    // In a mount namespace of its own, the JVM sees the cgroup file of a container with 1.5 CPUs.
    String quota = "mount -t tmpfs none /sys/fs/cgroup && echo 150000 100000 >/sys/fs/cgroup/cpu.max && exec \"$@\"";
    assumeTrue(new ProcessBuilder("unshare", "-rm", "sh", "-c", quota, "sh", "true").start().waitFor() == 0,
        "this user may not make a mount namespace");
    String output = runOnOurs(Jvm.ours().through("unshare", "-rm", "sh", "-c", quota, "sh"));
    assertEquals(1, lines(output, Pattern.compile("nd4j .* on CPU, \\S+, 1 thread")).size(), output);
  }

  @Test
  void worksOnOtherJavaVersions() {
    String homes = System.getenv().getOrDefault("ND4J_TEST_JAVA_HOMES", "");
    assumeTrue(!homes.isEmpty(), "ND4J_TEST_JAVA_HOMES lists no JDK");
    for (String home : homes.split(":")) runOnOurs(Jvm.ours().home(home));
  }

  @Test
  void leavesOtherPlatformsToStock(@TempDir Path folder) throws IOException {
    Path jar = Files.copy(Jvm.TARGET.resolve("client/nd4jx-cpu-0.1.0.jar"), folder.resolve("elsewhere.jar"));
    try (FileSystem zip = FileSystems.newFileSystem(jar, (ClassLoader) null)) {
      Files.delete(zip.getPath("dev/nd4jx/cpu", Loader.getPlatform(), "contents.txt"));
    }
    String output = Jvm.stock().with(folder.toString()).run(Probe.class);
    assertTrue(output.contains("backend org.nd4j.linalg.cpu.nativecpu.CpuBackend"), output);
    assertEquals(1,
        lines(output, Pattern.compile("Skipped.*nd4jx cannot load its native libraries: this jar has none for")).size(),
        output);
    assertFalse(output.contains("\tat "), output);
    assertFalse(lines(output, FOREIGN).isEmpty(), "the pattern for stock's libraries finds nothing");
  }
}
