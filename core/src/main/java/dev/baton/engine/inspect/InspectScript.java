package dev.baton.engine.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.command.KeyBatcher;
import dev.baton.engine.command.KeyCommand;
import dev.baton.engine.connection.Script;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.topology.Router;
import dev.baton.engine.topology.Slots;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The way to inspect.lua, on each shard that a namespace can have. */
final class InspectScript {
  private static final Script SCRIPT =
      new Script(
              InspectScript.class,
              List.of(
                  "/dev/baton/engine/table/forms.lua",
                  "/dev/baton/engine/table/permissions.lua",
                  "/dev/baton/engine/table/buffer.lua",
                  "/dev/baton/engine/table/header.lua",
                  "/dev/baton/engine/table/history.lua",
                  "inspector.lua",
                  "/dev/baton/engine/table/roster.lua",
                  "/dev/baton/engine/table/sessions.lua",
                  "/dev/baton/engine/table/holders.lua",
                  "inspect.lua"))
          .checkingTheServer();

  final Router router;
  private final String namespace;
  private final Map<Integer, KeyBatcher> batchers = new ConcurrentHashMap<>();

  InspectScript(Router router, String namespace) {
    this.router = router;
    this.namespace = namespace;
  }

  ByteBuffer ask(int shard, char letter, byte[]... details) {
    ByteArrayOutputStream question = new ByteArrayOutputStream();
    question.write(letter);
    Stream.of(details).forEach(question::writeBytes);
    KeyCommand command =
        new KeyCommand(
            Slots.tableKey(namespace, shard), question.toByteArray(), true, router.scheduler.now());
    return batchers
        .computeIfAbsent(shard, index -> new KeyBatcher(router, index, SCRIPT))
        .run(command, Timing.GRACE_NANOS, "cannot read the lock table");
  }

  /** Shard 0 records the count. While it is missing, other shards may have outlived it. */
  int shards() {
    int recorded = ask(0, 'S').get();
    return recorded > 0 ? recorded : router.shardsWanted();
  }

  static String text(ByteBuffer bytes) {
    byte[] copy = new byte[bytes.remaining()];
    bytes.get(copy);
    return new String(copy, UTF_8);
  }

  /** Takes a time in microseconds. A clock that has stepped back gives zero. */
  static Duration duration(ByteBuffer answer) {
    return Duration.of(Math.max(0, (long) answer.getDouble()), ChronoUnit.MICROS);
  }

  static List<Long> ids(ByteBuffer packed) {
    List<Long> ids = new ArrayList<>(packed.remaining() / Long.BYTES);
    while (packed.hasRemaining()) {
      ids.add(packed.getLong());
    }
    return ids;
  }
}
