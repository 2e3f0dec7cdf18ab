package dev.nd4jx.tests;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs one of this project's programs in a JVM of its own, on the jars that the build copies to target/. */
public final class Jvm {
  private static final int TIME_LIMIT_MINUTES = 10;
  /** The folder above this project's classes. */
  public static final Path TARGET =
      Path.of(Jvm.class.getProtectionDomain().getCodeSource().getLocation().getPath()).getParent();

  private final List<String> classPath = new ArrayList<>(List.of(TARGET.resolve("classes").toString()));
  private final List<String> options = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private final List<String> launcher = new ArrayList<>();
  private String home = System.getProperty("java.home");

  public static Jvm ours() {
    return new Jvm().with("client");
  }

  public static Jvm stock() {
    return ours().without("nd4jx-").with("stock");
  }

  /** Puts a folder's jars ahead of the others. */
  public Jvm with(String folder) {
    try (Stream<Path> jars = Files.list(TARGET.resolve(folder))) {
      classPath.addAll(0, jars.map(Path::toString).sorted().collect(Collectors.toList()));
      return this;
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  public Jvm without(String jarPrefix) {
    classPath.removeIf(jar -> new File(jar).getName().startsWith(jarPrefix));
    return this;
  }

  public Jvm options(String... more) {
    options.addAll(Arrays.asList(more));
    return this;
  }

  public Jvm variable(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** A command that runs the rest of its arguments. */
  public Jvm through(String... command) {
    launcher.addAll(Arrays.asList(command));
    return this;
  }

  public Jvm home(String javaHome) {
    home = javaHome;
    return this;
  }

  /** Returns all that the program printed, and throws if it failed. */
  public String run(Class<?> program, Object... arguments) {
    StringBuilder output = new StringBuilder();
    int status = run(output, program, arguments);
    if (status != 0) throw new AssertionError(program.getSimpleName() + " ended with " + status + ":\n" + output);
    return output.toString();
  }

  /** Returns the exit status. */
  public int run(StringBuilder output, Class<?> program, Object... arguments) {
    List<String> command = new ArrayList<>(List.of(home + "/bin/java", "-XX:+SuppressFatalErrorMessage"));
    command.addAll(0, launcher);
    command.addAll(options);
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), program.getName()));
    for (Object argument : arguments) command.add(argument.toString());
    try {
      Path log = Files.createTempFile(TARGET, "jvm", ".log");
      ProcessBuilder builder = new ProcessBuilder(command).directory(TARGET.toFile());
      builder.environment().remove("LD_LIBRARY_PATH");
      builder.environment().remove("OMP_NUM_THREADS");
      builder.environment().putAll(environment);
      Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      if (!process.waitFor(TIME_LIMIT_MINUTES, TimeUnit.MINUTES)) process.destroyForcibly().waitFor();
      output.append(new String(Files.readAllBytes(log), java.nio.charset.StandardCharsets.UTF_8));
      Files.delete(log);
      return process.exitValue();
    } catch (IOException | InterruptedException cause) {
      throw new IllegalStateException(cause);
    }
  }
}
