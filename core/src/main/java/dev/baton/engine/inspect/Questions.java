package dev.baton.engine.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.Timing;
import dev.baton.engine.lane.Courier;
import dev.baton.engine.lane.Parcel;
import dev.baton.engine.lane.Router;
import dev.baton.engine.lane.Script;
import dev.baton.engine.lane.Slots;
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
final class Questions {
  private static final Script SCRIPT =
      new Script(
              Questions.class,
              List.of(
                  "/dev/baton/engine/table/rights.lua",
                  "/dev/baton/engine/table/store.lua",
                  "/dev/baton/engine/table/header.lua",
                  "/dev/baton/engine/table/history.lua",
                  "visitor.lua",
                  "/dev/baton/engine/table/members.lua",
                  "/dev/baton/engine/table/holders.lua",
                  "inspect.lua"))
          .checkingTheServer();

  private final Router router;
  private final String namespace;
  private final Map<Integer, Courier> couriers = new ConcurrentHashMap<>();

  Questions(Router router, String namespace) {
    this.router = router;
    this.namespace = namespace;
  }

  ByteBuffer ask(int shard, char letter, byte[]... details) {
    ByteArrayOutputStream question = new ByteArrayOutputStream();
    question.write(letter);
    Stream.of(details).forEach(question::writeBytes);
    Parcel parcel = new Parcel(Slots.tableKey(namespace, shard), question.toByteArray(), true);
    return couriers
        .computeIfAbsent(shard, index -> new Courier(router, index, SCRIPT))
        .run(parcel, Timing.PATIENCE_NANOS, "cannot read the lock table");
  }

  /** Shard 0 records the count. While it is missing, other shards may have outlived it. */
  int shards() {
    int recorded = ask(0, 'S').get();
    return recorded > 0 ? recorded : router.shardsWanted();
  }

  /** Takes the next length, and that many bytes. */
  static ByteBuffer piece(ByteBuffer answer) {
    int length = answer.getInt();
    ByteBuffer piece = answer.slice(answer.position(), length);
    answer.position(answer.position() + length);
    return piece;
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

  static List<Long> identities(ByteBuffer packed) {
    List<Long> identities = new ArrayList<>(packed.remaining() / Long.BYTES);
    while (packed.hasRemaining()) {
      identities.add(packed.getLong());
    }
    return identities;
  }
}
