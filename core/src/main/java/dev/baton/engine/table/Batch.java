package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.engine.connection.Script;
import dev.baton.engine.connection.ScriptCall;
import dev.baton.engine.pipeline.BatchSource;
import dev.baton.engine.store.LockSpec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** One run of the table's script, and the writing of its arguments. batch.lua reads them. */
abstract class Batch implements ScriptCall {
  static final List<String> FILES =
      Stream.of(
              "forms",
              "permissions",
              "buffer",
              "header",
              "history",
              "request",
              "roster",
              "sessions",
              "recovery",
              "join",
              "renewal",
              "uncontended",
              "holders",
              "queue",
              "commands",
              "batch")
          .map(name -> name + ".lua")
          .toList();

  static final List<String> QUICK_FILES = List.of("forms.lua", "quick.lua");
  private static final Script QUICK = new Script(Batch.class, QUICK_FILES).checkingTheServer();
  private static final Script SCRIPT = new Script(Batch.class, FILES).checkingTheServer();

  /** The stored formats that this client can work in, which it tells every table that it joins. */
  private static final byte OLDEST_FORMAT = 2;

  private static final byte NEWEST_FORMAT = 2;

  /** Operations on a busy lock cost more than most, and this many still take only a few ms. */
  private static final int MAX_OPERATIONS = 128;

  // Where the first argument has the flags that are set later.
  private static final int IS_HEARTBEAT_AT = 73;
  private static final int WANTS_ECHO_AT = 74;
  private static final int HAS_ENTRIES_AT = 76;
  private static final int IS_CLAIMING_AT = 77;

  /** The script is sent the first letter. */
  enum Verb {
    JOIN,
    BATCH,
    /** Writes, and says whether the session is known, with no other effect. */
    PROBE,
    /** Says that all claims are in, and who else could hold a lock. */
    RETURN,
    LEAVE
  }

  /** Likewise. */
  enum Operation {
    ACQUIRE,
    TRY,
    /** Takes a hold back in a recovery. At any time, says how long a limited hold has left. */
    CLAIM,
    /** Answers whoever has asked whether it still holds. */
    HOLDS,
    DROP
  }

  final Verb verb;
  final long number;
  final long sentNanos;
  final long configEpoch;
  final List<TableCommand> commands = new ArrayList<>(0);
  private final Session session;
  private final List<byte[]> words = new ArrayList<>();
  private final List<QueueEntry> entries = new ArrayList<>();
  private final List<Operation> operations = new ArrayList<>();
  private int bytes;

  /** Four cost about as much as one other operation. */
  private int claims;

  private int drops;
  private boolean isUnusual;
  private boolean isQuick;

  Batch(Session session, Verb verb, byte[] readings, long now) {
    this.session = session;
    this.verb = verb;
    this.number = ++session.lastBatch;
    this.configEpoch = session.configEpoch;
    this.sentNanos = now;
    words.add(session.key);
    words.add(
        ByteBuffer.allocate(79 + session.channel.length + readings.length)
            .put(letterOf(verb))
            .putDouble((double) session.latestId)
            .putDouble((double) number)
            .putDouble((double) session.lastAnswered)
            .putDouble((double) session.notificationsRead)
            .putDouble((double) session.clock.highestMicros(now))
            .putDouble(1000.0 * System.currentTimeMillis())
            .putDouble((double) configEpoch)
            .putDouble((double) session.admission.roster.stamp)
            .putDouble((double) session.latest.terms())
            .put(new byte[] {0, 0, flag(session.confirmed), 1, 0})
            .put(session.channel)
            .put((byte) 0)
            .put(readings)
            .array());
  }

  /** For a join: what the client is, and what it knows from its last session. */
  void addClient(long validityLeftNanos) {
    ClientConfig config = session.config;
    byte[] details = config.identity().details();
    double validUntil = session.clock.highestMicros(sentNanos) + micros(validityLeftNanos);
    words.add(config.identity().label().getBytes(UTF_8));
    words.add(
        ByteBuffer.allocate(53 + Roster.MEMBER_BYTES + details.length)
            .putDouble(micros(session.timing.leaseNanos()))
            .putDouble(micros(session.timing.expiryNanos()))
            .putDouble((double) session.latest.longestLeaseMicros())
            .putDouble((double) session.highestStamp)
            .putDouble((double) session.latest.epoch())
            .putDouble(validityLeftNanos > 0 ? validUntil : 0)
            .put((byte) session.shards)
            .put(flag(session.shardsSettled))
            .put(flag(config.skipRecovery()))
            .put(OLDEST_FORMAT)
            .put(NEWEST_FORMAT)
            .put(Roster.member(config.id(), config.identity().label()))
            .put(details)
            .array());
  }

