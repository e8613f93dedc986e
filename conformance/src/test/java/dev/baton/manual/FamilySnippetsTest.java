package dev.baton.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.Baton;
import dev.baton.lock.DistributedReadWriteLock;
import dev.baton.lock.DistributedSemaphore;
import dev.baton.lock.Election;
import dev.baton.lock.Lease;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The code on the page about shared locks, leaders and jobs. */
class FamilySnippetsTest {
  @AutoClose private static final RedisServer server = RedisServer.start();
  @AutoClose private final Baton baton = Baton.builder().uri(server.uri()).skipRecovery().build();
  private final Duration wait = Duration.ofSeconds(2);
  private final List<String> done = new CopyOnWriteArrayList<>();

  @Test
  void locks() throws InterruptedException {
    DistributedReadWriteLock prices = baton.readWriteLock("prices");
    prices.read().run(wait, lease -> quote());
    prices.write().run(wait, lease -> reprice());

    DistributedSemaphore exports = baton.semaphore("exports", 8);
    exports.run(wait, lease -> export());
    exports.permits(3).run(wait, lease -> export());

    try (Lease lease = baton.lockAll(List.of("account:7", "account:3")).acquire(wait)) {
      transfer(lease.token("account:7"), lease.token("account:3"));
    }
    assertThat(done).containsExactly("quote", "reprice", "export", "export", "transfer");
  }

  @Test
  void election() {
    Election election =
        baton.election(
            "indexer",
            new Election.Listener() {
              @Override
              public void elected(long term) {
                startIndexing(term);
              }

              @Override
              public void deposed() {
                stopIndexing();
              }
            });
    await().until(() -> !done.isEmpty());
    election.close();
    assertThat(done).containsExactly("start", "stop");
  }

  @Test
  void job() throws InterruptedException {
    Instant thisHour = Instant.now().truncatedTo(ChronoUnit.HOURS);
    boolean ranHere = baton.runOnce("settle", thisHour, lease -> settle());
    assertThat(ranHere).isTrue();
    assertThat(done).containsExactly("settle");
  }

  private void quote() {
    done.add("quote");
  }

  private void reprice() {
    done.add("reprice");
  }

  private void export() {
    done.add("export");
  }

  private void transfer(long from, long to) {
    assertThat(from).isNotEqualTo(to);
    done.add("transfer");
  }

  private void startIndexing(long term) {
    done.add(term > 0 ? "start" : "no term");
  }

  private void stopIndexing() {
    done.add("stop");
  }

  private void settle() {
    done.add("settle");
  }
}
