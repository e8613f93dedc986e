package dev.baton.testkit;

import static java.util.Objects.requireNonNull;

import dev.baton.testkit.RedisServer.Kind;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Cluster whose primaries, three unless chosen, start with equal shares of the slots. */
public final class RedisCluster extends ReplicatedRedis {
  public static final int SLOTS = 16_384;
  private static final int PRIMARIES = 3;

  private final ClusterBus bus = new ClusterBus();
  private final Map<RedisServer, String> ids = new ConcurrentHashMap<>();

  private RedisCluster(boolean ownClocks) {
    super(ownClocks);
  }

  /** Starts a healthy Cluster with a replica for each primary. It gives up a node after 1 s. */
  public static RedisCluster start() {
    return start(1, DETECTION);
  }

  /** Like {@link #start()}, and every node can {@link RedisServer#stepClock}. */
  public static RedisCluster startWithOwnClocks() {
    return start(PRIMARIES, 1, DETECTION, true);
  }

  /** Like {@link #start(int, int, Duration)}, with three primaries. */
  public static RedisCluster start(int replicas, Duration detection) {
    return start(PRIMARIES, replicas, detection);
  }

  /**
   * Starts a Cluster and waits until it is healthy.
   *
   * @param primaries at least 1; with fewer than 3, only {@link #takeOver} replaces one that fails
   * @param replicas how many each primary has; may be 0
   * @param detection the silence after which a node is given up
   */
  public static RedisCluster start(int primaries, int replicas, Duration detection) {
    return start(primaries, replicas, detection, false);
  }

  private static RedisCluster start(
      int primaries, int replicas, Duration detection, boolean ownClocks) {
    if (primaries < 1 || replicas < 0) {
      throw new IllegalArgumentException(
          "a Cluster needs at least 1 primary and 0 replicas, but got "
              + primaries
              + " and "
              + replicas);
    }
    RedisCluster cluster = new RedisCluster(ownClocks);
    // Nodes gossip as often as they check on each other, so a patient Cluster would form slowly.
    cluster.form(() -> cluster.startNodes(primaries, primaries * (1 + replicas)));
    cluster.detectAfter(detection);
    return cluster;
  }

  /** Changes the silence after which a node is given up. A node that restarts goes back to 1 s. */
  public void detectAfter(Duration silence) {
    String millis = String.valueOf(silence.toMillis());
    servers().forEach(node -> node.command("CONFIG", "SET", "cluster-node-timeout", millis));
  }

  /** The URI of one node that is running and not isolated. */
  @Override
  public String uri() {
    return informant().uri();
  }

  @Override
  public List<RedisServer> primaries() {
    Map<RedisServer, List<String>> slots = slotsSeenBy(informant());
    return servers().stream().filter(slots::containsKey).toList();
  }

  public int slotOf(String key) {
    return Integer.parseInt(informant().command("CLUSTER", "KEYSLOT", key));
  }

