package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Each gets an error that names the cause, and nothing is overwritten. */
class BadInputTest extends SingleServerScenario {
  @Test
  void badNamesAreRefused() {
    Baton baton = connect();
    for (Consumer<String> named : List.<Consumer<String>>of(baton::lock, baton::fairLock)) {
      assertThatNullPointerException()
          .isThrownBy(() -> named.accept(null))
          .withMessageContaining("name");
      assertRefused(() -> named.accept(""), "name", "empty");
      assertRefused(() -> named.accept("n".repeat(1025)), "name", "1024", "1025");
      assertRefused(() -> named.accept("锁".repeat(342)), "name", "1024", "1026");
      assertRefused(() -> named.accept("half \ud83d"), "name", "surrogate");
    }
  }

  @Test
  void badWaitsAreRefused() {
    DistributedLock lock = connect().lock(NAME);
    Duration negative = Duration.ofMillis(-1);
    assertRefused(() -> lock.acquire(negative), "wait", "negative");
    assertRefused(() -> lock.tryAcquire(negative), "wait", "negative");
    assertRefused(() -> lock.acquireAsync(negative).cancel(false), "wait", "negative");
    assertRefused(() -> lock.call(negative, Lease::token), "wait", "negative");
    assertRefused(() -> lock.run(LONG, outer -> lock.call(negative, Lease::token)), "wait");
    assertRefused(() -> LockOptions.defaults().maxHold(Duration.ZERO), "maxHold");
  }

  @Test
  void nullsAreRefusedByName() throws Exception {
    Baton baton = connect();
    DistributedLock lock = baton.lock(NAME);
    assertNullRefused(() -> baton.lock(NAME, null), "options");
    assertNullRefused(() -> lock.acquire(null), "wait");
    assertNullRefused(() -> lock.call(LONG, null), "body");
    assertNullRefused(() -> lock.run(LONG, null), "body");
    assertNullRefused(() -> adapter().connector(null), "uri");
    assertNullRefused(() -> Baton.builder().namespace(null), "namespace");
    assertNullRefused(() -> Baton.builder().lease(null), "lease");
    lock.run(LONG, lease -> assertNullRefused(() -> lease.onLost(null), "listener"));
  }

  @Test
  void badSettingsAreRefused() {
    assertRefused(() -> Baton.builder().lease(Duration.ofMillis(20)), "lease", "500 ms", "20 ms");
    assertRefused(() -> Baton.builder().namespace(""), "namespace");
    assertRefused(() -> Baton.builder().namespace("a{b}"), "namespace");
  }

  @Test
  void badUrisAreRefusedWithoutShowingThePassword() {
    String good = uriWith("app:hunter2");
    Map.of(
            good.replace("redis://", "http://"),
            "scheme",
            good + "x",
            "port",
            good + "/first",
            "database",
            good + "?colour=red",
            "option",
            good.replace("hunter2", "hunter2%zz"),
            "%")
        .forEach(
            (uri, cause) ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> open(builder(uri)))
                    .withMessageContaining(cause)
                    .satisfies(BadInputTest::assertHidesPassword));
  }

  @Test
  void wrongOrMissingPasswordIsNamedButNotShown() {
    redis().command("CONFIG", "SET", "requirepass", "secret");
    for (String uri : List.of(uriWith(":hunter2"), uriWith("nobody:hunter2"), redis().uri())) {
      assertFails(() -> open(builder(uri)), "password")
          .satisfies(BadInputTest::assertHidesPassword);
    }
  }

  @Test
  void passwordThatChangesLaterIsNamedUntilItIsMended() throws Exception {
    redis().command("ACL", "SETUSER", "app", "on", ">hunter2", "~*", "allchannels", "+@all");
    DistributedLock lock = open(builder(uriWith("app:hunter2"))).lock(NAME);
    redis().command("ACL", "SETUSER", "app", "resetpass", ">other");
    redis().command("CLIENT", "KILL", "USER", "app");
    assertFails(() -> lock.acquire(LONG), "password").satisfies(BadInputTest::assertHidesPassword);
    redis().command("ACL", "SETUSER", "app", ">hunter2");
    eventually().ignoreException(BatonException.class).untilAsserted(() -> assertFree(lock));
  }

  @Test
  void databaseThatDoesNotExistIsNamed() {
    assertFails(() -> open(builder(redis().uri() + "/99")), "DB index");
  }

  @Test
  void keyOfAnotherTypeIsNamedAndLeftAlone() {
    redis().command("SET", TABLE, "precious");
    assertFails(this::connect, TABLE, "string");
    assertThat(redis().command("GET", TABLE)).isEqualTo("precious");
    redis().command("DEL", TABLE);
  }

  @Test
  void keyOfAnotherTypeThatAppearsLaterIsNamedAndLeftAlone() throws Exception {
    DistributedLock lock = connect().lock(NAME);
    redis().command("SET", TABLE, "precious");
    assertFails(() -> lock.acquire(LONG), TABLE, "string");
    assertThat(redis().command("GET", TABLE)).isEqualTo("precious");
    redis().command("DEL", TABLE);
    eventually().ignoreException(BatonException.class).untilAsserted(() -> assertFree(lock));
  }

  @Test
  void foreignHashIsNamedAndLeftAlone() {
    redis().command("HSET", TABLE, "colour", "red");
    assertFails(this::connect, TABLE);
    assertThat(redis().list("HGETALL", TABLE)).containsExactly("colour", "red");
  }

  @Test
  void unknownFormatIsNamedAndLeftAlone() {
    redis().command("HSET", TABLE, "format", "77");
    assertFails(this::connect, TABLE, "format", "77");
    assertThat(redis().list("HGETALL", TABLE)).containsExactly("format", "77");
  }

  private static void assertRefused(ThrowingCallable call, String... words) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(words);
  }

  private static void assertNullRefused(ThrowingCallable call, String argument) {
    assertThatNullPointerException().isThrownBy(call).withMessageStartingWith(argument);
  }

  private static AbstractThrowableAssert<?, ? extends Throwable> assertFails(
      ThrowingCallable call, String... words) {
    return assertThatThrownBy(call)
        .isExactlyInstanceOf(BatonException.class)
        .hasMessageContainingAll(words);
  }

  private static void assertHidesPassword(Throwable thrown) {
    for (Throwable each = thrown; each != null; each = each.getCause()) {
      assertThat(each.toString()).doesNotContain("hunter2");
    }
  }
}
