package dev.baton.spring.advice;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.CronExpression;

/**
 * Spring does not tell a method which firing it is. This works it out, the same in every process.
 */
interface Schedule {
  Instant firingAt(Instant now);

  static Schedule of(Scheduled annotation, UnaryOperator<String> placeholders) {
    String cron = placeholders.apply(annotation.cron()).strip();
    if (cron.equals(Scheduled.CRON_DISABLED)) {
      return now -> now; // Only ever called by hand.
    } else if (!cron.isEmpty()) {
      String zone = placeholders.apply(annotation.zone());
      return new Cron(
          CronExpression.parse(cron), zone.isEmpty() ? ZoneId.systemDefault() : ZoneId.of(zone));
    }
    String text =
        placeholders.apply(annotation.fixedRateString() + annotation.fixedDelayString()).strip();
    long millis =
        text.isEmpty()
            ? annotation
                .timeUnit()
                .toMillis(Math.max(annotation.fixedRate(), annotation.fixedDelay()))
            : DurationFormatterUtils.detectAndParse(
                    text, DurationFormat.Unit.fromChronoUnit(annotation.timeUnit().toChronoUnit()))
                .toMillis();
    if (millis < 1) {
      throw new IllegalArgumentException(
          "@RunOnce needs a cron, or a rate or a delay of at least 1 ms");
    }
    return new Periodic(millis, new AtomicLong());
  }

  /** The latest time in the schedule. A timer may fire a moment early. */
  record Cron(CronExpression expression, ZoneId zone) implements Schedule {
    private static final Duration EARLY = Duration.ofMillis(250);
    private static final Duration FURTHEST_BACK = Duration.ofDays(3000);

    @Override
    public Instant firingAt(Instant now) {
      ZonedDateTime limit = now.plus(EARLY).atZone(zone);
      ZonedDateTime latest = null;
      for (Duration back = Duration.ofSeconds(1);
          latest == null && back.compareTo(FURTHEST_BACK) < 0;
          back = back.multipliedBy(2)) {
        for (ZonedDateTime next = expression.next(limit.minus(back));
            next != null && !next.isAfter(limit);
            next = expression.next(next)) {
          latest = next;
        }
      }
      return latest == null ? now : latest.toInstant();
    }
  }

  /** Processes start at different times, so time is cut into periods that all of them share. */
  record Periodic(long millis, AtomicLong previous) implements Schedule {
    @Override
    public Instant firingAt(Instant now) {
      long start = now.toEpochMilli() / millis * millis;
      boolean nearlyNext = now.toEpochMilli() - start > millis * 9 / 10;
      // A timer that wavers around a boundary would otherwise meet one period twice, and miss the
      // next.
      return Instant.ofEpochMilli(
          previous.updateAndGet(last -> last == start && nearlyNext ? start + millis : start));
    }
  }
}
