package dev.baton.engine.inspect;

import static dev.baton.engine.inspect.Questions.piece;

import dev.baton.engine.table.Crowd;
import dev.baton.engine.table.Demand;
import dev.baton.engine.table.Hold;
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

/** One lock as Redis has it: places, before their members say who stands behind them. */
record Entry(LockKind kind, String name, List<Grant> grants, int places, List<Long> queue) {
  record Grant(long member, long request, long token, Duration age, boolean shared) {}

  /**
   * Reads what follows {@code field} in an answer.
   *
   * @param holdersFrom asks for a member's holders, from the one with this ticket on
   */
  static Entry read(ByteBuffer field, ByteBuffer answer, Function<byte[], ByteBuffer> holdersFrom) {
    LockKind kind = Demand.Kind.withLetter(field.get()).shown;
    if (kind == LockKind.SNOWFLAKE) {
      field.limit(field.limit() - Integer.BYTES); // The worker number.
    }
    int places = answer.getInt();
    int capacity = answer.getInt();
    List<Grant> grants = new ArrayList<>(1);
    Queue<ByteBuffer> pages = new ArrayDeque<>(List.of(piece(answer)));
    for (ByteBuffer held; (held = pages.poll()) != null; ) {
      while (held.hasRemaining()) {
        long member = held.getLong();
        long request = held.getLong();
        boolean shared = held.getInt() < capacity;
        long token = Hold.firstToken((long) held.getDouble());
        grants.add(new Grant(member, request, token, Questions.duration(held), shared));
        long leftOut = held.getLong();
        if (leftOut != 0) {
          pages.add(holdersFrom.apply(ticket(member, leftOut)));
        }
      }
    }
    grants.sort(Comparator.comparingLong(Grant::token));
    return new Entry(
        kind, Questions.text(field), grants, places, Questions.identities(piece(answer)));
  }

  static byte[] ticket(long member, long request) {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(member).putLong(request).array();
  }

  void addMembersTo(Set<Long> members) {
    grants.forEach(grant -> members.add(grant.member));
    members.addAll(queue);
  }

  LockInfo complete(Roster roster) {
    Map<Long, Integer> placesByMember = new LinkedHashMap<>();
    queue.forEach(member -> placesByMember.merge(member, 1, Integer::sum));
    List<LockInfo.Holder> holders = new ArrayList<>(grants.size());
    for (Grant grant : grants) {
      Roster.Member member = roster.find(grant.member);
      if (member != null) {
        holders.add(holder(grant, member));
        // When its turn ends, the holder's own process goes to the back.
        placesByMember.putIfAbsent(grant.member, 0);
      }
    }
    int waiting = places - queue.size();
    List<LockInfo.Waiters> waiters = new ArrayList<>();
    for (Map.Entry<Long, Integer> each : placesByMember.entrySet()) {
      Roster.Member member = roster.find(each.getKey());
      int count = member == null ? 0 : each.getValue() + crowd(member).hidden();
      if (member != null && count > 0) {
        waiters.add(new LockInfo.Waiters(member.client(), count));
        waiting += count;
      }
    }
    return new LockInfo(kind, name, List.copyOf(holders), waiting, List.copyOf(waiters));
  }

  private LockInfo.Holder holder(Grant grant, Roster.Member member) {
    Crowd crowd = crowd(member);
    boolean handedOn =
        crowd.token() > grant.token && Hold.stampOf(crowd.token()) == Hold.stampOf(grant.token);
    Duration age =
        handedOn ? member.reportAge().plus(crowd.ageMicros(), ChronoUnit.MICROS) : grant.age;
    return new LockInfo.Holder(
        member.client(), age, handedOn ? crowd.token() : grant.token, grant.shared);
  }

  private Crowd crowd(Roster.Member member) {
    Crowd reported = kind == LockKind.LOCK ? member.crowds().get(name) : null;
    return reported == null ? new Crowd(0, 0, 0) : reported;
  }
}
