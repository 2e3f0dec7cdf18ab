package dev.nd4jx.tests;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseOp;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Every legacy op class in ND4J's jar, through each of its constructors that takes arrays and plain values. */
final class LegacyCases {
  private static final long[] SHAPE = {3, 4, 5};
  private static final int[][] REDUCED_AXES = {{}, {1}, {0, 2}};
  private static final int[][] BROADCAST_AXES = {{1}, {0, 2}};
  private static final double[] NUMBERS = {0.25, 2, 0.5, 3};
  private static final Set<Class<?>> PLAIN = Set.of(INDArray.class, double.class, float.class, Number.class, int.class,
      long.class, boolean.class, int[].class, Condition.class);

  private LegacyCases() {}

  static List<Class<?>> opClasses() throws IOException, ClassNotFoundException {
    List<Class<?>> classes = new ArrayList<>();
    try (JarFile jar = new JarFile(BaseOp.class.getProtectionDomain().getCodeSource().getLocation().getPath())) {
      for (String file : jar.stream().map(ZipEntry::getName).sorted().collect(Collectors.toList())) {
        if (!file.matches("org/nd4j/linalg/api/ops/(impl|random)/[^$]*\\.class")) continue;
        Class<?> type =
            Class.forName(file.replace(".class", "").replace('/', '.'), false, BaseOp.class.getClassLoader());
        boolean isLegacy = List.of(TransformOp.class, ScalarOp.class, BroadcastOp.class, ReduceOp.class,
                                   IndexAccumulation.class, RandomOp.class)
                               .stream()
                               .anyMatch(kind -> kind.isAssignableFrom(type));
        if (isLegacy && !Modifier.isAbstract(type.getModifiers())) classes.add(type);
      }
    }
    return classes;
  }

  /** With its package's last part, since several classes share a simple name. */
  static String nameOf(Class<?> type) {
    return type.getName().replaceAll("org.nd4j.linalg.api.ops.(impl.)?", "");
  }

  static void addTo(Recorder recorder) throws IOException, ClassNotFoundException {
    for (Class<?> type : opClasses()) {
      Constructor<?>[] constructors = type.getConstructors();
      Arrays.sort(constructors, Comparator.comparing(Constructor::toString));
      for (Constructor<?> constructor : constructors) {
        List<Class<?>> parameters = Arrays.asList(constructor.getParameterTypes());
        if (!parameters.contains(INDArray.class) || !PLAIN.containsAll(parameters)) continue;
        String signature = parameters.stream().map(Class::getSimpleName).collect(Collectors.joining(",", "(", ")"));
        int[][] choices = !parameters.contains(int[].class) ? new int[][] {{}}
            : BroadcastOp.class.isAssignableFrom(type)      ? BROADCAST_AXES
                                                            : REDUCED_AXES;
        for (int[] axes : choices) {
          recorder.add(nameOf(type) + " " + signature.replace("INDArray", "A") + Arrays.toString(axes).replace(" ", ""),
              takesBools(type) ? Recorder.ALL : Recorder.NUMBERS, samples -> run(constructor, axes, samples));
        }
      }
    }
  }

  private static boolean takesBools(Class<?> type) {
    return nameOf(type).matches(".*(bool\\.(?!Match)|Assign|Copy|Count|ScalarSet|Scalar(And|Or|Xor|Not|Equals)).*");
  }

  private static INDArray[] run(Constructor<?> constructor, int[] axes, Samples samples) throws Exception {
    Op op = (Op) constructor.newInstance(arguments(constructor, axes, samples));
    // The constructor has shown which of its arrays is the output. Reductions make their own.
    if (op instanceof ReduceOp || op instanceof IndexAccumulation) {
      op.setZ(null);
    } else if (((BaseOp) op).opType().name().endsWith("BOOL")
        || nameOf(op.getClass()).matches(".*(bool|comparison\\.Scalar(?!Set)).*")) {
      op.setZ(samples.make(DataType.BOOL, SHAPE, i -> 0));
    }
    Nd4j.getExecutioner().exec(op);
    // What the generator gives next shows how far the op advanced it.
    return op instanceof RandomOp ? new INDArray[] {op.z(), Nd4j.scalar(Nd4j.getRandom().nextDouble())}
                                  : new INDArray[] {op.z()};
  }

  private static Object[] arguments(Constructor<?> constructor, int[] axes, Samples samples) {
    boolean broadcasts = BroadcastOp.class.isAssignableFrom(constructor.getDeclaringClass());
    boolean isRandom = RandomOp.class.isAssignableFrom(constructor.getDeclaringClass());
    List<Object> values = new ArrayList<>();
    int numbers = 0;
    for (Class<?> type : constructor.getParameterTypes()) {
      if (type == INDArray.class) {
        long[] shape =
            broadcasts && values.size() == 1 ? Arrays.stream(axes).mapToLong(axis -> SHAPE[axis]).toArray() : SHAPE;
        values.add(isRandom ? samples.positive(shape) : samples.next(shape));
      } else if (type == int[].class) {
        values.add(axes.clone());
      } else if (type == Condition.class) {
        values.add(Conditions.greaterThan(samples.type.isFPType() ? 0.5 : 2));
      } else if (type == boolean.class) {
        values.add(true);
      } else if (type == int.class || type == long.class) {
        values.add(2);
      } else {
        double number = NUMBERS[numbers++];
        values.add((float) (samples.type.isFPType() ? number : number * 8));
      }
    }
    return values.toArray();
  }
}
