package dev.nd4jx.conformance;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Saves a model, and has the nd4j command run the file. */
final class SavedRun {
  private final String command;

  SavedRun(String command) {
    this.command = command;
  }

  /** Null if ND4J cannot save the model, or a result is text. */
  Map<String, INDArray> run(SameDiff model, Map<String, INDArray> inputs, Collection<String> outputs)
      throws IOException, InterruptedException {
    File folder = Files.createTempDirectory("nd4j").toFile();
    try {
      List<String> words = new ArrayList<>(List.of(command, "run", "model.fb"));
      // .npy lacks bfloat16, which float32 holds exactly.
      Map<String, String> saved = new HashMap<>();
      for (String name : outputs) {
        DataType type = model.hasVariable(name) ? model.getVariable(name).dataType() : null;
        if (type == DataType.UTF8) return null;
        saved.put(name, type == DataType.BFLOAT16 ? model.getVariable(name).castTo(DataType.FLOAT).name() : name);
      }
      try {
        model.asFlatFile(new File(folder, "model.fb"));
      } catch (RuntimeException refused) {
        return null;
      }
      for (Map.Entry<String, INDArray> input : inputs.entrySet()) {
        String file = words.size() + ".npy";
        Nd4j.writeAsNumpy(input.getValue(), new File(folder, file));
        words.addAll(List.of("--input", input.getKey() + "=" + file));
      }
      Map<String, String> files = new HashMap<>();
      for (String name : outputs) {
        files.put(name, words.size() + ".npy");
        words.addAll(List.of("--output", saved.get(name) + "=" + files.get(name)));
      }
      Process process = new ProcessBuilder(words).directory(folder).redirectErrorStream(true).start();
      String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      if (process.waitFor() != 0) throw new IOException("exit " + process.exitValue() + ": " + printed);
      Map<String, INDArray> results = new HashMap<>();
      files.forEach((name, file) -> {
        INDArray array = Nd4j.createFromNpyFile(new File(folder, file));
        results.put(name, saved.get(name).equals(name) ? array : array.castTo(DataType.BFLOAT16));
      });
      return results;
    } finally {
      FileUtils.deleteDirectory(folder);
    }
  }
}
