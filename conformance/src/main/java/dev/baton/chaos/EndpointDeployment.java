package dev.baton.chaos;

import dev.baton.testkit.FaultProxy;
import dev.baton.testkit.MovingEndpoint;
import dev.baton.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** A primary and a replica behind an address that moves. Each worker has a link of its own. */
final class EndpointDeployment implements Deployment {
  private final MovingEndpoint redis;
  private final List<FaultProxy> links;
  private final ClockFaults clocks;

  EndpointDeployment(boolean ownClocks) {
    redis = ownClocks ? MovingEndpoint.startWithOwnClocks() : MovingEndpoint.start();
    links =
        Stream.generate(() -> FaultProxy.to(redis.primary().port())).limit(Plan.WORKERS).toList();
    clocks = new ClockFaults(redis, primary -> failOver());
  }

  @Override
  public List<RedisServer> primaries() {
    return redis.primaries();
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
    List<Fault> faults = new ArrayList<>(NetworkFaults.on(links));
    faults.addAll(new ServerFaults(redis).inPlace());
    faults.add(
        new Fault(
            "failover to a lagging replica",
            random -> {
              redis.isolate(redis.replica());
              return this::failOver;
            }));
    faults.add(
        new Fault(
            "failover, primary killed",
            random -> {
              redis.primary().kill();
              return this::failOver;
            }));
    faults.add(
        new Fault(
                "flush behind a partition",
                random -> {
                  FaultProxy link = Fault.pick(links, random);
                  link.silence();
                  redis.primary().command("FLUSHALL");
                  return link::heal;
                })
            .wiping());
    faults.add(new Fault("failover, old connections stay open", this::promoteBesideOldPrimary));
    faults.addAll(clocks.all());
    return faults;
  }

  /** The old primary serves on through the calm. Mostly, one worker happens to reconnect. */
  private Fault.Repair promoteBesideOldPrimary(Random random) {
    promote();
    if (random.nextInt(4) > 0) {
      Fault.pick(links, random).cut();
    }
    return () -> {};
  }

  private void failOver() {
    redis.primary().kill();
    promote();
  }

  private void promote() {
    int successor = redis.promote().port();
    links.forEach(link -> link.retarget(successor));
  }

  @Override
  public void restore() throws InterruptedException {
    clocks.restore();
    redis.heal();
    redis.awaitHealthy();
  }

  @Override
  public void close() {
    links.forEach(FaultProxy::close);
    redis.close();
  }
}
