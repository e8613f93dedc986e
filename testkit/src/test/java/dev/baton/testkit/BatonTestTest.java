package dev.baton.testkit;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LeaseLostException;
import dev.baton.RedisUnavailableException;
import dev.baton.lock.Lease;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

@BatonTest
class BatonTestTest {
  @Test
  void aLostLeaseSaysSo(Baton baton, TestRedis redis) throws Exception {
    Lease lease = baton.lock("sku:42").acquire(ofSeconds(2));
    redis.loseLeases();
    assertThatThrownBy(lease::close).isInstanceOf(LeaseLostException.class);
    assertThat(baton.lock("sku:42").tryAcquire(ofSeconds(2))).isPresent();
  }

  @Test
  void redisGoesAwayAndComesBack(Baton baton, TestRedis redis) {
    redis.takeAway();
    assertThatThrownBy(baton.lock("a")::tryAcquire).isInstanceOf(RedisUnavailableException.class);
    redis.bringBack();
    assertThat(baton.lock("b").tryAcquire()).isPresent();
  }

  @Nested
  class EachTest {
    private final Baton fromConstructor;

    EachTest(Baton baton) {
      fromConstructor = baton;
    }

    @RepeatedTest(2)
    void hasOneBatonOnARedisOfItsOwn(Baton baton) {
      assertThat(baton).isSameAs(fromConstructor);
      assertThat(baton.counter("tickets", () -> 0).nextId()).isEqualTo(1);
    }
  }
}