  /** For a return or a leave. */
  void addDetails(byte[] details) {
    words.add(details);
  }

  /**
   * Starts the recovery's clock again, so that this heartbeat can count before all claims are in.
   */
  void markAsClaiming() {
    words.get(1)[IS_CLAIMING_AT] = 1;
  }

  boolean wantsEcho() {
    return words.get(1)[WANTS_ECHO_AT] == 1;
  }

  boolean isClaiming() {
    return words.get(1)[IS_CLAIMING_AT] == 1;
  }

  /** With {@code echo}, Redis also publishes an empty message, which tests the subscription. */
  void markAsHeartbeat(boolean echo) {
    words.get(1)[IS_HEARTBEAT_AT] = 1;
    words.get(1)[WANTS_ECHO_AT] = flag(echo);
  }

  void add(Operation operation, QueueEntry entry) {
    LockSpec spec = entry.spec;
    boolean isClaim = operation == Operation.CLAIM;
    claims += isClaim ? 1 : 0;
    drops += operation == Operation.DROP ? 1 : 0;
    isUnusual |=
        isClaim || operation == Operation.HOLDS || entry.wasContended || entry.downgraded != 0;
    long leftNanos = isClaim ? Math.max(0, entry.endNanos - sentNanos) : spec.maxHoldNanos();
    // Redis lets a limited hold run one margin longer, so that its holder is told first.
    double limit =
        spec.maxHoldNanos() == 0
            ? Double.POSITIVE_INFINITY
            : micros(leftNanos + session.timing.marginNanos());
    add(
        spec.key(),
        ByteBuffer.allocate(33)
            .put(letterOf(operation))
            .putLong(entry.id)
            .putInt(spec.capacity())
            .putInt(spec.weight())
            .putDouble(limit)
            .putDouble((double) (isClaim ? entry.stamp : entry.downgraded))
            .array());
    entries.add(entry);
    operations.add(operation);
  }

  void add(TableCommand command) {
    commands.add(command);
    add(command.key, command.kind, -commands.size(), command.operation);
  }

  /** A command whose answer nobody awaits. */
  void addUnanswered(char kind, byte[] details) {
    add(new byte[0], kind, 0, details);
  }

  private void add(byte[] field, char kind, long request, byte[] details) {
    isUnusual = true;
    ByteBuffer operation = ByteBuffer.allocate(9 + details.length);
    add(field, operation.put((byte) kind).putLong(request).put(details).array());
  }

  private void add(byte[] field, byte[] operation) {
    words.add(field);
    words.add(operation);
    bytes += field.length + operation.length;
  }

  /** Spares the table a sweep when this session ends, if the batch drops every entry it has. */
  void noteEntries(int count) {
    words.get(1)[HAS_ENTRIES_AT] = flag(count > drops);
  }

  /** Whether it has something that quick.lua would leave undone. */
  boolean isUnusual() {
    return isUnusual;
  }

  /** Sends it to quick.lua. If that need not check or renew the session, {@code verb} says so. */
  void makeQuick(char verb) {
    isQuick = true;
    words.get(1)[0] = (byte) verb;
  }

  boolean isQuick() {
    return isQuick;
  }

  boolean onlyDrops() {
    return drops == entries.size() && !isUnusual;
  }

  int size() {
    return entries.size();
  }

  Operation operation(int index) {
    return operations.get(index);
  }

  QueueEntry entry(int index) {
    return entries.get(index);
  }

  boolean isFull() {
    return entries.size() - 3 * claims / 4 + commands.size() >= MAX_OPERATIONS
        || bytes >= BatchSource.MAX_BYTES;
  }

  boolean isEmpty() {
    return bytes == 0;
  }

  void forEach(BiConsumer<Operation, QueueEntry> action) {
    for (int i = 0; i < entries.size(); i++) {
      action.accept(operations.get(i), entries.get(i));
    }
  }

  private static byte letterOf(Enum<?> value) {
    return (byte) Character.toLowerCase(value.name().charAt(0));
  }

  private static double micros(long nanos) {
    return (double) NANOSECONDS.toMicros(nanos);
  }

  static byte flag(boolean set) {
    return (byte) (set ? 1 : 0);
  }

  @Override
  public Script script() {
    return isQuick ? QUICK : SCRIPT;
  }

  @Override
  public int keyCount() {
    return 1;
  }

  @Override
  public List<byte[]> words() {
    return words;
  }
}
