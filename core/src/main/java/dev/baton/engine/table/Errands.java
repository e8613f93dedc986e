package dev.baton.engine.table;

import dev.baton.BatonException;
import dev.baton.engine.Backlog;
import dev.baton.engine.table.Errand.Answer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;

/**
 * The errands of one table, and the reminders that they leave. Like a hold's claim, each reminder
 * is sent under a new identity before that identity is trusted.
 */
final class Errands {
  private final Backlog backlog;
  private final Effects effects;

  // An errand enters one collection before it leaves the other, so that no error can lose it.
  @SuppressWarnings("JdkObsolete") // An ArrayDeque that fails to grow loses its contents.
  private final Deque<Errand> unsent = new LinkedList<>();

  private final Map<Long, Errand> sent = new HashMap<>();
  private final Map<ByteBuffer, Errand> remindersByField = new HashMap<>();
  private int remindersDue;

  /** Counts down, so that it never meets the number of a place. */
  private long lastRequest;

  Errands(Backlog backlog, Effects effects) {
    this.backlog = backlog;
    this.effects = effects;
    backlog.include(unsent::size);
  }

  void add(Errand errand) {
    if (backlog.refuses(unsent.size())) {
      fail(errand, Backlog.refusal());
    } else {
      unsent.addLast(errand);
    }
  }

  /** An outage leaves many that nobody waits for. */
  void dropAbandoned() {
    unsent.removeIf(Errand::isDone);
  }

  /** {@code open} is whether the member is trusted and Redis is not recovering. */
  boolean hasMail(boolean open) {
    while (!unsent.isEmpty() && unsent.getFirst().isDone()) {
      unsent.removeFirst();
    }
    return !unsent.isEmpty() && (open || unsent.getFirst().isReminder);
  }

  void fill(Batch batch, boolean open) {
    while (!batch.isFull() && hasMail(open)) {
      sent.put(--lastRequest, unsent.getFirst());
      Errand errand = unsent.removeFirst();
      batch.add(lastRequest, errand);
    }
  }

  void resend(long request) {
    Errand errand = sent.get(request);
    if (errand != null && errand.isReminder) {
      unsent.addFirst(errand);
    } else if (errand != null) {
      unsent.addLast(errand);
    }
    sent.remove(request);
  }

  /** Returns false if it was a reminder that came too late for the recovery. */
  boolean answered(long request, ByteBuffer data, long term, long now) {
    Errand errand = sent.get(request);
    if (errand == null) {
      return true;
    }
    if (errand.isReminder) {
      sent.remove(request);
      remindersDue--;
      return data.get(0) == 1;
    }
    Errand reminder = errand.reminder.apply(data.duplicate());
    if (reminder != null) {
      reminder.isReminder = true;
      remindersByField.merge(ByteBuffer.wrap(reminder.field), reminder, Errands::higher);
    }
    effects.add(() -> errand.answer.complete(new Answer(data, term, now, null)));
    sent.remove(request);
    return true;
  }

  /** A reminder's details start with what only ever rises, such as a day and its count. */
  private static Errand higher(Errand one, Errand other) {
    return Arrays.compareUnsigned(one.details, other.details) > 0 ? one : other;
  }

  /** The identity is void. */
  void voidAll() {
    List.copyOf(sent.keySet()).forEach(this::resend);
    unsent.removeIf(errand -> errand.isReminder);
    remindersByField.values().forEach(unsent::addFirst);
    remindersDue = remindersByField.size();
  }

  boolean allReminded() {
    return remindersDue == 0;
  }

  void failAll(BatonException cause) {
    unsent.removeIf(errand -> fail(errand, cause));
    sent.values().removeIf(errand -> fail(errand, cause));
  }

  private boolean fail(Errand errand, BatonException cause) {
    if (!errand.isReminder) {
      effects.add(() -> errand.answer.complete(new Answer(ByteBuffer.allocate(0), 0, 0, cause)));
    }
    return !errand.isReminder;
  }
}
