package dev.nd4jx.tests;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the .txt files of a folder. " | " parts the columns, "#" starts a comment, and an indented line goes on. */
final class Tables {
  private Tables() {}

  static List<String[]> resources(String folder) {
    return rows(Jvm.TARGET.resolve("classes").resolve(folder));
  }

  static List<String[]> rows(Path folder) {
    List<String[]> rows = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".txt")).sorted().collect(Collectors.toList())) {
        String text = Files.readString(file).replaceAll("(?m)^#.*\n", "").replaceAll("\n +", " ");
        text.lines().filter(line -> !line.isEmpty()).forEach(line -> rows.add(line.split(" *(?<= )\\|(?= |$) *")));
      }
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
    return rows;
  }

  static String[] words(String[] row, int column) {
    return column < row.length && !row[column].isBlank() ? row[column].trim().split("\\s+") : new String[0];
  }
}
