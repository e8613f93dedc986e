package dev.baton.spring.jobs;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.internal.JobHooks;
import dev.baton.internal.Messages;
import dev.baton.lock.Lease;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.scheduling.TaskScheduler;

/*
 * Stands between Spring's scheduler and one schedule of a job. A firing only leaves a note. A thread
 * of its own then takes the job's lock, claims the firing, and hands the run back to the scheduler.
 *
 * I1. The scheduler's thread never waits for Redis, or for a run in another process.
 * I2. Only the latest firing is kept, and it is tried until it has run somewhere or another follows.
 * I3. The lock is held from before the claim until the run is over and its end is on record.
 */
final class Firings implements SchedulingAwareRunnable {
  private static final System.Logger LOG = System.getLogger("dev.baton");
  private static final Duration RETRY = Duration.ofMillis(250);

  /** By the claimant, a claim that is sent again knows that it has won already. */
  private record Firing(Instant time, long claimant) {}

  /** What the firings of all jobs share. */
  record Shared(
      Executor threads,
      Supplier<TaskScheduler> scheduler,
      Supplier<String> build,
      BooleanSupplier stopped) {}

  private final Job job;
  private final int number;
  private final Schedule schedule;
  private final Runnable method;
  private final boolean async;
  private final Shared shared;
  private final AtomicReference<@Nullable Firing> latest = new AtomicReference<>();
  private final AtomicBoolean working = new AtomicBoolean();

  // Only one thread works at a time.
  private boolean deploymentIsChecked;
  private boolean mustRun;
  private boolean warned;

  /** {@code async} is whether the method starts only after {@code method} has returned. */
  Firings(Job job, Schedule schedule, Runnable method, boolean async, Shared shared) {
    this.job = job;
    this.number = job.nextSchedule();
    this.schedule = schedule;
    this.method = method;
    this.async = async;
    this.shared = shared;
    this.deploymentIsChecked = !schedule.restartsWithADeployment();
  }

  @Override
  public void run() {
    latest.set(
        new Firing(schedule.fired(Instant.now()), UUID.randomUUID().getLeastSignificantBits()));
    startWorking();
  }

  private void startWorking() {
    if (latest.get() != null
        && !shared.stopped.getAsBoolean()
        && working.compareAndSet(false, true)) {
      shared.threads.execute(this::work);
    }
  }

  private void work() {
    try {
      while (latest.get() != null && !shared.stopped.getAsBoolean()) {
        Duration pause = attemptOrWarn();
        // In short steps, so that it notices a shutdown.
        for (Instant end = Instant.now().plus(pause);
            Instant.now().isBefore(end) && !shared.stopped.getAsBoolean(); ) {
          Thread.sleep(
              Math.max(
                  1, Math.min(RETRY.toMillis(), Duration.between(Instant.now(), end).toMillis())));
        }
      }
    } catch (InterruptedException shutdown) {
      latest.set(null);
    } finally {
      working.set(false);
      startWorking();
    }
  }

  private Duration attemptOrWarn() throws InterruptedException {
    try {
      Duration pause = attempt();
      warned = false;
      return pause;
    } catch (RuntimeException e) {
      if (!warned && !shared.stopped.getAsBoolean()) {
        LOG.log(
            Level.WARNING,
            "Job " + Messages.quoted(job.name()) + " cannot run yet, and Baton keeps trying: " + e);
      }
      warned = true;
      return RETRY;
    }
  }

  /** Returns how long to wait before the next attempt. */
  private Duration attempt() throws InterruptedException {
    Lease lease = job.lock().tryAcquire(Duration.ofSeconds(1)).orElse(null);
    try (lease) {
      Firing firing = latest.get();
      if (lease == null || firing == null) {
        return Duration.ZERO;
      }
      if (!deploymentIsChecked) {
        mustRun = job.isFirstOf(shared.build.get() + ":" + number);
        deploymentIsChecked = true;
      }
      JobHooks.Claim standing = job.claim(Instant.EPOCH, 0);
      mustRun |= standing.claimant() == firing.claimant;
      Instant now = Instant.now();
      Optional<Instant> due =
          mustRun ? Optional.of(now) : schedule.dueAt(firing.time, standing.time());
      if (due.isPresent() && due.get().isAfter(now)) {
        return Duration.between(now, due.get());
      }
      boolean runs =
          due.isPresent()
              && (job.claim(schedule.claimFor(firing.time, now), firing.claimant).claimant()
                      == firing.claimant
                  || mustRun);
      latest.compareAndSet(firing, null);
      mustRun = false;
      if (runs) {
        runUnder(lease);
      }
      return Duration.ZERO;
    }
  }

  private void runUnder(Lease lease) throws InterruptedException {
    Run run = new Run(lease, new CompletableFuture<>());
    AtomicBoolean begun = new AtomicBoolean();
    var unused = shared.scheduler.get().schedule(onScheduler(run, begun), Instant.EPOCH);
    // A scheduler that is shutting down drops what has yet to begin.
    while (!run.over().isDone()
        && !(shared.stopped.getAsBoolean() && begun.compareAndSet(false, true))) {
      try {
        run.over().get(RETRY.toMillis(), MILLISECONDS);
      } catch (TimeoutException | ExecutionException stillRunning) {
        // Looks again.
      }
    }
    if (schedule.claimsItsEnd()) {
      job.claim(Instant.now(), 0);
    }
  }

  private Runnable onScheduler(Run run, AtomicBoolean begun) {
    return new SchedulingAwareRunnable() {
      @Override
      public void run() {
        boolean handedOn = false;
        try {
          if (begun.compareAndSet(false, true) && run.isHeld()) {
            job.startRun(run);
            method.run();
            handedOn = async;
          } else {
            run.close();
          }
        } finally {
          if (!handedOn && job.takeRun() != null) {
            run.close(); // Other advice has kept the call from the method.
          }
        }
      }

      @Override
      public @Nullable String getQualifier() {
        return Firings.this.getQualifier();
      }
    };
  }

  @Override
  public @Nullable String getQualifier() {
    return method instanceof SchedulingAwareRunnable aware ? aware.getQualifier() : null;
  }

  @Override
  public String toString() {
    return method.toString();
  }
}