  public RedisServer primaryOf(int slot) {
    return slotsSeenBy(informant()).entrySet().stream()
        .filter(owner -> owner.getValue().stream().anyMatch(range -> covers(range, slot)))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("nobody serves slot " + slot));
  }

  /** A running replica of this primary. */
  public RedisServer replicaOf(RedisServer primary) {
    return servers().stream()
        .filter(node -> node.isRunning() && node.info("master_port").equals(portOf(primary)))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(primary.uri() + " has no running replica"));
  }

  /** An isolated primary is replaced without its knowledge. */
  @Override
  public RedisServer failOver(RedisServer primary) {
    requirePrimary(primary);
    RedisServer successor = replicaOf(primary);
    String command = isIsolated(primary) ? "CLUSTER FAILOVER FORCE" : "CLUSTER FAILOVER";
    await("a failover to start", () -> successor.command(command.split(" ")).equals("OK"));
    await("a failover", () -> primaries().contains(successor));
    return successor;
  }

  /**
   * Isolates a primary, and has its replica take its slots without a vote. The old primary goes on
   * serving until it misses a majority of the primaries: if it is the only one, until {@link
   * #heal}.
   *
   * @return the successor
   */
  public RedisServer takeOver(RedisServer primary) {
    requirePrimary(primary);
    RedisServer successor = replicaOf(primary);
    if (!isIsolated(primary)) {
      isolate(primary);
    }
    successor.command("CLUSTER", "FAILOVER", "TAKEOVER");
    await("a takeover", () -> primaries().contains(successor));
    return successor;
  }

  /** Moves a slot with its keys to another primary. */
  public void moveSlot(int slot, RedisServer target) {
    SlotMove move = beginMove(slot, target);
    move.moveKeys();
    move.finish();
  }

  /** Marks a slot as migrating to another primary, and leaves the further steps to the caller. */
  public SlotMove beginMove(int slot, RedisServer target) {
    requirePrimary(target);
    return new SlotMove(String.valueOf(slot), primaryOf(slot), target);
  }

  /** A slot on its way. Until it is finished, its old primary answers ASK for keys it lacks. */
  public final class SlotMove {
    private final String slot;
    private final RedisServer source;
    private final RedisServer target;

    private SlotMove(String slot, RedisServer source, RedisServer target) {
      if (source.equals(target)) {
        throw new IllegalArgumentException("slot " + slot + " is already at " + target.uri());
      }
      this.slot = slot;
      this.source = source;
      this.target = target;
      target.command("CLUSTER", "SETSLOT", slot, "IMPORTING", idOf(source));
      source.command("CLUSTER", "SETSLOT", slot, "MIGRATING", idOf(target));
    }

    public void moveKeys() {
      String migrate = "MIGRATE %s %d  0 10000 AUTH2 %s %s KEYS"; // the key's place stays empty
      String[] words =
          migrate.formatted(Loopback.HOST, target.port(), PEER, peerPassword).split(" ", -1);
      for (List<String> keys = someKeys(); !keys.isEmpty(); keys = someKeys()) {
        source.command(Stream.concat(Stream.of(words), keys.stream()).toArray(String[]::new));
      }
    }

    /** Gives the slot to the target, and waits until every primary knows. */
    public void finish() {
      List<RedisServer> others =
          primaries().stream().filter(node -> node.isRunning() && !node.equals(target)).toList();
      // A target that had not heard of the latest epoch would claim the slot with too low a one.
      await("one epoch", () -> others.stream().allMatch(node -> epoch(node) <= epoch(target)));
      target.command("CLUSTER", "SETSLOT", slot, "NODE", idOf(target));
      others.forEach(node -> node.command("CLUSTER", "SETSLOT", slot, "NODE", idOf(target)));
    }

    private List<String> someKeys() {
      return source.list("CLUSTER", "GETKEYSINSLOT", slot, "100");
    }
  }

  /** An isolated primary serves its clients until it misses the majority, and then refuses them. */
  @Override
  public void isolate(RedisServer server) {
    super.isolate(server);
    bus.cutOff(idOf(server));
  }

  @Override
  public void heal() {
    bus.heal();
    super.heal();
  }

  @Override
  public void close() {
    super.close();
    bus.close();
  }

  @Override
  boolean settle() {
    Map<RedisServer, List<String>> slots = slotsSeenBy(informant());
    for (RedisServer node : servers()) {
      String view = node.command("CLUSTER", "NODES");
      boolean healthy =
          node.command("CLUSTER", "INFO").contains("cluster_state:ok")
              && Stream.of("fail", "handshake", "disconnected").noneMatch(view::contains)
              && view.lines().filter(line -> line.contains("slave")).count()
                  == servers().size() - slots.size()
              && slotsSeenBy(node).equals(slots)
              && (slots.containsKey(node) || hasCaughtUp(node));
      if (!healthy) {
        return false;
      }
    }
    return true;
  }

  /** A replica that has had nothing yet from its primary is not listed, and would not stand. */
  private static boolean hasCaughtUp(RedisServer replica) {
    return replica.info("master_link_status").equals("up")
        && !replica.info("slave_repl_offset").equals("0");
  }

  private void startNodes(int primaries, int count) {
    for (int i = 0; i < count; i++) {
      ServerSocket door = bus.newDoor();
      String doorPort = String.valueOf(door.getLocalPort());
      String config =
          "--cluster-enabled yes --cluster-replica-validity-factor 0 --cluster-migration-barrier 99"
              + (" --cluster-node-timeout " + DETECTION.toMillis())
              + (" --cluster-announce-ip " + Loopback.HOST)
              + (" --cluster-announce-bus-port " + doorPort);
      RedisServer node = addServer(Kind.CLUSTER_NODE, config.split(" "));
      ids.put(node, node.command("CLUSTER", "MYID"));
      bus.lead(door, idOf(node), node.port() + Loopback.BUS_OFFSET);
      node.command("CLUSTER", "SET-CONFIG-EPOCH", String.valueOf(i + 1));
      if (i < primaries) {
        Stream<String> slots =
            IntStream.range(SLOTS * i / primaries, SLOTS * (i + 1) / primaries)
                .mapToObj(String::valueOf);
        node.command(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
      }
      for (RedisServer earlier : servers().subList(0, i)) {
        earlier.command("CLUSTER", "MEET", Loopback.HOST, portOf(node), doorPort);
      }
    }
    for (int i = primaries; i < count; i++) {
      RedisServer replica = servers().get(i);
      String primary = idOf(servers().get(i % primaries));
      await("nodes to meet", () -> replica.command("CLUSTER", "REPLICATE", primary).equals("OK"));
    }
  }

  private RedisServer informant() {
    return servers().stream()
        .filter(node -> node.isRunning() && !isIsolated(node))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("no node is running"));
  }

  private String idOf(RedisServer node) {
    return requireNonNull(ids.get(node));
  }

  /** The ranges of each node that has any, such as {@code 0-5460} or {@code 7}. */
  private Map<RedisServer, List<String>> slotsSeenBy(RedisServer node) {
    Map<RedisServer, List<String>> slots = new HashMap<>();
    for (String line : node.command("CLUSTER", "NODES").lines().toList()) {
      List<String> ranges =
          Stream.of(line.split(" ")).skip(8).filter(range -> !range.startsWith("[")).toList();
      if (!ranges.isEmpty()) {
        slots.put(serverAt(line.substring(line.indexOf(':') + 1, line.indexOf('@'))), ranges);
      }
    }
    return slots;
  }

  private static boolean covers(String range, int slot) {
    String[] ends = range.split("-", -1);
    return Integer.parseInt(ends[0]) <= slot && slot <= Integer.parseInt(ends[ends.length - 1]);
  }

  private static long epoch(RedisServer node) {
    String info = node.command("CLUSTER", "INFO");
    return Long.parseLong(info.replaceAll("(?s).*cluster_current_epoch:(\\d+).*", "$1"));
  }
}
