package dev.baton.engine.lane;

import static dev.baton.engine.lane.Commands.ask;
import static dev.baton.engine.lane.Commands.field;
import static dev.baton.engine.lane.Commands.list;
import static dev.baton.engine.lane.Commands.text;

import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import dev.baton.redis.ErrorReply;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one Sentinel, or one node of a Cluster, says.
 *
 * @param voter who speaks; null if it has no vote
 * @param electorate how many it believes to have a vote
 * @param reign rises with each failover under Sentinel; NO_REIGN on a Cluster
 * @param voters where they are
 * @param others who else could be asked for news of them
 * @param primaries the node that it names for each shard
 * @param claim on a Cluster with one primary, who that is
 * @param nodeIds on such a Cluster, every node that it knows
 */
record Ballot(
    @Nullable String voter,
    int electorate,
    long reign,
    Set<Address> voters,
    Set<Address> others,
    Map<Integer, Address> primaries,
    SolePrimary.@Nullable Claim claim,
    Set<String> nodeIds) {

  private static final Pattern NODE_ADDRESS = Pattern.compile("([^@]*):([1-9]\\d*)@.*");

  /** Ballots add up only if they share this: the same failover, or the same list of voters. */
  Object view() {
    return reign == Beat.NO_REIGN ? voters : reign;
  }

  /** Every Sentinel votes, also those that the URI leaves out. */
  static Ballot ofSentinel(Connection sentinel, String master, Duration timeout)
      throws IOException {
    List<?> named = list(ask(sentinel, timeout, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", master));
    if (named.isEmpty()) {
      throw new ErrorReply("BATON this Sentinel watches no primary named \"" + master + '"');
    }
    Map<Integer, Address> primaries = new HashMap<>();
    for (int shard = 0; shard < Slots.SHARDS; shard++) {
      primaries.put(shard, address(named.get(0), named.get(1)));
    }
    Set<Address> peers = new HashSet<>();
    for (Object peer : list(ask(sentinel, timeout, "SENTINEL", "SENTINELS", master))) {
      peers.add(address(field(peer, "ip"), field(peer, "port")));
    }
    long reign =
        Long.parseLong(field(ask(sentinel, timeout, "SENTINEL", "MASTER", master), "config-epoch"));
    String id = text(ask(sentinel, timeout, "SENTINEL", "MYID"));
    return new Ballot(id, peers.size() + 1, reign, peers, Set.of(), primaries, null, Set.of());
  }

  /** Every primary with slots votes, as in the Cluster's own elections. */
  static Ballot ofClusterNode(Connection connection, Address node, Duration timeout)
      throws IOException {
    Set<Address> voters = new HashSet<>();
    Set<Address> replicas = new HashSet<>();
    Set<String> nodeIds = new HashSet<>();
    Map<Integer, Address> primaries = new HashMap<>();
    for (Object each : list(ask(connection, timeout, "CLUSTER", "SLOTS"))) {
      List<?> range = list(each); // first slot, last slot, the primary, its replicas
      List<Address> nodes =
          range.stream()
              .skip(2)
              .map(Commands::list)
              .map(parts -> seenFrom(node, parts.get(0), parts.get(1)))
              .toList();
      range.stream().skip(2).forEach(parts -> nodeIds.add(text(list(parts).get(2))));
      voters.add(nodes.get(0));
      replicas.addAll(nodes.subList(1, nodes.size()));
      for (int shard = 0; shard < Slots.SHARDS; shard++) {
        int slot = Slots.slotOf(shard);
        if ((Long) range.get(0) <= slot && slot <= (Long) range.get(1)) {
          primaries.put(shard, nodes.get(0));
        }
      }
    }
    String voter = voters.contains(node) ? node.toString() : null;
    SolePrimary.Claim claim = null;
    if (voters.size() == 1) {
      // Only this lists epochs, and a replica that its primary has lost touch with.
      for (String line : text(ask(connection, timeout, "CLUSTER", "NODES")).lines().toList()) {
        String[] words = line.split(" ", -1); // id, ip:port@bus, flags, ..., epoch, link, slots
        Matcher at = NODE_ADDRESS.matcher(words[1]);
        if (words.length > 8 && !words[8].startsWith("[")) {
          claim = new SolePrimary.Claim(words[0], Long.parseLong(words[6]));
        } else if (nodeIds.add(words[0]) && at.matches()) {
          replicas.add(seenFrom(node, at.group(1), at.group(2)));
        }
      }
    }
    return new Ballot(
        voter, voters.size(), Beat.NO_REIGN, voters, replicas, primaries, claim, nodeIds);
  }

  /** A Cluster leaves the host out where it is the one that the client already uses. */
  static Address seenFrom(Address node, @Nullable Object host, Object port) {
    return address(host == null || text(host).isEmpty() ? node.host() : host, port);
  }

  private static Address address(Object host, Object port) {
    return new Address(text(host), Integer.parseInt(text(port)));
  }
}
