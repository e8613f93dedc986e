package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.Candidate;
import dev.baton.lock.Election;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ElectionTest extends Contract {
  private final List<String> log = new CopyOnWriteArrayList<>();

  @Test
  void leadersTakeTurnsWithRisingTerms() {
    Election ann = open(builder().label("ann")).election(NAME, new Candidate("ann", log));
    awaitLog("ann starts");
    Baton second = open(builder().label("bob"));
    Election bob = second.election(NAME, new Candidate("bob", log));
    awaitWaiters(1);
    Election.Leader first = bob.leader().orElseThrow();
    assertThat(first.label()).startsWith("ann");
    assertThat(List.of(ann.isLeader(), bob.isLeader())).containsExactly(true, false);

    ann.stepDown();
    awaitLog("ann starts", "ann stops", "bob starts");
    assertThat(ann.leader().orElseThrow().term()).isGreaterThan(first.term());
    second.close();
    awaitLog("ann starts", "ann stops", "bob starts", "bob stops", "ann starts");
    ann.close();
    assertThat(ann.leader()).isEmpty();
    assertThat(log).last().isEqualTo("ann stops");
  }

  @Test
  void aLeaderThatWorksInsideElectedIsInterrupted() throws Exception {
    CompletableFuture<Long> started = new CompletableFuture<>();
    Election election =
        connect()
            .election(
                NAME,
                new Election.Listener() {
                  @Override
                  public void elected(long term) {
                    started.complete(term);
                    while (!Thread.currentThread().isInterrupted()) {
                      LockSupport.park();
                    }
                  }

                  @Override
                  public void deposed() {
                    log.add("interrupted: " + Thread.currentThread().isInterrupted());
                  }
                });
    assertThat(resultOf(started)).isEqualTo(election.leader().orElseThrow().term());
    election.close();
    assertThat(log).containsExactly("interrupted: false");
  }

  private void awaitLog(String... lines) {
    eventually().untilAsserted(() -> assertThat(log).containsExactly(lines));
  }
}
