package dev.baton.engine.inspect;

import static dev.baton.engine.inspect.Questions.piece;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.Inputs;
import dev.baton.engine.lane.Router;
import dev.baton.engine.lane.Slots;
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
public final class Census {
  private static final String START = "0";

  final Questions questions;

  public Census(Router router, String namespace) {
    this.questions = new Questions(router, namespace);
  }

  public List<LockInfo> locks(String pattern, int limit) {
    Glob glob = new Glob(pattern);
    Inputs.within("limit", limit, 1, Integer.MAX_VALUE);
    Map<ByteBuffer, LockInfo> found = new LinkedHashMap<>(); // A scan may repeat a field.
    for (int shard = 0, shards = questions.shards(); shard < shards; shard++) {
      Roster roster = new Roster(questions, shard);
      String cursor = START;
      do {
        ByteBuffer page =
            questions.ask(shard, 'P', (cursor + '\0').getBytes(UTF_8), glob.forRedis());
        cursor = Questions.text(piece(page));
        found.putAll(complete(read(shard, page, glob::matches), roster));
        if (found.size() >= limit) {
          return found.values().stream().limit(limit).toList();
        }
      } while (!cursor.equals(START));
    }
    return List.copyOf(found.values());
  }

  List<LockInfo> locksNamed(String name) {
    Map<ByteBuffer, Entry> entries = entriesNamed(name);
    return List.copyOf(complete(entries, new Roster(questions, shardOf(name))).values());
  }

  Map<ByteBuffer, Entry> entriesNamed(String name) {
    byte[] bytes = Inputs.name("name", name);
    int shard = shardOf(name);
    return read(shard, questions.ask(shard, 'N', bytes), any -> true);
  }

  int shardOf(String name) {
    return Slots.shardOf(name.hashCode(), questions.shards());
  }

  private Map<ByteBuffer, Entry> read(int shard, ByteBuffer answer, Predicate<String> wanted) {
    Map<ByteBuffer, Entry> entries = new LinkedHashMap<>();
    while (answer.hasRemaining()) {
      ByteBuffer field = piece(answer);
      Entry entry = Entry.read(field.duplicate(), answer, from -> questions.ask(shard, 'H', from));
      if (wanted.test(entry.name())) {
        entries.put(field, entry);
      }
    }
    return entries;
  }

  private static Map<ByteBuffer, LockInfo> complete(Map<ByteBuffer, Entry> entries, Roster roster) {
    Set<Long> members = new HashSet<>();
    entries.values().forEach(entry -> entry.addMembersTo(members));
    roster.fetch(members);
    Map<ByteBuffer, LockInfo> locks = new LinkedHashMap<>();
    entries.forEach((field, entry) -> locks.put(field, entry.complete(roster)));
    locks.values().removeIf(lock -> lock.holders().isEmpty() && lock.waiting() == 0);
    return locks;
  }

  /** Every client is a member of every shard, so the first knows them all. */
  List<ClientInfo> clients() {
    Roster roster = new Roster(questions, 0);
    roster.fetch(Questions.identities(questions.ask(0, 'S').position(1 + Double.BYTES)));
    // A client that has joined again is listed twice until its old identity runs out.
    Map<String, ClientInfo> byId = new TreeMap<>();
    roster.all().stream()
        .map(Roster.Member::client)
        .sorted(Comparator.comparing(ClientInfo::silence))
        .forEach(client -> byId.putIfAbsent(client.id(), client));
    return byId.values().stream().sorted(Comparator.comparing(ClientInfo::label)).toList();
  }

  Duration recoveryLeft() {
    return IntStream.range(0, questions.shards())
        .mapToObj(shard -> Questions.duration(questions.ask(shard, 'S').position(1)))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }
}
