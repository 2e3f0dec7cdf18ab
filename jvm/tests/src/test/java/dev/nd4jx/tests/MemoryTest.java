package dev.nd4jx.tests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class MemoryTest {
  private static void assertPeakBelow(int megabytes, String output) {
    Matcher peak = Pattern.compile("peak=(\\d+)").matcher(output);
    assertTrue(peak.find() && Integer.parseInt(peak.group(1)) < megabytes, output);
  }

  @Test
  void eightGigabytesOfTemporariesStayFlat() {
    assertPeakBelow(1200, Jvm.ours().options("-Xms256m", "-Xmx4g").run(Garbage.class, "temporaries", 8, 0));
  }

  private static void assertStaysWithinLimit(String option, Object... loop) {
    Jvm jvm = Jvm.ours().options(
        "-Xmx128m", "-Dorg.bytedeco.javacpp.maxPhysicalBytes=450m", "-XX:+DisableExplicitGC", option);
    assertPeakBelow(450, jvm.run(Garbage.class, loop));
  }

  @Test
  void staysWithinJavaCppsLimitWithNoExplicitCollections() {
    assertStaysWithinLimit("-XX:+UseParallelGC", "temporaries", 4, 0);
  }

  @Test
  void findsArraysThatDieOld() {
    assertStaysWithinLimit("-XX:MaxTenuringThreshold=0", "aged");
  }

  /** Interned, the TAD offsets alone would take 1.6 GB. */
  @Test
  void reclaimsShapesAndTadPacks() {
    assertStaysWithinLimit("-XX:+UseG1GC", "shapes");
  }
}
