package dev.baton.chaos;

import java.util.List;
import org.redisson.Redisson;
import org.redisson.api.RFencedLock;
import org.redisson.config.Config;

/** Redisson's fenced lock with its defaults, trusted only while Redisson says that it is held. */
final class RedissonWorkload implements Workload {
  private static final String NAME = "stock";

  @Override
  public void start(Worker worker) {
    Config config = new Config();
    config.useSingleServer().setAddress(worker.uri());
    RFencedLock lock = Redisson.create(config).getFencedLock(NAME);
    Holder holder = new Holder(worker, NAME);
    worker.repeat(
        1,
        random -> {
          Long token = lock.tryLockAndGetToken();
          if (token != null) {
            holder.hold(token, lock::isHeldByCurrentThread, 20);
            release(lock);
          }
        });
  }

  private static void release(RFencedLock lock) {
    try {
      lock.unlock();
    } catch (IllegalMonitorStateException expected) {
      // Redis has forgotten the hold.
    }
  }

  @Override
  public String success() {
    return Holder.HOLDS;
  }

  @Override
  public List<String> subjects() {
    return List.of(NAME);
  }

  @Override
  public List<Invariant> invariants() {
    return List.of(LockInvariant.values());
  }
}
