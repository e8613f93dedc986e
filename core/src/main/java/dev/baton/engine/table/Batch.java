package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.engine.Timing;
import dev.baton.engine.lane.Call;
import dev.baton.engine.lane.Script;
import dev.baton.engine.lane.Source;
import dev.baton.redis.Address;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;

/** One run of the table's script, and the writing of its arguments. batch.lua reads them. */
final class Batch implements Call {
  static final List<String> FILES =
      List.of(
          "rights.lua",
          "store.lua",
          "header.lua",
          "history.lua",
          "request.lua",
          "members.lua",
          "join.lua",
          "renewal.lua",
          "alone.lua",
          "holders.lua",
          "queue.lua",
          "errands.lua",
          "batch.lua");
  private static final Script SCRIPT = new Script(Batch.class, FILES).checkingTheServer();

  /** The stored formats that this client can work in, which it tells every table that it joins. */
  private static final byte OLDEST_FORMAT = 2;

  private static final byte NEWEST_FORMAT = 2;

  /** Operations on a busy lock cost more than most, and this many still take only a few ms. */
  private static final int MAX_OPERATIONS = 128;

  private static final int HAS_ENTRIES_AT = 60;

  enum Verb {
    JOIN('j'),
    BATCH('b'),
    /** Writes, and says whether the identity is known, with no other effect. */
    PROBE('p'),
    LEAVE('l');

    final byte code;

    Verb(char code) {
      this.code = (byte) code;
    }
  }

  enum Operation {
    ACQUIRE('a'),
    TRY('t'),
    /** Takes a hold back in a recovery. At any time, says how long a limited hold has left. */
    CLAIM('c'),
    DROP('d');

    final byte code;

    Operation(char code) {
      this.code = (byte) code;
    }
  }

  final Verb verb;
  private final long number;
  final long sentNanos;
  final long reign;

  private final Table table;
  private final List<byte[]> words = new ArrayList<>();
  private final List<Place> places = new ArrayList<>();
  private final List<Operation> operations = new ArrayList<>();
  final List<Long> errands = new ArrayList<>(0);
  private int bytes;

  Batch(
      Table table,
      Verb verb,
      Session session,
      boolean beat,
      boolean echo,
      byte[] readings,
      long now) {
    this.table = table;
    this.verb = verb;
    this.number = ++session.lastBatch;
    this.reign = session.reign;
    this.sentNanos = now;
    long tableMicros = session.clock.highestMicros(now);
    words.add(table.key);
    words.add(
        ByteBuffer.allocate(62 + table.inbox.length + readings.length)
            .put(verb.code)
            .putDouble((double) session.latestIdentity)
            .putDouble((double) number)
            .putDouble((double) session.lastAnswered)
            .putDouble((double) session.mailRead)
            .putDouble((double) tableMicros)
            .putDouble(1000.0 * System.currentTimeMillis())
            .putDouble((double) reign)
            .put(flag(beat))
            .put(flag(echo))
            .put(flag(session.confirmed))
            .put(flag(true))
            .put(table.inbox)
            .put((byte) 0)
            .put(readings)
            .array());
    if (verb == Verb.JOIN) {
      Timing timing = table.terms.timing();
      long trustLeftNanos = session.trust.leftNanos(now);
      words.add(table.terms.who().label().getBytes(UTF_8));
      byte[] details = table.terms.who().details();
      words.add(
          ByteBuffer.allocate(53 + details.length)
              .putDouble(micros(timing.leaseNanos()))
              .putDouble(micros(timing.expiryNanos()))
              .putDouble((double) session.longestLeaseMicros)
              .putDouble((double) session.highestStamp)
              .putDouble((double) session.epoch)
              .putDouble(trustLeftNanos > 0 ? (double) tableMicros + micros(trustLeftNanos) : 0)
              .put((byte) session.shards)
              .put(flag(session.shardsSettled))
              .put(flag(table.terms.skipRecovery()))
              .put(OLDEST_FORMAT)
              .put(NEWEST_FORMAT)
              .put(details)
              .array());
    }
  }

  void add(Operation operation, Place place) {
    Demand demand = place.demand;
    boolean claims = operation == Operation.CLAIM;
    long leftNanos = claims ? Math.max(0, place.endNanos - sentNanos) : demand.maxHoldNanos;
    // Redis lets a limited hold run one margin longer, so that its holder is told first.
    double limit =
        demand.maxHoldNanos == 0
            ? Double.POSITIVE_INFINITY
            : micros(leftNanos + table.terms.timing().marginNanos());
    byte[] details =
        ByteBuffer.allocate(33)
            .put(operation.code)
            .putLong(place.request)
            .putInt(demand.capacity)
            .putInt(demand.weight)
            .putDouble(limit)
            .putDouble((double) (claims ? place.stamp : place.beside))
            .array();
    add(demand.field, details);
    places.add(place);
    operations.add(operation);
  }

  void add(long request, Errand errand) {
    ByteBuffer details = ByteBuffer.allocate(9 + errand.details.length);
    add(errand.field, details.put((byte) errand.kind).putLong(request).put(errand.details).array());
    errands.add(request);
  }

  /** An errand whose answer nobody awaits. */
  void report(byte[] crowds) {
    add(
        new byte[0],
        ByteBuffer.allocate(9 + crowds.length).put((byte) 'T').putLong(0).put(crowds).array());
  }

  private void add(byte[] field, byte[] details) {
    words.add(field);
    words.add(details);
    bytes += field.length + details.length;
  }

  /** Lets the table expire this member without proof, if the batch drops every place it has. */
  void notePlaces(int count) {
    boolean leavesAny = count > Collections.frequency(operations, Operation.DROP);
    words.get(1)[HAS_ENTRIES_AT] = flag(leavesAny);
  }

  boolean isFull() {
    return places.size() + errands.size() >= MAX_OPERATIONS || bytes >= Source.MOST_BYTES;
  }

  boolean isEmpty() {
    return bytes == 0;
  }

  void forEach(BiConsumer<Operation, Place> action) {
    for (int i = 0; i < places.size(); i++) {
      action.accept(operations.get(i), places.get(i));
    }
  }

  private static double micros(long nanos) {
    return (double) NANOSECONDS.toMicros(nanos);
  }

  private static byte flag(boolean set) {
    return (byte) (set ? 1 : 0);
  }

  @Override
  public Script script() {
    return SCRIPT;
  }

  @Override
  public int keyCount() {
    return 1;
  }

  @Override
  public List<byte[]> words() {
    return words;
  }

  @Override
  public void answered(byte[] reply, Address node) {
    switch (reply[0]) {
      case 'u' -> table.exchange.unknown(this);
      case 's' -> table.exchange.unanswered(this); // A repeat, whose first reply was lost.
      default -> {
        Reply read = Reply.read(reply);
        if (read.batch() != number) {
          throw new IllegalStateException("the client passed on the reply to another command");
        }
        table.exchange.answered(this, read, node);
      }
    }
  }

  @Override
  public void unanswered() {
    table.exchange.unanswered(this);
  }
}
