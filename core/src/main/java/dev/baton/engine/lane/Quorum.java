package dev.baton.engine.lane;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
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
 * Any two majorities share a voter, and a voter never goes back to a deposed primary. So once some
 * client has heard a majority name the successor, no question asked later confirms the old one.
 *
 * I1. Only answers to this round's question count, and each voter's once.
 * I2. A majority is of all who have a vote, by the highest recent count, not of those who answer.
 */
final class Quorum implements Witness {
  private final Connector connector;
  private final Timing timing;
  private final Threads threads;
  private final Map<Address, Voter> contacts = new ConcurrentHashMap<>();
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
        beat.confirm();
      }
    }
    undecided = elected.size() < Slots.SHARDS;
    if (undecided) {
      throw noMajority();
    }
  }

  private Map<Integer, Address> vote() {
    updateContacts();
    BlockingQueue<Optional<Ballot>> box = new LinkedBlockingQueue<>();
    int outstanding = 0;
    for (Voter voter : contacts.values()) {
      if (!closed && voter.busy.compareAndSet(false, true)) {
        outstanding++;
        threads.callback(() -> collect(voter, box));
      }
    }
    long deadlineNanos = System.nanoTime() + timing.replyTimeout().toNanos();
    Map<String, Ballot> cast = new HashMap<>();
    Map<Integer, Address> elected = Map.of();
    try {
      for (; outstanding > 0 && elected.size() < Slots.SHARDS; outstanding--) {
        Optional<Ballot> answer = box.poll(deadlineNanos - System.nanoTime(), NANOSECONDS);
        if (answer != null && answer.isPresent() && answer.get().voter() != null) {
          cast.put(answer.get().voter(), answer.get());
          elected = count(cast.values(), electorate());
        }
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
    return elected;
  }

  private void collect(Voter voter, BlockingQueue<Optional<Ballot>> box) {
    try {
      box.add(Optional.ofNullable(voter.ask(Router.DIAL_TIMEOUT)));
    } finally {
      voter.busy.set(false);
    }
  }

  static Map<Integer, Address> count(Iterable<Ballot> ballots, int electorate) {
    Map<Integer, Address> elected = new HashMap<>();
    Map<Map.Entry<Integer, Address>, Integer> votes = new HashMap<>();
    for (Ballot ballot : ballots) {
      for (Map.Entry<Integer, Address> choice : ballot.primaries().entrySet()) {
        if (votes.merge(choice, 1, Integer::sum) > electorate / 2) {
          elected.put(choice.getKey(), choice.getValue());
        }
      }
    }
    return elected;
  }

  private int electorate() {
    return ballotsOfTheLast(timing.leaseNanos()).stream()
        .mapToInt(Ballot::electorate)
        .max()
        .orElse(0);
  }

  private List<Ballot> ballotsOfTheLast(long nanos) {
    long now = System.nanoTime();
    return contacts.values().stream()
        .filter(voter -> now - voter.latestNanos < nanos)
        .map(voter -> voter.latest)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Keeps in touch with the seeds and the voters, and with everyone known while in doubt. */
  private void updateContacts() {
    Set<Address> wanted = new HashSet<>(connector.seeds());
    List<Ballot> known = ballotsOfTheLast(timing.leaseNanos());
    for (Ballot ballot : known.isEmpty() ? ballotsOfTheLast(Long.MAX_VALUE) : known) {
      wanted.addAll(ballot.voters());
      wanted.addAll(undecided ? ballot.others() : Set.of());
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
