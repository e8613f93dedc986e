package dev.baton.id;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class SnowflakeLayoutTest {
  private static final SnowflakeLayout STANDARD = SnowflakeLayout.standard();

  @Test
  void decodesEachPart() {
    assertThat(STANDARD.decode(1_000L << 22 | 3 << 17 | 9 << 12 | 77))
        .isEqualTo(new SnowflakeLayout.Parts(Instant.parse("2026-01-01T00:00:01Z"), 3, 9, 77));
  }

  @Test
  void thePresetForJavaScriptEndsAtTwoToThe53() {
    SnowflakeLayout layout = SnowflakeLayout.javaScriptSafe();
    assertThat(layout.decode((1L << 53) - 1).time()).isEqualTo(layout.end().minusMillis(1));
    assertRefused("id", () -> layout.decode(1L << 53));
  }

  @Test
  void twoGeneratorsForOneFixedWorkerAreOne() {
    assertThat(Snowflake.of(3, 9)).isSameAs(Snowflake.of(3, 9));
    SnowflakeLayout.Parts parts = STANDARD.decode(Snowflake.of(3, 9).nextId());
    assertThat(parts).extracting("datacenter", "worker").containsExactly(3, 9);
  }

  @Test
  void badInputIsNamed() {
    assertRefused("add up to 64", () -> new SnowflakeLayout(Instant.EPOCH, 42, 5, 5, 12));
    assertRefused("sequenceBits", () -> new SnowflakeLayout(Instant.EPOCH, 41, 5, 5, 0));
    assertRefused("worker must be from 0 to 31", () -> Snowflake.of(0, 32));
    assertRefused("datacenter", () -> Snowflake.of(-1, 0));
    assertRefused(
        "future", () -> Snowflake.of(STANDARD.withEpoch(Instant.now().plusSeconds(60)), 0, 0));
    assertRefused("count", () -> Snowflake.of(0, 0).nextIds(-1));
  }

  private static void assertRefused(String cause, ThrowingCallable call) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(cause);
  }
}
