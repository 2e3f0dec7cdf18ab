package dev.nd4jx.tests;

import static dev.nd4jx.tests.Checks.assertFails;
import static dev.nd4jx.tests.Checks.assertValues;
import static dev.nd4jx.tests.Checks.matrix;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.flatbuffers.FlatBufferBuilder;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Set;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.serde.binary.BinarySerde;

/** Round trips through ND4J's own formats. */
class SerializationTest {
  private static final Set<DataType> NUMBERS =
      EnumSet.complementOf(EnumSet.of(DataType.UTF8, DataType.COMPRESSED, DataType.UNKNOWN));
  /** ND4J's own classes garble or refuse these, also on stock. */
  private static final Set<DataType> LOST_BY_FLAT_ARRAYS =
      EnumSet.of(DataType.BFLOAT16, DataType.UINT16, DataType.UINT32, DataType.UINT64);

  private static INDArray sample(DataType dtype) {
    return matrix(2, 0, 1, 2, 3, 50, 100).castTo(dtype);
  }

  private static void assertSample(DataType dtype, INDArray actual) {
    assertEquals(dtype, actual.dataType());
    assertArrayEquals(new long[] {2, 3}, actual.shape());
    if (dtype == DataType.BOOL) {
      assertValues(actual, 0, 1, 1, 1, 1, 1);
    } else {
      assertValues(actual, 0, 1, 2, 3, 50, 100);
    }
  }

  private static INDArray throughFlatArray(INDArray array) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    builder.finish(array.toFlatArray(builder));
    return Nd4j.createFromFlatArray(FlatArray.getRootAsFlatArray(builder.dataBuffer()));
  }

  @Test
  void binarySerdeKeepsEveryDtype() {
    for (DataType dtype : NUMBERS) {
      assertSample(dtype, BinarySerde.toArray(BinarySerde.toByteBuffer(sample(dtype))));
      assertSample(dtype, BinarySerde.toArray(BinarySerde.toByteBuffer(sample(dtype).dup('f'))));
    }
  }

  @Test
  void flatArraysKeepTheirValues() {
    for (DataType dtype : NUMBERS) {
      if (!LOST_BY_FLAT_ARRAYS.contains(dtype)) assertSample(dtype, throughFlatArray(sample(dtype)));
    }
  }

  @Test
  void stringsFromFlatArraysCheckTheirIndex() {
    INDArray strings = throughFlatArray(Nd4j.create("a", "bc"));
    assertEquals("bc", strings.getString(1));
    assertFails("index -1", () -> strings.getString(-1));
  }

  @Test
  void stringsSerialiseAsStocksClass() {
    String stream =
        new String(SerializationUtils.serialize(Nd4j.create("a", "bc").data()), StandardCharsets.ISO_8859_1);
    assertTrue(stream.contains("org.nd4j.linalg.cpu.nativecpu.buffer.Utf8Buffer"));
    assertFalse(stream.contains("nd4jx"));
  }
}
