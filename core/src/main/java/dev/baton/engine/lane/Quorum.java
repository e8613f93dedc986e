package dev.baton.engine.lane;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.ObjIntConsumer;

/*
 * Asks the Sentinels, or the primaries of a Cluster, who serves each shard, and believes a majority.
 * Two majorities of the same voters share one. So once some client has heard a majority name the
 * successor, no question asked later confirms the old primary in its old reign.
 *
 * I1. Only answers to this round's question count, and each voter's once.
 * I2. A majority is of all who have a vote, not of those who answer.
 * I3. The count of Sentinels falls only if a majority of the old count says so: one that has lost
 *     its state believes itself alone.
 */
final class Quorum implements Witness {
  private final Connector connector;
  private final Timing timing;
  private final Threads threads;
  private final Map<Address, Voter> contacts = new ConcurrentHashMap<>();
  private final SolePrimary solePrimary = new SolePrimary();
  private int sentinels;
  private long reign = Beat.NO_REIGN;
  private Duration dialTimeout = Router.FIRST_DIAL_TIMEOUT;
  private boolean undecided;
  private volatile boolean closed;

  Quorum(Connector connector, Timing timing, Threads threads) {
    this.connector = connector;
    this.timing = timing;
    this.threads = threads;
  }

  @Override
  public void examine(List<Beat> beats, ObjIntConsumer<Address> primaries) {
    Map<Integer, Address> elected = vote();
    elected.forEach((shard, node) -> primaries.accept(node, shard));
    for (Beat beat : beats) {
      if (beat.node().equals(elected.get(beat.shard()))) {
        beat.confirm(reign);
      }
    }
    undecided = elected.size() < Slots.SHARDS;
    if (undecided) {
      throw noMajority();
    }
    dialTimeout = Router.DIAL_TIMEOUT;
  }

  private Map<Integer, Address> vote() {
    updateContacts();
    BlockingQueue<Optional<Ballot>> box = new LinkedBlockingQueue<>();
    int outstanding = 0;
    for (Voter voter : contacts.values()) {
      if (!closed && voter.busy.compareAndSet(false, true)) {
        outstanding++;
        Duration timeout = dialTimeout;
        try {
          threads.internal(() -> collect(voter, timeout, box));
        } catch (Error e) {
          voter.busy.set(false);
          throw e;
        }
      }
    }
    long deadlineNanos = System.nanoTime() + timing.replyTimeout().toNanos();
    Map<String, Ballot> cast = new HashMap<>();
    List<Ballot> claims = new ArrayList<>();
    Map<Integer, Address> elected = Map.of();
    try {
      for (; outstanding > 0 && elected.size() < Slots.SHARDS; outstanding--) {
        Optional<Ballot> answer = box.poll(deadlineNanos - System.nanoTime(), NANOSECONDS);
        if (answer != null && answer.isPresent() && answer.get().voter() != null) {
          if (answer.get().claim() != null) {
            claims.add(answer.get());
          } else {
            cast.put(answer.get().voter(), answer.get());
            elected = count(cast.values());
          }
        }
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
      return Map.of();
    }
    return cast.isEmpty()
        ? solePrimary.elect(claims, ballotsOfTheLast(timing.leaseNanos()), contacts.keySet())
        : elected;
  }

  private static void collect(Voter voter, Duration timeout, BlockingQueue<Optional<Ballot>> box) {
    box.add(Optional.ofNullable(voter.ask(timeout)));
    voter.busy.set(false); // Not after an Error, upon which this runs again.
  }

  private Map<Integer, Address> count(Collection<Ballot> ballots) {
    if (connector.sentinelMaster() != null) {
      int claimed = ballots.stream().mapToInt(Ballot::electorate).max().orElse(0);
      int least = ballots.size() > sentinels / 2 ? connector.seeds().size() : sentinels;
      sentinels = Math.max(claimed, least);
    }
    Map<Integer, Address> elected = new HashMap<>();
    Map<List<Object>, Integer> votes = new HashMap<>();
    for (Ballot ballot : ballots) {
      int half = Math.max(sentinels, ballot.electorate()) / 2;
      for (Map.Entry<Integer, Address> choice : ballot.primaries().entrySet()) {
        if (votes.merge(List.of(choice, ballot.view()), 1, Integer::sum) > half) {
          elected.put(choice.getKey(), choice.getValue());
          reign = ballot.reign();
        }
      }
    }
    return elected;
  }

  private List<Ballot> ballotsOfTheLast(long nanos) {
    long now = System.nanoTime();
    return contacts.values().stream()
        .filter(voter -> now - voter.latestNanos < nanos)
        .map(voter -> voter.latest)
        .filter(Objects::nonNull)
        .toList();
  }

  /**
   * Keeps in touch with the seeds and the voters, and with everyone known if they do not suffice.
   */
  private void updateContacts() {
    Set<Address> wanted = new HashSet<>(connector.seeds());
    List<Ballot> known = ballotsOfTheLast(timing.leaseNanos());
    for (Ballot ballot : known.isEmpty() ? ballotsOfTheLast(Long.MAX_VALUE) : known) {
      wanted.addAll(ballot.voters());
      wanted.addAll(undecided || ballot.claim() != null ? ballot.others() : Set.of());
    }
    wanted.forEach(address -> contacts.computeIfAbsent(address, a -> new Voter(a, connector)));
    contacts.forEach(
        (address, voter) -> {
          if (!undecided && !wanted.contains(address)) {
            contacts.remove(address);
            voter.close();
          }
        });
  }

  private BatonException noMajority() {
    List<BatonException> failures =
        contacts.values().stream().map(voter -> voter.failure).filter(Objects::nonNull).toList();
    for (BatonException failure : failures) {
      if (!(failure instanceof RedisUnavailableException)) {
        return failure;
      }
    }
    String who = connector.sentinelMaster() == null ? "the Cluster's primaries" : "the Sentinels";
    String why = failures.isEmpty() ? "" : "; " + failures.get(0).getMessage();
    return new RedisUnavailableException("no majority of " + who + " names a primary" + why);
  }

  @Override
  public void close() {
    closed = true;
    contacts.values().forEach(Voter::close);
  }
}
