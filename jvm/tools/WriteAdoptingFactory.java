import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.StringJoiner;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cpu.nativecpu.CpuNDArrayFactory;

/**
 * Writes a subclass of stock's array factory in which each of its 60 or so methods that construct an array gives a
 * HostArray. Argument: the source folder.
 */
public final class WriteAdoptingFactory {
  public static void main(String[] arguments) throws IOException {
    StringJoiner source = new StringJoiner("\n");
    source.add("package dev.nd4jx.cpu;")
        .add("abstract class AdoptingFactory extends " + CpuNDArrayFactory.class.getName() + " {")
        .add("AdoptingFactory(org.nd4j.linalg.api.buffer.DataType dtype, char order) { super(dtype, order); }");
    Arrays.stream(CpuNDArrayFactory.class.getDeclaredMethods())
        .filter(method -> Modifier.isPublic(method.getModifiers()) && method.getReturnType() == INDArray.class)
        .filter(method -> method.getName().startsWith("create"))
        .map(WriteAdoptingFactory::override)
        .sorted()
        .forEach(source::add);
    String text = source.add("}").toString();

    Path file = Path.of(arguments[0], "dev/nd4jx/cpu/AdoptingFactory.java");
    Files.createDirectories(file.getParent());
    if (!Files.exists(file) || !Files.readString(file).equals(text)) Files.writeString(file, text);
  }

  private static String override(Method method) {
    StringJoiner parameters = new StringJoiner(", ");
    StringJoiner values = new StringJoiner(", ");
    for (int i = 0; i < method.getParameterCount(); i++) {
      String type = method.getGenericParameterTypes()[i].getTypeName();
      boolean repeats = method.isVarArgs() && i == method.getParameterCount() - 1;
      parameters.add((repeats ? type.replace("[]", "...") : type) + " a" + i);
      values.add("a" + i);
    }
    return String.format("@Override public %s %s(%s) { return HostArray.adopt(super.%2$s(%s)); }",
        INDArray.class.getName(), method.getName(), parameters, values);
  }
}
