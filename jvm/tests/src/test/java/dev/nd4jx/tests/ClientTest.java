package dev.nd4jx.tests;

import static dev.nd4jx.tests.Checks.assertFails;
import static dev.nd4jx.tests.Checks.assertValues;
import static dev.nd4jx.tests.Checks.matrix;
import static dev.nd4jx.tests.Checks.vector;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.bytedeco.javacpp.DoublePointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** The parts of ND4J that are not single ops. */
class ClientTest {
  @Test
  void viewsShareMemoryAndCountAsUses() {
    INDArray parent = matrix(2, 1, 2, 3, 4, 5, 6).dup();
    assertEquals(1, Nd4j.getExecutioner().useCount(parent.data()));
    parent.getRow(1).get(NDArrayIndex.interval(1, 3)).muli(10);
    assertValues(parent, 1, 2, 3, 4, 50, 60);
    assertTrue(Nd4j.getExecutioner().useCount(parent.data()) > 1);
  }

  @Test
  void recycledMemoryIsZeroed() {
    for (int length : new int[] {1000, 100_000}) {
      Nd4j.ones(length).close();
      assertEquals(0, Nd4j.createUninitialized(length).amaxNumber().intValue());
    }
  }

  @Test
  void wrapsAndCopiesOutsideMemory() {
    DoublePointer outside = new DoublePointer(1, 2, 3, 4);
    Nd4j.create(Nd4j.createBuffer(outside, 4, DataType.DOUBLE), 2, 2).getRow(1).addi(1);
    assertEquals(5, outside.get(3));
    ByteBuffer bytes = ByteBuffer.allocate(12).order(ByteOrder.nativeOrder()).putInt(0, 7).putInt(4, 8).putInt(8, 9);
    assertValues(Nd4j.create(Nd4j.createBuffer(bytes, DataType.INT32, 2, 1), 2), 8, 9);
    assertValues(Nd4j.create(Nd4j.createBuffer(bytes.order(ByteOrder.BIG_ENDIAN), DataType.INT32, 2), 2), 7, 8);
    assertValues(Nd4j.create(vector(1, 2).data().reallocate(3), 3), 1, 2, 0);
  }

  @Test
  void equalArraysHashAlike() {
    INDArray table = matrix(2, 1, 2, 3, 4, 5, 6);
    INDArray view = matrix(3, 1, 4, 2, 5, 3, 6).transpose();
    Set<INDArray> distinct = new HashSet<>(List.of(table, table.dup('f'), view, table.add(1)));
    assertEquals(2, distinct.size());
    assertNotEquals(vector(1, 2).hashCode(), vector(2, 1).hashCode());
    assertEquals(new DataSet(table, table).hashCode(), new DataSet(view, view).hashCode());
    assertEquals(0, Nd4j.empty(DataType.FLOAT).hashCode());
  }

  @Test
  void workspacesReuseMemoryAndCatchLeaks() {
    WorkspaceConfiguration configuration = WorkspaceConfiguration.builder().initialSize(1 << 16).build();
    long[] addresses = new long[2];
    INDArray[] leaked = new INDArray[1];
    for (int pass = 0; pass < 2; pass++) {
      try (MemoryWorkspace scope = Nd4j.getWorkspaceManager().getAndActivateWorkspace(configuration, "test")) {
        leaked[0] = Nd4j.zeros(DataType.DOUBLE, 3).addi(vector(1, 2, 3));
        addresses[pass] = leaked[0].data().address();
        assertTrue(leaked[0].isAttached());
        assertFalse(leaked[0].detach().isAttached());
        assertValues(leaked[0], 1, 2, 3);
      }
    }
    assertEquals(addresses[0], addresses[1]);
    assertFails("leaked workspace pointer", () -> leaked[0].addi(1));
  }

  @Test
  void workspacesMapFiles(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("arena");
    WorkspaceConfiguration configuration = WorkspaceConfiguration.builder()
                                               .initialSize(1 << 16)
                                               .policyLearning(LearningPolicy.NONE)
                                               .policyLocation(LocationPolicy.MMAP)
                                               .tempFilePath(file.toString())
                                               .build();
    try (MemoryWorkspace scope = Nd4j.getWorkspaceManager().getAndActivateWorkspace(configuration, "mapped")) {
      Nd4j.valueArrayOf(new long[] {4}, 77, DataType.INT8);
    }
    assertEquals(77, Files.readAllBytes(file)[3]);
  }

