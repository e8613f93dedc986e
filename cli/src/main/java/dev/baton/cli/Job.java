package dev.baton.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.LeaseLostException;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/*
 * A command that runs under a lease.
 *
 * I1. A lost lock passes on once the onLost listener has returned, or a margin later at the
 *     earliest. The listener kills the command's processes within half of that.
 * I2. If this process dies or freezes, the guard does so in its place.
 * I3. The lease is not closed while a command that was stopped has processes left.
 */
final class Job {
  private static final List<String> STOP_SIGNALS = List.of("HUP", "INT", "TERM");
  private static final List<String> OTHER_SIGNALS = List.of("USR1", "USR2");

  private final List<String> command;
  private final ProcessTree tree = new ProcessTree(UUID.randomUUID().toString());
  private final Thread caller = Thread.currentThread();
  private @Nullable Process process;
  private @Nullable Guard guard;
  private int stopSignal;

  Job(List<String> command) {
    this.command = command;
  }

  /** Until the command has started, a signal to stop interrupts the thread that made this job. */
  void takeOverSignals() {
    STOP_SIGNALS.forEach(name -> Signals.handle(name, number -> signalled(name, number)));
    OTHER_SIGNALS.forEach(name -> Signals.handle(name, number -> signalled(name, 0)));
  }

  synchronized int stopSignal() {
    return stopSignal;
  }

  private synchronized void signalled(String name, int stopNumber) {
    stopSignal = stopNumber > 0 ? stopNumber : stopSignal;
    if (process == null || guard == null) {
      if (stopNumber > 0) {
        caller.interrupt();
      }
    } else if (!(name.equals("INT") && guard.wasInterruptedToo())) {
      Signals.send(name, process);
    }
  }

  /** Returns the command's exit code. */
  int run(Lease held, Duration lease) throws IOException, InterruptedException {
    try (Guard watching = new Guard(tree, lease)) {
      Process started;
      try {
        started = start(held, watching);
      } catch (IOException e) {
        String cause = String.valueOf(e.getMessage());
        Terminal.complain(cause);
        return cause.contains("No such file") ? Exit.NOT_FOUND : Exit.CANNOT_RUN;
      }
      held.onLost(reason -> tree.end(graceAfter(reason, lease)));
      watching.beat(started);
      if (!started.waitFor(lease.toMillis() / 20, MILLISECONDS)) {
        tree.rehearse();
      }
      do {
        watching.beat(started);
      } while (!started.waitFor(lease.toMillis() / 20, MILLISECONDS));
      if (!held.isHeld()) {
        tree.end(graceAfter(LossReason.EXPIRED, lease));
      } else if (stopSignal() > 0 && started.exitValue() > Exit.SIGNALLED) {
        tree.end(lease.dividedBy(4));
      }
      if (watching.hasStruck()) {
        throw new LeaseLostException(
            "the command was ended, because baton stood still for half a lease",
            LossReason.EXPIRED);
      }
      return started.exitValue();
    }
  }

  private synchronized Process start(Lease held, Guard watching)
      throws IOException, InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
    Map<String, String> environment = builder.environment();
    environment.put("BATON_TOKEN", Long.toString(held.token()));
    tree.mark(environment);
    String locale = System.getProperty("baton.locale"); // What bin/baton has replaced.
    if (locale != null) {
      environment.compute("LC_ALL", (variable, ours) -> locale.isEmpty() ? null : locale);
    }
    held.ensureHeld();
    Process started = builder.start();
    tree.add(started.toHandle());
    guard = watching;
    process = started;
    return started;
  }

  /** A revoked lock waits for its holder, for up to a lease. An expired one waits a tenth. */
  private static Duration graceAfter(LossReason reason, Duration lease) {
    return lease.dividedBy(reason == LossReason.REVOKED ? 4 : 40);
  }
}
