package dev.baton.spring.boot;

import dev.baton.Baton;
import dev.baton.observe.LockInfo;
import dev.baton.observe.LockKind;
import dev.baton.observe.Status;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** The actuator's read-only view of holders and waiters. */
@Endpoint(id = "baton")
public final class BatonEndpoint {
  private static final int MOST_LOCKS = 1000;

  public record Report(Status.State state, List<Lock> locks, boolean truncated) {}

  public record Lock(LockKind kind, String name, List<Holder> holders, int waiting) {}

  /** The token is text, since JavaScript would round it. */
  public record Holder(String label, long ageMillis, String token) {}

  private final Baton baton;

  BatonEndpoint(Baton baton) {
    this.baton = baton;
  }

  @ReadOperation
  public Report report() {
    Status.State state = baton.status().state();
    List<LockInfo> locks =
        state == Status.State.UNAVAILABLE ? List.of() : baton.locks(MOST_LOCKS + 1);
    return new Report(
        state,
        locks.stream().limit(MOST_LOCKS).map(BatonEndpoint::show).toList(),
        locks.size() > MOST_LOCKS);
  }

  private static Lock show(LockInfo lock) {
    List<Holder> holders =
        lock.holders().stream()
            .map(
                each ->
                    new Holder(each.label(), each.age().toMillis(), Long.toString(each.token())))
            .toList();
    return new Lock(lock.kind(), lock.name(), holders, lock.waiting());
  }
}