  @Test
  void nanPanicCoversEveryKindOfOp() {
    Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().checkForNAN(true).build());
    try {
      assertFails("NaN", () -> Transforms.sqrt(vector(1, -1)));
      assertFails("NaN", () -> vector(0, 1).div(vector(0, 1)));
      assertFails("NaN", () -> matrix(2, 0, 1, 2, 3).divRowVector(vector(0, 1)));
      assertFails("NaN", () -> vector(0, 1).div(0));
    } finally {
      Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().build());
    }
  }

  @Test
  void environmentSetsThreadsAndLimitsMemory() {
    Environment environment = Nd4j.getEnvironment();
    int threads = environment.maxThreads();
    environment.setMaxThreads(threads + 1);
    assertTrue(Nd4j.getBackend().buildInfo().contains(threads + 1 + " threads"));
    environment.setMaxThreads(threads);

    environment.setDeviceLimit(0, environment.getDeviceCouner(0) + (30 << 20));
    try {
      // Garbage does not count against the limit for long.
      for (int i = 0; i < 5; i++) Nd4j.create(DataType.INT8, 10 << 20);
      assertFails("limit", () -> Nd4j.create(DataType.INT8, environment.getDeviceLimit(0) + 1));
    } finally {
      environment.setDeviceLimit(0, 0);
    }
  }

  /** The expected values come from the generator's definition, and are what stock gives. */
  @Test
  void seedsGiveStocksStreams() {
    Nd4j.getRandom().setSeed(12345);
    assertValues(Nd4j.rand(DataType.FLOAT, 4), 0.67935026, 0.35508692, 0.84278929, 0.20031321);
    assertEquals(0x4E25242A00672BF9L, Nd4j.getRandom().nodeState());
    Random own = Nd4j.getRandomFactory().getNewRandomInstance(12345);
    long before = own.nodeState();
    assertEquals(0.35508692, own.nextDouble(), 1e-7);
    assertNotEquals(before, own.nodeState());
  }

  @Test
  void stringOutputsGrow() {
    DynamicCustomOp join =
        new DynamicCustomOp("concat", new INDArray[] {Nd4j.create("alpha", ""), Nd4j.create("gamma")}, null);
    join.addIArgument(0);
    INDArray copy = Nd4j.exec(new DynamicCustomOp("identity", Nd4j.exec(join), null))[0];
    assertEquals(List.of("alpha", "", "gamma"), List.of(copy.getString(0), copy.getString(1), copy.getString(2)));
  }

  @Test
  void opsTakeManyInputsAndRunInPlace() {
    INDArray[] inputs = Collections.nCopies(500, vector(1, 2)).toArray(new INDArray[0]);
    assertEquals(500, Nd4j.exec(new DynamicCustomOp("identity_n", inputs, null)).length);
    INDArray x = vector(-1, 2);
    Nd4j.exec(DynamicCustomOp.builder("cube").addInputs(x).callInplace(true).build());
    assertValues(x, -1, 8);
  }

  @Test
  void sameDiffRunsThroughContexts() {
    SameDiff graph = SameDiff.create();
    SDVariable x = graph.placeHolder("x", DataType.DOUBLE, -1, 2);
    graph.nn.relu(x.mmul(graph.var("w", matrix(2, 1, -1, 2, -3))).add(1), 0).sum("y", 1);
    for (int pass = 0; pass < 2; pass++)
      assertValues(graph.output(Map.of("x", matrix(2, 1, 1, -1, 0)), "y").get("y"), 4, 2);
  }

  @Test
  void threadsAllocateAndComputeAtOnce() throws Exception {
    List<Callable<INDArray>> jobs = new ArrayList<>();
    for (int job = 0; job < 8; job++) {
      int size = 4 + 40 * job;
      jobs.add(() -> {
        INDArray total = Nd4j.zeros(size, size);
        for (int i = 0; i < 300; i++) total = total.add(Nd4j.ones(size, 1).mmul(Nd4j.ones(1, size)));
        return total;
      });
    }
    ExecutorService pool = Executors.newFixedThreadPool(jobs.size());
    for (Future<INDArray> total : pool.invokeAll(jobs)) {
      assertValues(vector(total.get().minNumber().doubleValue(), total.get().maxNumber().doubleValue()), 300, 300);
    }
    pool.shutdown();
  }
}
