package dev.baton.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.lock.Lease;
import dev.baton.observe.Inspector;
import dev.baton.observe.LockInfo;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class InspectorSnippetsTest {
  @Test
  void revokesHoldsThatAreTooLong() throws InterruptedException {
    try (RedisServer redis = RedisServer.start();
        Baton baton = Baton.builder().uri(redis.uri()).namespace("shop").skipRecovery().build()) {
      String uri = redis.uri();
      Duration tooLong = Duration.ZERO;
      Lease stuck = baton.lock("sku:42").acquire(Duration.ZERO);
      Lease other = baton.lock("report").acquire(Duration.ZERO);
      try (Inspector inspector = Baton.builder().uri(uri).namespace("shop").inspect()) {
        for (LockInfo lock : inspector.locks("sku:*", 1000)) {
          for (LockInfo.Holder holder : lock.holders()) {
            if (holder.age().compareTo(tooLong) > 0) {
              inspector.revoke(lock.name(), holder.token());
            }
          }
        }
      }
      assertThat(stuck.isHeld()).isFalse();
      assertThat(other.isHeld()).isTrue();
    }
  }
}
