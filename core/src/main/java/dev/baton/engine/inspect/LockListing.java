package dev.baton.engine.inspect;

import static dev.baton.engine.connection.PlainCommands.sized;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.table.Roster;
import dev.baton.engine.topology.Router;
import dev.baton.engine.topology.Slots;
import dev.baton.internal.Inputs;
import dev.baton.observe.ClientInfo;
import dev.baton.observe.LockInfo;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads who holds and awaits the locks of a namespace. It writes nothing. */
public final class LockListing {
  private static final String START = "0";

  final InspectScript script;

  public LockListing(Router router, String namespace) {
    this.script = new InspectScript(router, namespace);
  }

  public List<LockInfo> locks(String pattern, int limit) {
    Glob glob = new Glob(pattern);
    Inputs.within("limit", limit, 1, Integer.MAX_VALUE);
    Map<ByteBuffer, LockInfo> found = new LinkedHashMap<>(); // A scan may repeat a field.
    PendingDrops drops = new PendingDrops(script);
    for (int shard = 0, shards = script.shards(); shard < shards; shard++) {
      SessionListing sessions = new SessionListing(script, shard);
      String cursor = START;
      do {
        Page page = page(shard, cursor, glob, drops);
        cursor = page.next;
        found.putAll(complete(page.entries, sessions));
        if (found.size() >= limit) {
          return found.values().stream().limit(limit).toList();
        }
      } while (!cursor.equals(START));
    }
    return List.copyOf(found.values());
  }

  private record Page(String next, Map<ByteBuffer, StoredLock> entries) {}

  private Page page(int shard, String cursor, Glob glob, PendingDrops drops) {
    return drops.read(
        shard,
        () -> {
          ByteBuffer page =
              script.ask(shard, 'P', (cursor + '\0').getBytes(UTF_8), glob.forRedis());
          return new Page(InspectScript.text(sized(page)), read(shard, page, glob::matches));
        },
        page -> page.entries.values());
  }

  List<LockInfo> locksNamed(String name) {
    var unused = Inputs.name("name", name);
    Map<ByteBuffer, StoredLock> entries =
        new PendingDrops(script).read(shardOf(name), () -> entriesNamed(name), Map::values);
    return List.copyOf(complete(entries, new SessionListing(script, shardOf(name))).values());
  }

  Map<ByteBuffer, StoredLock> entriesNamed(String name) {
    byte[] bytes = Inputs.name("name", name);
    int shard = shardOf(name);
    return read(shard, script.ask(shard, 'N', bytes), any -> true);
  }

  int shardOf(String name) {
    return Slots.shardOf(name.hashCode(), script.shards());
  }

  private Map<ByteBuffer, StoredLock> read(int shard, ByteBuffer answer, Predicate<String> wanted) {
    Map<ByteBuffer, StoredLock> entries = new LinkedHashMap<>();
    while (answer.hasRemaining()) {
      ByteBuffer field = sized(answer);
      StoredLock entry =
          StoredLock.read(field.duplicate(), answer, from -> script.ask(shard, 'H', from));
      if (wanted.test(entry.name())) {
        entries.put(field, entry);
      }
    }
    return entries;
  }

  private static Map<ByteBuffer, LockInfo> complete(
      Map<ByteBuffer, StoredLock> entries, SessionListing sessions) {
    Set<Long> sessionIds = new HashSet<>();
    entries.values().forEach(entry -> entry.addSessionsTo(sessionIds));
    sessions.fetch(sessionIds);
    Map<ByteBuffer, LockInfo> locks = new LinkedHashMap<>();
    entries.forEach((field, entry) -> locks.put(field, entry.complete(sessions)));
    locks.values().removeIf(lock -> lock.holders().isEmpty() && lock.waiting() == 0);
    return locks;
  }

  /** Every client has a session in every shard, so the first knows them all. */
  List<ClientInfo> clients() {
    SessionListing sessions = new SessionListing(script, 0);
    ByteBuffer state = script.ask(0, 'S').position(1 + Double.BYTES);
    var unused = sized(state);
    sessions.fetch(InspectScript.ids(state));
    // A client that has joined again is listed twice until its old session runs out.
    Map<String, ClientInfo> byId = new TreeMap<>();
    sessions.all().stream()
        .map(SessionListing.ListedSession::client)
        .sorted(Comparator.comparing(ClientInfo::silence))
        .forEach(client -> byId.putIfAbsent(client.id(), client));
    return byId.values().stream().sorted(Comparator.comparing(ClientInfo::label)).toList();
  }

  Duration recoveryLeft() {
    return IntStream.range(0, script.shards())
        .mapToObj(shard -> InspectScript.duration(script.ask(shard, 'S').position(1)))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  List<String> recoveryWaitsFor() {
    return IntStream.range(0, script.shards())
        .mapToObj(
            shard -> Roster.labelsOf(sized(script.ask(shard, 'S').position(1 + Double.BYTES))))
        .max(Comparator.comparingInt(List::size))
        .orElseThrow();
  }
}
