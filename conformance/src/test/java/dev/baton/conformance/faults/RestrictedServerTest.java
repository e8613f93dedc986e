package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.lock.Lease;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that do less than a plain Redis: hosted, locked down or full. */
class RestrictedServerTest extends SingleServerScenario {
  @Test
  void locksWorkAfterScriptFlush() throws Exception {
    Baton baton = connect();
    Baton rival = connect();
    Lease lease = baton.lock(NAME).acquire(LONG);
    redis().command("SCRIPT", "FLUSH");
    assertBusy(rival.lock(NAME));
    redis().command("SCRIPT", "FLUSH");
    lease.close();
    assertFree(rival.lock(NAME));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-wait", "-config", "-client", "-@pubsub", "resetchannels", "-@dangerous +info"})
  void locksWorkWithoutTheseRights(String rules) throws Exception {
    String uri = uriOfUserWith(rules);
    assertHandsOver(open(builder(uri)), open(builder(uri)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"eval", "info"})
  void commandThatBatonNeedsIsNamedWhenDenied(String command) {
    assertThatThrownBy(() -> open(builder(uriOfUserWith("-" + command))))
        .isExactlyInstanceOf(BatonException.class)
        .hasMessageContainingAll("permission", command);
  }

  @Test
  void heartbeatsAndReleasesGetThroughAFullRedis() throws Exception {
    Lease lease = connect(LEASE).lock(NAME).acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(connect(LEASE).lock(NAME));
    redis().command("CONFIG", "SET", "maxmemory", "1");
    assertThatThrownBy(() -> redis().command("SET", "key", "value")).hasMessageContaining("OOM");
    throughout(LEASE.plus(BRIEF), lease::ensureHeld);
    lease.close();
    resultOf(waiter).close();
  }

  private String uriOfUserWith(String rules) {
    String user = "ACL SETUSER app on >secret ~" + NAMESPACE + ":* allchannels +@all " + rules;
    redis().command(user.split(" "));
    return uriWith("app:secret");
  }
}
