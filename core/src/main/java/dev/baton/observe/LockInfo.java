package dev.baton.observe;

import java.time.Duration;
import java.util.List;

/**
 * A lock in use. Redis says which processes hold and await it. What goes on among the threads of
 * one process is as that process last reported it, which it does within 0.3 s of a change.
 *
 * @param waiting how many callers wait, in all processes
 * @param queue whose they are, by each process's first place; of a very long queue, only the front
 */
public record LockInfo(
    LockKind kind, String name, List<Holder> holders, int waiting, List<Waiters> queue) {
  /** One hold. It is {@code shared} if it leaves room for others, as a reader or a permit does. */
  public record Holder(ClientInfo client, Duration age, long token, boolean shared) {
    public String label() {
      return client.label();
    }
  }

  /** The callers of one process that wait. */
  public record Waiters(ClientInfo client, int count) {}
}
