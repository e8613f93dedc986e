package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.baton.Baton;
import dev.baton.conformance.Task;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.observe.ClientInfo;
import dev.baton.observe.Finding;
import dev.baton.observe.Inspector;
import dev.baton.observe.LockInfo;
import dev.baton.testkit.RedisServer;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InspectTest extends Contract {
  private Inspector inspect() {
    return closeLater(builder().inspect());
  }

  private void closeAll(Inspector inspector, Baton... batons) {
    inspector.close();
    Stream.of(batons).forEach(Baton::close);
  }

  @Test
  void showsTheHolderAndEveryWaitingThread() throws Exception {
    Baton till = open(builder().application("till"));
    Baton web = open(builder().application("web"));
    Inspector inspector = inspect();
    Lease held = till.lock(NAME).acquire(LONG);
    for (int i = 0; i < 7; i++) {
      var unused = (i < 4 ? web : till).lock(NAME).acquireAsync(LONG);
    }
    var unused = web.fairLock(NAME).acquireAsync(LONG);

    eventually().until(() -> inspector.locks("sku:*", 10).get(0).waiting() == 8);
    LockInfo lock = inspector.locksNamed(NAME).get(0);
    assertThat(lock.queue())
        .extracting(each -> each.client().application(), LockInfo.Waiters::count)
        .containsExactly(tuple("web", 5), tuple("till", 3));
    assertThat(lock.holders())
        .extracting(
            each -> each.client().application(),
            each -> each.client().pid(),
            LockInfo.Holder::token)
        .containsExactly(tuple("till", ProcessHandle.current().pid(), held.token()));
    assertThat(inspector.clients())
        .extracting(ClientInfo::application)
        .containsExactly("till", "web");

    closeAll(inspector, web, till);
    assertThat(deployment().fields())
        .containsOnly("format", "header", "clock", "clients", "members");
  }

  @Test
  void lookingCreatesNothing() throws Exception {
    try (Inspector inspector = builder().inspect()) {
      assertThat(inspector.locks("*", 10)).isEmpty();
      assertThat(inspector.clients()).isEmpty();
      assertThat(inspector.revoke(NAME, 1024)).isFalse();
      assertThat(inspector.diagnose(LEASE))
          .noneMatch(finding -> finding.level() == Finding.Level.UNSAFE)
          .extracting(Finding::topic)
          .contains(
              "version",
              "topology",
              "round trip",
              "eviction",
              "clocks",
              "failover",
              "permissions",
              "recovery");
    }
    for (RedisServer server : deployment().primaries()) {
      assertThat(server.list("KEYS", deployment().namespace() + ":*")).isEmpty();
    }
  }

  @Test
  void aRevokedHolderIsToldBeforeTheNextEnters() throws Exception {
    Lease held = connect().lock(NAME).acquire(LONG);
    var next = enqueue(connect().lock(NAME));
    CompletableFuture<Boolean> mayFinish = new CompletableFuture<>();
    held.onLost(reason -> mayFinish.join());
    try (Inspector inspector = inspect()) {
      Task<Boolean> revoked = Task.call(() -> inspector.revoke(NAME, held.token()));
      assertLost(held, LossReason.REVOKED);
      throughout(BRIEF, () -> assertThat(next).as("the next waiter").isNotDone());
      mayFinish.complete(true);
      assertThat(revoked.result()).isTrue();
      try (Lease successor = resultOf(next)) {
        assertThat(inspector.revoke(NAME, held.token())).isFalse();
        successor.ensureHeld();
      }
    }
  }
}
