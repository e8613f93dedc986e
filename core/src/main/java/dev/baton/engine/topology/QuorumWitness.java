package dev.baton.engine.topology;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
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
 * successor, no question asked later confirms the old primary in its old config epoch.
 *
 * I1. Only answers to this round's question count, and each voter's once.
 * I2. A majority is of all who have a vote, not of those who answer.
 * I3. The count of Sentinels falls only if a majority of the old count says so: one that has lost
 *     its state believes itself alone.
 */
final class QuorumWitness implements Witness {
  private final Connector connector;
  private final Timing timing;
  private final Scheduler scheduler;
  private final Map<Address, Voter> contacts = new ConcurrentHashMap<>();
  private final SolePrimary solePrimary = new SolePrimary();
  private int sentinels;
  private long configEpoch = Heartbeat.NO_EPOCH;
  private Duration dialTimeout = Timing.FIRST_DIAL_TIMEOUT;
  private boolean undecided;
  private volatile boolean closed;

  QuorumWitness(Connector connector, Timing timing, Scheduler scheduler) {
    this.connector = connector;
    this.timing = timing;
    this.scheduler = scheduler;
  }

  @Override
  public void examine(List<Heartbeat> heartbeats, ObjIntConsumer<Address> primaries) {
    Map<Integer, Address> elected = vote();
    elected.forEach((shard, node) -> primaries.accept(node, shard));
    for (Heartbeat heartbeat : heartbeats) {
      if (heartbeat.node().equals(elected.get(heartbeat.shard()))) {
        heartbeat.confirm().accept(configEpoch);
      }
    }
    undecided = elected.size() < Slots.SHARDS;
    if (undecided) {
      throw noMajority();
    }
    dialTimeout = Timing.DIAL_TIMEOUT;
  }

  private Map<Integer, Address> vote() {
    updateContacts();
    BlockingQueue<Optional<Vote>> answers = new LinkedBlockingQueue<>();
    int outstanding = 0;
    for (Voter voter : contacts.values()) {
      if (!closed && voter.busy.compareAndSet(false, true)) {
        outstanding++;
        Duration timeout = dialTimeout;
        try {
          scheduler.internal(() -> collect(voter, timeout, answers));
        } catch (Error e) {
          voter.busy.set(false);
          throw e;
        }
      }
    }
    long deadlineNanos = scheduler.now() + timing.replyTimeout().toNanos();
    Map<String, Vote> cast = new HashMap<>();
    List<Vote> claims = new ArrayList<>();
    Map<Integer, Address> elected = Map.of();
    try {
      for (; outstanding > 0 && elected.size() < Slots.SHARDS; outstanding--) {
        Optional<Vote> answer = answers.poll(deadlineNanos - scheduler.now(), NANOSECONDS);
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
        ? solePrimary.elect(claims, votesOfTheLast(timing.leaseNanos()), contacts.keySet())
        : elected;
  }

  private static void collect(
      Voter voter, Duration timeout, BlockingQueue<Optional<Vote>> answers) {
    answers.add(Optional.ofNullable(voter.ask(timeout)));
    voter.busy.set(false); // Not after an Error, upon which this runs again.
  }

  private Map<Integer, Address> count(Collection<Vote> votes) {
    if (connector.sentinelMaster() != null) {
      int claimed = votes.stream().mapToInt(Vote::electorate).max().orElse(0);
      int least = votes.size() > sentinels / 2 ? connector.seeds().size() : sentinels;
      sentinels = Math.max(claimed, least);
    }
    Map<Integer, Address> elected = new HashMap<>();
    Map<List<Object>, Integer> tally = new HashMap<>();
    for (Vote vote : votes) {
      int half = Math.max(sentinels, vote.electorate()) / 2;
      for (Map.Entry<Integer, Address> choice : vote.primaries().entrySet()) {
        if (tally.merge(List.of(choice, vote.view()), 1, Integer::sum) > half) {
          elected.put(choice.getKey(), choice.getValue());
          configEpoch = vote.configEpoch();
        }
      }
    }
    return elected;
  }

  private List<Vote> votesOfTheLast(long nanos) {
    long now = scheduler.now();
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
    List<Vote> known = votesOfTheLast(timing.leaseNanos());
    for (Vote vote : known.isEmpty() ? votesOfTheLast(Long.MAX_VALUE) : known) {
      wanted.addAll(vote.voters());
      wanted.addAll(undecided || vote.claim() != null ? vote.others() : Set.of());
    }
    wanted.forEach(
        address -> contacts.computeIfAbsent(address, a -> new Voter(a, connector, scheduler)));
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
