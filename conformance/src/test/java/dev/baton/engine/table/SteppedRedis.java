package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.lane.Call;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import redis.clients.jedis.Jedis;

/**
 * The table's own script on a real Redis, one call at a time. Only its edges are rerouted: it reads
 * the time that the test gives it, and returns what it would have published.
 */
final class SteppedRedis {
  private static final String KEY = "test:{0}:locks";

  private static final String BEFORE =
      """
      local micros, published, real = tonumber(table.remove(ARGV)), {}, redis
      local redis = {
        error_reply = real.error_reply,
        call = function(command, ...)
          if command == 'TIME' then return { 0, micros } end
          return real.call(command, ...)
        end,
        pcall = function(command, ...)
          if command ~= 'PUBLISH' then return real.pcall(command, ...) end
          for _, word in ipairs({ ... }) do published[#published + 1] = word end
        end,
      }
      local function script()
      """;
  private static final String AFTER = "\nend\nreturn { script(), unpack(published) }";

  private final Jedis jedis;
  private final byte[] sha;

  /** Whether calls arrive as they do after ASK. */
  boolean importing;

  private int restarts;
  private byte[] snapshot;

  SteppedRedis(Jedis jedis) throws IOException {
    this.jedis = jedis;
    StringBuilder source = new StringBuilder(BEFORE);
    for (String file : Batch.FILES) {
      try (InputStream in = Batch.class.getResourceAsStream(file)) {
        source.append(new String(in.readAllBytes(), UTF_8));
      }
    }
    sha = jedis.scriptLoad((source + AFTER).getBytes(UTF_8));
  }

  byte[] run(Call call, long nowNanos, BiConsumer<String, byte[]> publish) {
    List<byte[]> words = new ArrayList<>(call.words());
    String id = "%040d".formatted(restarts);
    String identity = "role:master run_id:%s master_replid:%s master_replid2:%040d";
    words.add(((importing ? ">" : "") + identity.formatted(id, id, 0)).getBytes(UTF_8));
    words.add(Long.toString(1_800_000_000_000_000L + nowNanos / 1000).getBytes(UTF_8));
    List<?> reply = (List<?>) jedis.evalsha(sha, 1, words.toArray(byte[][]::new));
    for (int i = 1; i < reply.size(); i += 2) {
      publish.accept(new String((byte[]) reply.get(i), UTF_8), (byte[]) reply.get(i + 1));
    }
    return (byte[]) reply.get(0);
  }

  void flush() {
    jedis.del(KEY);
  }

  void takeSnapshot() {
    snapshot = jedis.dump(KEY);
  }

  /** Comes back under a new identity, with the table as it was at the last snapshot. */
  void restartFromSnapshot() {
    restarts++;
    flush();
    if (snapshot != null) {
      jedis.restore(KEY, 0, snapshot);
    }
  }

  /** The fields of locks and waiters. */
  List<String> entries() {
    return jedis.hkeys(KEY).stream().filter(field -> field.matches("(?s)[xw].*")).toList();
  }
}
