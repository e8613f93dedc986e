package dev.baton.spring.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.TriggerContext;
import org.springframework.scheduling.config.CronTask;
import org.springframework.scheduling.support.CronTrigger;

/**
 * How processes agree on the runs of one {@code @Scheduled}. Redis keeps the latest time that any
 * has claimed for the job, and a run needs a later one.
 */
interface Schedule {
  /** Never due again. */
  Duration NEVER = Duration.ofDays(365);

  /** Spring has fired the schedule. Returns the time that this firing stands for. */
  Instant fired(Instant now);

  /** When the firing can run, given the claim that stands. Empty if it has been served. */
  default Optional<Instant> dueAt(Instant firing, Instant claimed) {
    return firing.isAfter(claimed) ? Optional.of(Instant.EPOCH) : Optional.empty();
  }

  /** The time to claim for a run that starts now. */
  default Instant claimFor(Instant firing, Instant now) {
    return firing;
  }

  /** Whether the end of a run is claimed too, because the next counts from there. */
  default boolean claimsItsEnd() {
    return true;
  }

  /** Whether a new deployment runs it at once, as Spring alone would, though it is not due. */
  boolean restartsWithADeployment();

  /** Sees which time Spring has worked out, in the zone of its own clock. */
  final class Cron extends CronTrigger implements Schedule {
    private final Trigger trigger;
    private volatile Instant next = Instant.EPOCH;

    Cron(CronTask task) {
      super(task.getExpression());
      this.trigger = task.getTrigger();
    }

    @Override
    public @Nullable Instant nextExecution(TriggerContext context) {
      Instant time = trigger.nextExecution(context);
      next = time == null ? next : time;
      return time;
    }

    @Override
    public Instant fired(Instant now) {
      return next;
    }

    @Override
    public boolean restartsWithADeployment() {
      return false;
    }
  }

  /** Processes start at different times, so time is cut into periods that all of them share. */
  record Rate(Duration period, AtomicLong previous) implements Schedule {
    @Override
    public Instant fired(Instant now) {
      long millis = Math.max(1, period.toMillis());
      long start = now.toEpochMilli() / millis * millis;
      boolean nearlyNext = now.toEpochMilli() - start > millis * 9 / 10;
      // A timer that wavers around a boundary would otherwise meet one period twice, and miss one.
      return Instant.ofEpochMilli(
          previous.updateAndGet(last -> last == start && nearlyNext ? start + millis : start));
    }

    @Override
    public boolean claimsItsEnd() {
      return false;
    }

    @Override
    public boolean restartsWithADeployment() {
      return isLong(period);
    }
  }

  /** The delay counts from the end of the last run in any process. */
  record Delay(Duration delay) implements Schedule {
    @Override
    public Instant fired(Instant now) {
      return now;
    }

    @Override
    public Optional<Instant> dueAt(Instant firing, Instant claimed) {
      return delay.compareTo(NEVER) < 0 ? Optional.of(claimed.plus(delay)) : Optional.empty();
    }

    @Override
    public Instant claimFor(Instant firing, Instant now) {
      return now;
    }

    @Override
    public boolean restartsWithADeployment() {
      return isLong(delay);
    }
  }

  /** A shorter one is due soon enough anyway. */
  private static boolean isLong(Duration period) {
    return period.compareTo(Duration.ofMinutes(1)) >= 0;
  }
}
