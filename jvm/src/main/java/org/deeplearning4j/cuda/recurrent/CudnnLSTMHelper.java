package org.deeplearning4j.cuda.recurrent;

import dev.nd4jx.cpu.FusedLstm;

/** The only name under which DL4J looks for an LSTM helper. The release has no class of that name. */
public final class CudnnLSTMHelper extends FusedLstm {
  public CudnnLSTMHelper(Object[] unused) {}
}
