package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.RedisUnavailableException;
import dev.baton.conformance.CapturedLog;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.redis.Connector;
import dev.baton.testkit.FaultProxy;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each change of state is logged once, with its cause and how long it lasted. */
class LoggingTest extends SingleServerScenario {
  private static final String TIME = "[\\d.]+ m?s";

  @Test
  void anOutageIsOneLineAndItsEndAnother() throws Exception {
    CapturedLog log = closeLater(new CapturedLog());
    FaultProxy network = newNetwork();
    Baton baton = connect(network);

    network.refuse();
    eventually().until(() -> !log.lines().isEmpty());
    assertThatThrownBy(baton.lock(NAME)::tryAcquire).isInstanceOf(RedisUnavailableException.class);
    network.heal();

    eventually().until(() -> log.lines().size() >= 2);
    assertThat(log.lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("WARNING Baton cannot use Redis: Redis at"),
            line -> assertThat(line).matches("INFO .* again after an outage of " + TIME));
  }

  @Test
  void aWrongPasswordIsNewsEvenDuringAnOutage() {
    CapturedLog log = closeLater(new CapturedLog());
    redis().command("ACL", "SETUSER", "shop", "on", ">old", "~*", "&*", "+@all");
    FaultProxy network = newNetwork();
    open(builder(signedIn(network.uri(), "shop:old")));
    network.refuse();
    awaitLine(log, "WARNING Baton cannot use Redis.*");

    redis().command("ACL", "SETUSER", "shop", "resetpass", ">new");
    network.heal();

    awaitLine(log, "WARNING Baton cannot use Redis.*password.*");
  }

  @Test
  void aRecoveryIsLoggedWithItsCause() {
    foundNamespace();
    connectWithRecovery(LEASE);
    addAbsentClient(LEASE);
    CapturedLog log = closeLater(new CapturedLog());

    redis().command("FLUSHALL");
    awaitLine(log, "INFO .* again after a recovery of " + TIME);
    assertThat(log.lines())
        .filteredOn(line -> line.contains("grants nothing"))
        .anySatisfy(
            line -> assertThat(line).contains("WARNING", NAMESPACE, "flush", "return: absent"));

    redis().command("SAVE");
    redis().restart();
    awaitLine(log, "WARNING .*(recovered at once|grants nothing).*restarted or failed over.*");
  }

  @Test
  void tenThousandLostLeasesAreOneLine() throws Exception {
    CapturedLog log = closeLater(new CapturedLog());
    FaultProxy network = newNetwork();
    List<String> names = IntStream.range(0, 10_000).mapToObj(i -> "sku:" + i).toList();
    connect(network, ROOMY_LEASE).lockAll(names).acquire(LONG);

    network.refuse();

    Pattern lost = Pattern.compile("WARNING Baton has lost (a|\\d+) lease.*after .*no heartbeat.*");
    Supplier<IntStream> counts =
        () ->
            log.lines().stream()
                .map(lost::matcher)
                .filter(Matcher::matches)
                .mapToInt(line -> Integer.parseInt(line.group(1).replace("a", "1")));
    eventually().until(() -> counts.get().sum() == names.size());
    assertThat(counts.get().count()).as("lines, one a second at most").isLessThan(4);
    redis().command("FLUSHALL");
  }

  @Test
  void aBugIsNotBlamedOnRedisAndDoesNotEndReconnecting() throws Exception {
    Connector real = adapter().connector(redis().uri());
    AtomicBoolean broken = new AtomicBoolean();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (broken.get() && method.getName().equals("connect")) {
            throw new NullPointerException("a bug");
          }
          try {
            return method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Class<?>[] types = {Connector.class};
    Baton baton =
        open(
            builder(
                (Connector) Proxy.newProxyInstance(getClass().getClassLoader(), types, handler)));

    broken.set(true);
    redis().command("CLIENT", "KILL", "TYPE", "normal");

    assertThatThrownBy(baton.lock(NAME)::tryAcquire)
        .hasMessageContainingAll("Baton failed", "a bug")
        .hasMessageNotContaining("did not answer");
    broken.set(false);
    baton.lock(NAME).acquire(LONG).close();
  }

  private static void awaitLine(CapturedLog log, String pattern) {
    eventually()
        .untilAsserted(() -> assertThat(log.lines()).anyMatch(line -> line.matches(pattern)));
  }
}
