package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.Timing;
import dev.baton.engine.lane.Courier;
import dev.baton.engine.lane.Parcel;
import dev.baton.engine.lane.Router;
import dev.baton.engine.lane.Script;
import dev.baton.observe.LockInfo;
import dev.baton.observe.LockKind;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads who holds and awaits the locks of a namespace, a page at a time. It writes nothing. */
public final class Census {
  private static final Script SCRIPT = new Script(Census.class, List.of("census.lua"));
  private static final String START = "0";

  private final List<Shard> shards;
  private final List<Courier> couriers;

  public Census(Shards shards, Router router) {
    this.shards = shards.all();
    this.couriers =
        this.shards.stream().map(shard -> new Courier(router, shard.table.shard, SCRIPT)).toList();
  }

  public List<LockInfo> locks(int limit) {
    Map<ByteBuffer, LockInfo> found = new LinkedHashMap<>(); // A scan may repeat a field.
    for (int i = 0; i < shards.size() && found.size() < limit; i++) {
      String cursor = START;
      do {
        Parcel parcel = new Parcel(shards.get(i).table.key, cursor.getBytes(UTF_8), true);
        ByteBuffer page =
            couriers.get(i).run(parcel, Timing.PATIENCE_NANOS, "cannot list the locks");
        cursor = text(piece(page));
        while (page.hasRemaining() && found.size() < limit) {
          ByteBuffer field = piece(page);
          found.put(field, lock(field.duplicate(), page));
        }
      } while (!cursor.equals(START) && found.size() < limit);
    }
    return List.copyOf(found.values());
  }

  private static LockInfo lock(ByteBuffer field, ByteBuffer page) {
    LockKind kind = Demand.Kind.withLetter(field.get()).shown;
    if (kind == LockKind.SNOWFLAKE) {
      field.limit(field.limit() - Integer.BYTES); // The worker number.
    }
    int waiting = page.getInt();
    List<LockInfo.Holder> holders = new ArrayList<>();
    for (int left = page.getInt(); left > 0; left--) {
      long token = Hold.firstToken((long) page.getDouble());
      Duration age = Duration.of((long) page.getDouble(), ChronoUnit.MICROS);
      holders.add(new LockInfo.Holder(text(piece(page)), age, token));
    }
    return new LockInfo(kind, text(field), List.copyOf(holders), waiting);
  }

  private static ByteBuffer piece(ByteBuffer page) {
    int length = page.getInt();
    ByteBuffer piece = page.slice(page.position(), length);
    page.position(page.position() + length);
    return piece;
  }

  private static String text(ByteBuffer bytes) {
    return UTF_8.decode(bytes).toString();
  }
}
