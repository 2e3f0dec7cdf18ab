import java.util.Arrays;
import java.util.Map;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Builds and runs the model of ../model.json, with the backend jar as the project's only dependency. */
public final class RunModel {
  public static void main(String[] arguments) {
    System.out.println(Nd4j.getBackend().getClass().getSimpleName()); // Nd4jxCpuBackend
    SameDiff model = SameDiff.create();
    SDVariable w = model.constant(Nd4j.createFromArray(new float[][] {{1, 2, -2}, {2, 1, 0}}));
    model.nn().relu("y", model.placeHolder("x", DataType.FLOAT, -1, 2).mmul(w), 0);
    INDArray y = model.outputSingle(Map.of("x", Nd4j.createFromArray(new float[][] {{1, 2}})), "y");
    System.out.println(Arrays.deepToString(y.toIntMatrix()));
  }
}
