package dev.baton.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A command and every process that it has started. One whose parent has died is nobody's
 * descendant, so on Linux it is recognised by a mark in the environment that it inherited.
 */
final class ProcessTree {
  final String mark;
  private final Set<ProcessHandle> known = new LinkedHashSet<>();

  ProcessTree(String mark) {
    this.mark = mark;
  }

  /** Keeps the mark of an enclosing {@code baton run}. */
  void mark(Map<String, String> environment) {
    environment.merge("BATON_RUN", mark, (outer, own) -> outer + " " + own);
  }

  synchronized void add(ProcessHandle process) {
    known.add(process);
  }

  /**
   * Looks once for processes that are new, and returns whether there were any. The oldest come
   * first, so those that keep forking are dealt with before their crowd.
   */
  private boolean look(Consumer<ProcessHandle> onNew, BooleanSupplier inTime) {
    int before = known.size();
    all()
        .takeWhile(process -> inTime.getAsBoolean())
        .filter(process -> !known.contains(process))
        .filter(
            process -> isMarked(process) || process.parent().filter(known::contains).isPresent())
        .forEach(
            process -> {
              known.add(process);
              onNew.accept(process);
            });
    return known.size() > before;
  }

  /** The first look is slow, and after a loss there is no time for that. */
  synchronized void rehearse() {
    look(process -> {}, () -> true);
  }

  /** The JDK's own list starts again for as long as the number of processes grows. */
  private static Stream<ProcessHandle> all() {
    String[] entries = new File("/proc").list();
    return entries == null || entries.length == 0
        ? ProcessHandle.allProcesses().sorted()
        : Stream.of(entries)
            .filter(name -> Character.isDigit(name.charAt(0)))
            .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream());
  }

  private boolean isMarked(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/environ"), ISO_8859_1)
          .contains(mark);
    } catch (IOException goneOrNotOurs) {
      return false;
    }
  }

  /** Asks them to stop, and kills those that are left after {@code grace}. */
  synchronized void end(Duration grace) {
    long deadlineNanos = System.nanoTime() + grace.toNanos();
    BooleanSupplier inTime = () -> System.nanoTime() - deadlineNanos < 0;
    look(process -> {}, inTime); // While they still have their parents.
    known.forEach(ProcessHandle::destroy);
    while (inTime.getAsBoolean() && known.stream().anyMatch(ProcessHandle::isAlive)) {
      look(process -> {}, inTime);
      LockSupport.parkNanos(2_000_000);
    }
    known.forEach(ProcessHandle::destroyForcibly);
    // A killed process may linger as a zombie, so this ends when no new one turns up.
    while (look(ProcessHandle::destroyForcibly, () -> true)) {
      Thread.onSpinWait();
    }
  }
}
