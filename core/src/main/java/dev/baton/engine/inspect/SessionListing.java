package dev.baton.engine.inspect;

import static dev.baton.engine.connection.PlainCommands.sized;
import static dev.baton.engine.inspect.InspectScript.duration;
import static dev.baton.engine.inspect.InspectScript.text;

import dev.baton.engine.store.WaiterReport;
import dev.baton.engine.table.ClientConfig;
import dev.baton.engine.table.ClientIdentity;
import dev.baton.engine.table.WaiterReports;
import dev.baton.observe.ClientInfo;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sessions of one shard, each fetched once, when one reading first meets it. */
final class SessionListing {
  private static final int PER_CALL = 50;

  record ListedSession(ClientInfo client, Duration reportAge, Map<String, WaiterReport> reports) {}

  private final InspectScript script;
  private final int shard;
  private final Map<Long, ListedSession> byId = new HashMap<>();

  SessionListing(InspectScript script, int shard) {
    this.script = script;
    this.shard = shard;
  }

  void fetch(Collection<Long> ids) {
    List<Long> unknown = ids.stream().filter(id -> !byId.containsKey(id)).toList();
    for (int from = 0; from < unknown.size(); from += PER_CALL) {
      List<Long> some = unknown.subList(from, Math.min(unknown.size(), from + PER_CALL));
      ByteBuffer packed = ByteBuffer.allocate(some.size() * Long.BYTES);
      some.forEach(packed::putLong);
      ByteBuffer answer = script.ask(shard, 'M', packed.array());
      while (answer.hasRemaining()) {
        byId.put(answer.getLong(), read(answer));
      }
    }
  }

  /** Null if it has gone since it was named. */
  @Nullable ListedSession find(long id) {
    return byId.get(id);
  }

  Collection<ListedSession> all() {
    return byId.values();
  }

  private static ListedSession read(ByteBuffer answer) {
    Duration silence = duration(answer);
    Duration lease = duration(answer);
    String id = ClientConfig.clientOf(text(sized(answer)));
    ClientIdentity who = ClientIdentity.read(text(sized(answer)), sized(answer));
    return new ListedSession(
        new ClientInfo(id, who.label(), who.application(), who.host(), who.pid(), lease, silence),
        duration(answer),
        WaiterReports.read(sized(answer)));
  }
}
