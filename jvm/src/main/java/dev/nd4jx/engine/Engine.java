package dev.nd4jx.engine;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Name;
import org.bytedeco.javacpp.annotation.NoException;
import org.bytedeco.javacpp.annotation.Platform;
import org.bytedeco.javacpp.annotation.Properties;
import org.bytedeco.javacpp.annotation.Raw;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** The engine's handle-free C functions. Addresses cross as long, so that no call makes a JavaCPP pointer. */
@Properties(@Platform(include = "binding.h"))
@NoException
public final class Engine {
  private Engine() {}

  /** Throws the calling thread's last failure unless the status is 0. */
  public static void check(int status) {
    if (status != 0) throw failure();
  }

  public static RuntimeException failure() {
    return new ND4JIllegalStateException(lastError());
  }

  @Name("nd4j_last_error") private static native String lastError();

  @Name("nd4jx::call<nd4j_run_legacy>") static native int runLegacy(long call);
  @Name("nd4jx::call<nd4j_run_op>") static native int runOp(long hash, long call);
  @Name("nd4j_may_read_outputs") public static native boolean mayReadOutputs(long hash);
  @Name("nd4jx::call<nd4j_infer_shapes>")
  static native int inferShapes(long hash, long call, long shapeInfos, long capacity, long length);
  @Name("nd4jx::call<nd4j_describe_tads>")
  static native int describeTads(long shapeInfo, long axes, long axisCount, long tadShapeInfo, long offsets);
  @Name("nd4jx::call<nd4j_update_tads>")
  static native int updateTads(int operation, long x, long indices, long updates, long axes, long axisCount);

  @Name("nd4jx::call<nd4j_lu>") public static native int lu(long a, long pivots);
  @Name("nd4jx::call<nd4j_qr>") public static native int qr(long a, long r);
  @Name("nd4jx::call<nd4j_cholesky>") public static native int cholesky(long a, boolean lower);
  @Name("nd4jx::call<nd4j_svd>") public static native int svd(long a, long s, long u, long vt);
  @Name("nd4jx::call<nd4j_symmetric_eigen>")
  public static native int symmetricEigen(long a, boolean lower, boolean vectors, long values);
  @Name("nd4jx::call<nd4j_solve_triangular>") public static native int solveTriangular(long a, boolean lower, long b);
  @Name("nd4jx::call<nd4j_unpack_matrix>")
  public static native int unpackMatrix(long stored, int form, long below, long above, long dense);
  @Name("nd4jx::call<nd4j_pack_matrix>")
  public static native int packMatrix(long dense, int form, long below, long above, long stored);

  @Name("nd4jx::call<nd4j_upload>") public static native int upload(Pointer target, Pointer source, long bytes);

  @Name("nd4jx::call<nd4j_download>") static native int download(long target, long source, long bytes);

  @Name("nd4jx::call<nd4j_graph_load>") static native long loadGraph(long bytes, long length, boolean optimize);
  @Name("nd4jx::call<nd4j_graph_with_parameters>")
  static native long graphWithParameters(long graph, long parameters, long count);
  @Name("nd4jx::call<nd4j_graph_free>") static native void freeGraph(long graph);
  @Name("nd4jx::call<nd4j_graph_run>")
  static native long runGraph(long graph, long inputs, long inputCount, long outputs, long outputCount);
  @Name("nd4jx::call<nd4j_results_arrays>") static native long resultArrays(long results);
  @Name("nd4jx::call<nd4j_results_free>") static native void freeResults(long results);

  @Name("nd4j_thread_count") public static native int threadCount();
  @Name("nd4j_set_thread_count") public static native int setThreadCount(int count);
  @Name("nd4j_set_memory_limit") static native void setMemoryLimit(long bytes);

  @Name("nd4jx::call<nd4jx::take_block>") public static native long takeBlock(long bytes, boolean zeroed);
  @Name("nd4jx::call<nd4jx::give_block>") public static native void giveBlock(long address, long bytes);
  @Name("nd4jx::used_bytes") public static native long usedBytes();
  @Name("nd4jx::cached_bytes") public static native long cachedBytes();
  @Name("nd4jx::set_cache_limit") public static native void setCacheLimit(long bytes);
  @Name("nd4jx::trim_caches") public static native void trimCaches();
  @Name("nd4jx::join_memory_trimming") @Raw(withEnv = true) static native void joinMemoryTrimming();
}
