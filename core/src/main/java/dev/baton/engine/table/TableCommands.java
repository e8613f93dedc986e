package dev.baton.engine.table;

import dev.baton.BatonException;
import dev.baton.engine.command.CommandQueue;
import dev.baton.engine.runtime.Backlog;
import dev.baton.engine.store.Deadline;
import dev.baton.engine.store.EventMonitor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The commands of one table, and the restore commands that their answers leave. Like a hold's
 * claim, each of those is sent in a new session before that session is confirmed.
 */
final class TableCommands {
  private final EventMonitor monitor;
  private final Session session;
  private final CommandQueue<TableCommand> commands;
  private final CommandQueue<TableCommand> restores = new CommandQueue<>(new Backlog());
  private final Map<ByteBuffer, TableCommand> restoresByField = new HashMap<>();

  TableCommands(EventMonitor monitor, Session session, Backlog backlog) {
    this.monitor = monitor;
    this.session = session;
    this.commands = new CommandQueue<>(backlog);
  }

  void add(TableCommand command) {
    if (commands.isFull()) {
      fail(command, Backlog.refusal());
    } else {
      commands.add(command);
    }
  }

  boolean hasUnsent() {
    return restores.hasUnsent() || (session.isServed() && commands.hasUnsent());
  }

  void fill(Batch batch) {
    while (!batch.isFull() && hasUnsent()) {
      batch.add(restores.hasUnsent() ? restores.take() : commands.take());
    }
  }

  void resend(List<TableCommand> unanswered) {
    restores.resend(unanswered);
    commands.resend(unanswered);
  }

  void answered(TableCommand command, ByteBuffer answer, long now) {
    if (restores.answered(command)) {
      if (answer.get(0) == 0) { // It came too late for the recovery.
        session.generation.incrementAndGet();
      }
      return;
    }
    TableCommand restore = command.restore.apply(answer.duplicate());
    if (restore != null) {
      restoresByField.merge(ByteBuffer.wrap(restore.key), restore, TableCommands::higher);
    }
    Deadline validity = monitor.validity();
    AtomicLong generation = session.generation;
    long answeredIn = generation.get();
    command.validity = later -> validity.isAhead(later) && generation.get() == answeredIn;
    command.answeredNanos = now;
    monitor.defer(() -> command.answer.complete(answer));
    commands.answered(command);
  }

  /** A restore command's details start with what only ever rises, such as a day and its count. */
  private static TableCommand higher(TableCommand one, TableCommand other) {
    return Arrays.compareUnsigned(one.operation, other.operation) > 0 ? one : other;
  }

  void endSession() {
    commands.resendAll();
    restores.resendAll();
    restores.removeUnsent(outdated -> {});
    restoresByField.values().forEach(restores::add);
  }

  boolean hasDrawnFromCounter() {
    return restoresByField.values().stream().anyMatch(restore -> restore.kind == 'R');
  }

  boolean allRestored() {
    return restores.isEmpty();
  }

  void dropAbandoned() {
    commands.dropAbandoned();
  }

  void failAll(BatonException cause) {
    commands.resendAll();
    commands.removeUnsent(command -> fail(command, cause));
  }

  private void fail(TableCommand command, BatonException cause) {
    monitor.defer(() -> command.answer.completeExceptionally(cause));
  }
}
