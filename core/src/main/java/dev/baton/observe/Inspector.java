package dev.baton.observe;

import java.time.Duration;
import java.util.List;

/**
 * An operator's view of a namespace, from {@link dev.baton.Baton.Builder#inspect}. It is not a
 * client of the namespace: it creates nothing in Redis and waits for no recovery. It is
 * thread-safe. A call throws {@link dev.baton.RedisUnavailableException} after 2 s without an
 * answer, unless it says otherwise.
 */
public interface Inspector extends AutoCloseable {
  /**
   * How long at most until every shard grants locks again: zero unless a recovery is due or under
   * way.
   */
  Duration recoveryLeft();

  /** The labels of the clients that a recovery is waiting for. It ends early if they all return. */
  List<String> recoveryWaitsFor();

  /** The clients whose lease has not run out. */
  List<ClientInfo> clients();

  /**
   * Up to {@code limit} locks in use, in no order. They are read in pages of about a millisecond of
   * Redis's time, so this is not a snapshot.
   *
   * @param pattern for the whole name: {@code *} is any text, and {@code ?} any one character
   */
  List<LockInfo> locks(String pattern, int limit);

  /** The locks in use with exactly this name, one of each kind at most. It scans nothing. */
  List<LockInfo> locksNamed(String name);

  /**
   * Ends the hold with this token, and returns once it is over. Its holder loses the lease as
   * {@link dev.baton.lock.LossReason#REVOKED}. The lock passes on when the holder's {@code onLost}
   * listeners have returned, or after one lease if they or their process are stuck.
   *
   * @return false if no hold of this name has that token; then nothing has changed
   */
  boolean revoke(String name, long token) throws InterruptedException;

  /** Checks the servers for what Baton needs with this lease. A failed check is a finding. */
  List<Finding> diagnose(Duration lease);

  @Override
  void close();
}
