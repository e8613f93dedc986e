package dev.baton.engine.command;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.runtime.Backlog;
import dev.baton.engine.runtime.LinkedNodes;
import java.util.List;
import java.util.function.Consumer;

/**
 * Commands from when they are made until they are answered. Moving one allocates nothing, so no
 * error can lose it. The owner guards the queue with its own monitor.
 */
public final class CommandQueue<C extends Command> {
  private final LinkedNodes<C> unsent = new LinkedNodes<>();
  private final LinkedNodes<C> sent = new LinkedNodes<>();
  private final Backlog backlog;

  public CommandQueue(Backlog backlog) {
    this.backlog = backlog;
    backlog.include(unsent::size);
  }

  /** Whether a caller's command has to be refused. */
  public boolean isFull() {
    return backlog.refuses(unsent.size());
  }

  public void add(C command) {
    unsent.add(command, null);
  }

  public int countUnsent() {
    return unsent.size();
  }

  public boolean isEmpty() {
    return unsent.size() + sent.size() == 0;
  }

  public boolean hasUnsent() {
    for (C first; (first = unsent.first()) != null && first.answer.isDone(); ) {
      unsent.remove(first);
    }
    return unsent.size() > 0;
  }

  /** The next to send. Only after {@link #hasUnsent} has been true. */
  public C take() {
    C next = requireNonNull(unsent.first());
    sent.add(next, null);
    return next;
  }

  /** Returns whether it was among those that await an answer. */
  public boolean answered(C command) {
    boolean awaited = sent.contains(command);
    sent.remove(command);
    return awaited;
  }

  /** Puts those that still await an answer back at the front, in order. */
  public void resend(List<C> commands) {
    C successor = unsent.first();
    for (int i = 0; i < commands.size(); i++) {
      if (sent.contains(commands.get(i))) {
        unsent.add(commands.get(i), successor);
      }
    }
  }

  public void resendAll() {
    for (C successor = unsent.first(), command; (command = sent.first()) != null; ) {
      unsent.add(command, successor);
    }
  }

  /** Shows each command that has yet to leave to {@code removed}, and then removes it. */
  public void removeUnsent(Consumer<C> removed) {
    for (C command; (command = unsent.first()) != null; unsent.remove(command)) {
      removed.accept(command);
    }
  }

  /** An outage leaves many that nobody waits for. */
  public void dropAbandoned() {
    dropDone(unsent);
    dropDone(sent);
  }

  private void dropDone(LinkedNodes<C> commands) {
    for (C command = commands.first(), next; command != null; command = next) {
      next = commands.after(command);
      if (command.answer.isDone()) {
        commands.remove(command);
      }
    }
  }
}
