package org.nd4j.nativeblas;

import java.util.Set;
import java.util.stream.Collectors;

/** DL4J asks a class of this name, which ND4J no longer has, whether a layer may use fused ops. */
public final class Nd4jCpu {
  private Nd4jCpu() {}

  public static final class Environment {
    /**
     * Of DL4J's other helpers, the one for pooling ignores how a layer counts padding, and the one for local response
     * normalisation runs the forward op for the gradient.
     */
    private static final String CONVOLUTION = "org.deeplearning4j.nn.layers.mkldnn.MKLDNNConvHelper";
    private static final String BATCH_NORM = "org.deeplearning4j.nn.layers.mkldnn.MKLDNNBatchNormHelper";

    /**
     * It runs a layer in inference mode and then takes its gradient, for which batch norm's helper has no statistics.
     */
    private static final String FROZEN = "org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop";

    private Environment() {}

    public static Environment getInstance() {
      return new Environment();
    }

    public boolean isUseMKLDNN() {
      Set<String> callers = StackWalker.getInstance().walk(
          frames -> frames.map(StackWalker.StackFrame::getClassName).collect(Collectors.toSet()));
      return callers.contains(CONVOLUTION) || (callers.contains(BATCH_NORM) && !callers.contains(FROZEN));
    }
  }
}
