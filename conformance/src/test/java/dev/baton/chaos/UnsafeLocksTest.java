package dev.baton.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.FaultProxy;
import dev.baton.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A check that cannot fail proves nothing, so the run has to catch locks known to be unsafe. */
class UnsafeLocksTest {
  /** One or two rounds are usual. The rest make it as good as certain that a fault meets a hold. */
  private static final int ROUNDS = 30;

  @Test
  void batonWithoutRecoveryIsCaughtWithTwoHolders() throws Exception {
    assertCaught(
        new Plan(1, List.of(new LockWorkload()), true, false, false, ""),
        "two holders",
        FaultProxy::silence);
  }

  @Test
  void redissonIsCaughtWithATokenThatFalls() throws Exception {
    assertCaught(
        new Plan(1, List.of(new RedissonWorkload()), false, false, false, ""),
        "token did not rise",
        link -> {});
  }

  private static void assertCaught(Plan plan, String violation, Consumer<FaultProxy> duringFlush)
      throws Exception {
    try (Deployment deployment = new Forgetful(duringFlush);
        Trial trial = new Trial(plan, deployment)) {
      trial.start();
      assertThat(trial.verdict().violations()).as("before any fault").isEmpty();

      Predicate<String> sought = found -> found.startsWith(violation);
      while (trial.faults() < ROUNDS && trial.verdict().violations().stream().noneMatch(sought)) {
        assertThat(trial.round()).as("the workers carry on").isTrue();
      }

      assertThat(trial.verdict().violations()).anyMatch(sought);
    }
  }

  /** One server, whose only fault is a flush while something happens to one worker's link. */
  private static final class Forgetful implements Deployment {
    private final RedisServer redis = RedisServer.start();
    private final List<FaultProxy> links =
        Stream.generate(() -> FaultProxy.to(redis.port())).limit(Plan.WORKERS).toList();
    private final Consumer<FaultProxy> duringFlush;

    Forgetful(Consumer<FaultProxy> duringFlush) {
      this.duringFlush = duringFlush;
    }

    @Override
    public List<RedisServer> primaries() {
      return List.of(redis);
    }

    @Override
    public String uri(int seat) {
      return links.get(seat).uri();
    }

    @Override
    public Map<Integer, FaultProxy> proxies(int seat) {
      return Map.of(links.get(seat).port(), links.get(seat));
    }

    @Override
    public List<Fault> faults() {
      return List.of(
          new Fault(
              "flush",
              random -> {
                FaultProxy link = Fault.pick(links, random);
                duringFlush.accept(link);
                redis.command("FLUSHALL");
                return link::heal;
              }));
    }

    @Override
    public void close() {
      links.forEach(FaultProxy::close);
      redis.close();
    }
  }
}
