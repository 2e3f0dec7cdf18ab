package org.nd4j.nativeblas;

import java.util.Set;

/** DL4J asks a class of this name, which ND4J no longer has, whether a layer may use fused ops. */
public final class Nd4jCpu {
  private Nd4jCpu() {}

  public static final class Environment {
    /**
     * Of DL4J's other helpers, the one for pooling ignores how a layer counts padding, and the one for local response
     * normalisation runs the forward op for the gradient.
     */
    private static final Set<String> SOUND_HELPERS = Set.of("org.deeplearning4j.nn.layers.mkldnn.MKLDNNConvHelper",
        "org.deeplearning4j.nn.layers.mkldnn.MKLDNNBatchNormHelper");

    private Environment() {}

    public static Environment getInstance() {
      return new Environment();
    }

    public boolean isUseMKLDNN() {
      return StackWalker.getInstance().walk(
          frames -> frames.anyMatch(frame -> SOUND_HELPERS.contains(frame.getClassName())));
    }
  }
}
