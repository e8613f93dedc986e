package dev.baton.engine.inspect;

import static dev.baton.engine.connection.PlainCommands.sized;

import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.WaiterReport;
import dev.baton.engine.table.Tokens;
import dev.baton.observe.LockInfo;
import dev.baton.observe.LockKind;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;

/** One lock as Redis has it: entries, before their sessions say who stands behind them. */
record StoredLock(LockKind kind, String name, List<Grant> grants, int entries, List<Long> queue) {
  record Grant(long session, long request, long token, Duration age, boolean shared) {}

  /**
   * Reads what follows {@code field} in an answer.
   *
   * @param holdersFrom asks for a session's holders, from the one with this ticket on
   */
  static StoredLock read(
      ByteBuffer field, ByteBuffer answer, Function<byte[], ByteBuffer> holdersFrom) {
    LockKind kind = LockSpec.Kind.withLetter(field.get()).shown;
    if (kind == LockKind.SNOWFLAKE) {
      field.limit(field.limit() - Integer.BYTES); // The worker number.
    }
    int entries = answer.getInt();
    int capacity = answer.getInt();
    List<Grant> grants = new ArrayList<>(1);
    Queue<ByteBuffer> pages = new ArrayDeque<>(List.of(sized(answer)));
    for (ByteBuffer held; (held = pages.poll()) != null; ) {
      while (held.hasRemaining()) {
        long session = held.getLong();
        long request = held.getLong();
        boolean shared = held.getInt() < capacity;
        long token = Tokens.firstOf((long) held.getDouble());
        grants.add(new Grant(session, request, token, InspectScript.duration(held), shared));
        long leftOut = held.getLong();
        if (leftOut != 0) {
          pages.add(holdersFrom.apply(ticket(session, leftOut)));
        }
      }
    }
    grants.sort(Comparator.comparingLong(Grant::token));
    return new StoredLock(
        kind, InspectScript.text(field), grants, entries, InspectScript.ids(sized(answer)));
  }

  static byte[] ticket(long session, long request) {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(session).putLong(request).array();
  }

  void addSessionsTo(Set<Long> sessionIds) {
    grants.forEach(grant -> sessionIds.add(grant.session));
    sessionIds.addAll(queue);
  }

  LockInfo complete(SessionListing sessions) {
    Map<Long, Integer> entriesBySession = new LinkedHashMap<>();
    queue.forEach(session -> entriesBySession.merge(session, 1, Integer::sum));
    List<LockInfo.Holder> holders = new ArrayList<>(grants.size());
    for (Grant grant : grants) {
      SessionListing.ListedSession session = sessions.find(grant.session);
      if (session != null) {
        holders.add(holder(grant, session));
        // When its turn ends, the holder's own process goes to the back.
        entriesBySession.putIfAbsent(grant.session, 0);
      }
    }
    int waiting = entries - queue.size();
    List<LockInfo.Waiters> waiters = new ArrayList<>();
    for (Map.Entry<Long, Integer> each : entriesBySession.entrySet()) {
      SessionListing.ListedSession session = sessions.find(each.getKey());
      int count = session == null ? 0 : each.getValue() + report(session).hidden();
      if (session != null && count > 0) {
        waiters.add(new LockInfo.Waiters(session.client(), count));
        waiting += count;
      }
    }
    return new LockInfo(kind, name, List.copyOf(holders), waiting, List.copyOf(waiters));
  }

  private LockInfo.Holder holder(Grant grant, SessionListing.ListedSession session) {
    WaiterReport report = report(session);
    boolean handedOn =
        report.token() > grant.token
            && Tokens.stampOf(report.token()) == Tokens.stampOf(grant.token);
    Duration age =
        handedOn ? session.reportAge().plus(report.ageMicros(), ChronoUnit.MICROS) : grant.age;
    return new LockInfo.Holder(
        session.client(), age, handedOn ? report.token() : grant.token, grant.shared);
  }

  private WaiterReport report(SessionListing.ListedSession session) {
    WaiterReport reported = kind == LockKind.LOCK ? session.reports().get(name) : null;
    return reported == null ? new WaiterReport(name, 0, 0, 0) : reported;
  }
}
