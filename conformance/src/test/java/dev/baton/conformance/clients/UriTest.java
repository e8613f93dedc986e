package dev.baton.conformance.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import org.junit.jupiter.api.Test;

class UriTest extends SingleServerScenario {
  @Test
  void hostAndPortAloneAreEnough() throws Exception {
    assertHandsOver(open(builder("127.0.0.1:" + redis().port())), connect());
  }

  @Test
  void passwordMayHoldAnyCharacter() throws Exception {
    redis().command("CONFIG", "SET", "requirepass", "p@ss/w:rd+% 密");
    String uri = uriWith(":p%40ss%2Fw%3Ard+%25%20%E5%AF%86");
    assertHandsOver(open(builder(uri)), open(builder(uri)));
    awaitSubscribers(2);
  }

  @Test
  void userAndDatabaseSurviveAReconnect() throws Exception {
    redis().command("ACL", "SETUSER", "app", "on", ">secret", "~*", "allchannels", "+@all");
    redis().command("ACL", "SETUSER", "default", "off");
    String uri = uriWith("app:secret") + "/3";
    Lease lease = open(builder(uri)).lock(NAME).acquire(LONG);
    DistributedLock rival = open(builder(uri)).lock(NAME);
    redis().command("CLIENT", "KILL", "USER", "app");
    assertBusy(rival);
    lease.close();
    assertFree(rival);
    assertThat(redis().command("INFO", "keyspace")).contains("db3:keys=1").doesNotContain("db0");
  }

  @Test
  void adaptersShareLocksWithEachOther() throws Exception {
    for (Adapter other : Adapter.values()) {
      assertHandsOver(connect(), open(builder(other.connector(redis().uri()))));
    }
  }

  @Test
  void closingLeavesNoConnection() {
    Baton baton = connect();
    awaitSubscribers(1);
    baton.close();
    eventually()
        .untilAsserted(
            () -> assertThat(statistic("connected_clients")).as("the one that asks").isOne());
  }

  @Test
  void uriAloneFindsAnAdapterAndTheDefaultNamespace() {
    assertFree(open(Baton.builder().uri(redis().uri()).skipRecovery()).lock(NAME));
    assertThat(redis().list("KEYS", "*")).containsExactly("baton:{0}:locks");
    try (Baton baton = Baton.connect(redis().uri())) {
      assertFree(baton.lock(NAME));
    }
  }
}
