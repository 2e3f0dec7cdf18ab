import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.bytedeco.javacpp.BytePointer;
import org.nd4j.nativeblas.NativeOps;

/**
 * Writes the class that implements ND4J's NativeOps with the functions of our header. JavaCPP makes its JNI, and the
 * C++ compiler then checks each declaration against the header. Arguments: the header, and the source folder.
 */
public final class WriteBinding {
  public static void main(String[] arguments) throws IOException {
    String header = Files.readString(Path.of(arguments[0]));
    StringJoiner source = new StringJoiner("\n");
    source.add("package dev.nd4jx.engine;")
        .add("import org.bytedeco.javacpp.annotation.*;")
        .add("@Properties(inherit = Engine.class) @SuppressWarnings(\"rawtypes\")")
        .add("public class NativeOpsBinding implements org.nd4j.nativeblas.NativeOps {");
    Arrays.stream(NativeOps.class.getMethods()).map(method -> declare(method, header)).sorted().forEach(source::add);
    String text = source.add("}").toString();

    Path file = Path.of(arguments[1], "dev/nd4jx/engine/NativeOpsBinding.java");
    Files.createDirectories(file.getParent());
    if (!Files.exists(file) || !Files.readString(file).equals(text)) Files.writeString(file, text);
  }

  private static String declare(Method method, String header) {
    String name = method.getName();
    StringJoiner signature = new StringJoiner(", ", method.getReturnType().getTypeName() + " " + name + "(", ")");
    Class<?>[] types = method.getParameterTypes();
    for (int i = 0; i < types.length; i++) {
      // ND4J passes a path as bytes with a limit and no terminator.
      boolean isPath = types[i] == BytePointer.class && name.endsWith("File");
      signature.add((isPath ? "@StdString " : "") + types[i].getTypeName() + " a" + i);
    }
    if (!Pattern.compile("\\b" + name + "\\(").matcher(header).find()) {
      return "public " + signature + " { throw new UnsupportedOperationException(\"the engine has no " + name
          + "\"); }";
    }
    String adapter = name.startsWith("lastError") ? "call" : "checked";
    return "@Name(\"nd4jx::" + adapter + "<" + name + ">\") public native " + signature + ";";
  }
}
