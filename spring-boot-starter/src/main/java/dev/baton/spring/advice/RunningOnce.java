package dev.baton.spring.advice;

import dev.baton.spring.RunOnce;
import dev.baton.spring.advice.Advisor.Rest;
import java.lang.reflect.Method;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;

/** {@link RunOnce} on one method. */
final class RunningOnce implements Advisor.Step {
  private final AdviceContext app;
  private final String job;
  private final List<Schedule> schedules;

  RunningOnce(RunOnce annotation, Method method, String defaultName, AdviceContext app) {
    this.app = app;
    this.job = annotation.value().isEmpty() ? defaultName : app.resolve(annotation.value());
    this.schedules =
        AnnotatedElementUtils.getMergedRepeatableAnnotations(
                method, Scheduled.class, Schedules.class)
            .stream()
            .map(scheduled -> Schedule.of(scheduled, app.values()))
            .toList();
    if (schedules.isEmpty() || method.getReturnType() != void.class) {
      throw new IllegalArgumentException("put @RunOnce beside @Scheduled, on a void method");
    }
  }

  @Override
  public @Nullable Object around(@Nullable Object[] arguments, Rest rest) throws Exception {
    Instant now = Instant.now();
    Instant firing =
        schedules.stream()
            .map(schedule -> schedule.firingAt(now))
            .max(Comparator.naturalOrder())
            .orElseThrow();
    app.unfinished().begin();
    try {
      app.baton().get().runOnce(job, firing, lease -> Running.under(lease, rest));
    } finally {
      app.unfinished().end();
    }
    return null;
  }
}
