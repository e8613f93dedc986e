package dev.baton.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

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

  /** The processes now, parents first: a shell that outlived its child would start the next. */
  synchronized List<ProcessHandle> look() {
    known.removeIf(process -> !process.isAlive());
    Map<ProcessHandle, List<ProcessHandle>> children = new HashMap<>();
    for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
      process
          .parent()
          .ifPresent(
              parent -> children.computeIfAbsent(parent, none -> new ArrayList<>()).add(process));
      if (isMarked(process)) {
        known.add(process);
      }
    }
    List<ProcessHandle> all = new ArrayList<>(known);
    for (int i = 0; i < all.size(); i++) {
      children.getOrDefault(all.get(i), List.of()).stream().filter(known::add).forEach(all::add);
    }
    return all;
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
  void end(Duration grace) {
    long deadlineNanos = System.nanoTime() + grace.toNanos();
    List<ProcessHandle> asked = look();
    asked.forEach(ProcessHandle::destroy);
    while (asked.stream().anyMatch(ProcessHandle::isAlive)
        && System.nanoTime() - deadlineNanos < 0) {
      LockSupport.parkNanos(2_000_000);
    }
    // A killed process may linger as a zombie, so this ends when no new one turns up.
    Set<ProcessHandle> killed = new HashSet<>();
    for (List<ProcessHandle> found = look(); !killed.containsAll(found); found = look()) {
      found.stream().filter(killed::add).forEach(ProcessHandle::destroyForcibly);
    }
  }
}
