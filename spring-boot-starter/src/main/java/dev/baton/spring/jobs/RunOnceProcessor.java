package dev.baton.spring.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.spring.RunOnce;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.system.ApplicationHome;
import org.springframework.context.ApplicationContext;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.scheduling.config.CronTask;
import org.springframework.scheduling.config.FixedDelayTask;
import org.springframework.scheduling.config.FixedRateTask;
import org.springframework.scheduling.config.OneTimeTask;
import org.springframework.scheduling.config.ScheduledTask;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.scheduling.config.Task;

/**
 * Spring's own processor of {@code @Scheduled}, which still reads the schedule and times it. The
 * tasks of {@link RunOnce} methods are wrapped as it registers them.
 */
public final class RunOnceProcessor extends ScheduledAnnotationBeanPostProcessor {
  private final Registrar registrar;
  private final ExecutorService threads = Executors.newCachedThreadPool(newThreads());
  private volatile boolean stopped;
  private @Nullable ApplicationContext context;

  RunOnceProcessor() {
    this(new Registrar());
  }

  private RunOnceProcessor(Registrar registrar) {
    super(registrar);
    this.registrar = registrar;
  }

  private static ThreadFactory newThreads() {
    CustomizableThreadFactory factory = new CustomizableThreadFactory("baton-job-");
    factory.setDaemon(true);
    return factory;
  }

  @Override
  public void setApplicationContext(ApplicationContext context) {
    super.setApplicationContext(context);
    this.context = context;
  }

  @Override
  protected void processScheduled(Scheduled scheduled, Method method, Object bean) {
    if (!AnnotatedElementUtils.hasAnnotation(method, RunOnce.class)) {
      super.processScheduled(scheduled, method, bean);
      return;
    }
    Class<?> type = AopProxyUtils.ultimateTargetClass(bean);
    Job job = requireNonNull(context).getBean(ScheduledJobs.class).of(bean, method);
    boolean async =
        bean instanceof Advised advised
            && Stream.of(advised.getAdvisors())
                .anyMatch(
                    advisor ->
                        advisor instanceof AsyncAnnotationAdvisor each
                            && AopUtils.canApply(each, type))
            && (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class));
    Firings.Shared shared =
        new Firings.Shared(
            threads,
            () -> requireNonNull(registrar.getScheduler()),
            () -> checksumOfCode(type),
            () -> stopped);
    registrar.wrapper.set((schedule, task) -> new Firings(job, schedule, task, async, shared));
    try {
      super.processScheduled(scheduled, method, bean);
    } finally {
      registrar.wrapper.remove();
    }
  }

  /** Tells one build of the application from another: by its jar, or by its folder of classes. */
  private static String checksumOfCode(Class<?> type) {
    File source = new ApplicationHome(type).getSource();
    CRC32 checksum = new CRC32();
    try (Stream<Path> files = source == null ? Stream.empty() : Files.walk(source.toPath())) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        Files.copy(file, new CheckedOutputStream(OutputStream.nullOutputStream(), checksum));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Long.toHexString(checksum.getValue());
  }

  @Override
  public void onApplicationEvent(ApplicationContextEvent event) {
    stopped |= event instanceof ContextClosedEvent && event.getApplicationContext().equals(context);
    super.onApplicationEvent(event);
  }

  /** Lets the runs that have just ended put that on record. */
  public void awaitRuns(Duration timeout) throws InterruptedException {
    stopped = true;
    threads.shutdown();
    threads.awaitTermination(timeout.toMillis(), MILLISECONDS);
  }

  private static final class Registrar extends ScheduledTaskRegistrar {
    /** Set while the tasks of a job are registered. */
    @SuppressWarnings("ThreadLocalUsage")
    final ThreadLocal<BiFunction<Schedule, Runnable, Runnable>> wrapper = new ThreadLocal<>();

    @Override
    public @Nullable ScheduledTask scheduleCronTask(CronTask task) {
      if (wrapper.get() == null) {
        return super.scheduleCronTask(task);
      }
      Schedule.Cron cron = new Schedule.Cron(task);
      return super.scheduleCronTask(new CronTask(wrap(cron, task), cron));
    }

    @Override
    public @Nullable ScheduledTask scheduleFixedRateTask(FixedRateTask task) {
      Duration period = task.getIntervalDuration();
      Schedule rate =
          period.compareTo(Schedule.NEVER) < 0
              ? new Schedule.Rate(period, new AtomicLong())
              : new Schedule.Delay(period);
      return super.scheduleFixedRateTask(
          wrapper.get() == null
              ? task
              : new FixedRateTask(wrap(rate, task), period, task.getInitialDelayDuration()));
    }

    @Override
    public @Nullable ScheduledTask scheduleFixedDelayTask(FixedDelayTask task) {
      Duration delay = task.getIntervalDuration();
      return super.scheduleFixedDelayTask(
          wrapper.get() == null
              ? task
              : new FixedDelayTask(
                  wrap(new Schedule.Delay(delay), task), delay, task.getInitialDelayDuration()));
    }

    @Override
    public @Nullable ScheduledTask scheduleOneTimeTask(OneTimeTask task) {
      return super.scheduleOneTimeTask(
          wrapper.get() == null
              ? task
              : new OneTimeTask(
                  wrap(new Schedule.Delay(Schedule.NEVER), task), task.getInitialDelayDuration()));
    }

    private Runnable wrap(Schedule schedule, Task task) {
      return wrapper.get().apply(schedule, task.getRunnable());
    }
  }
}
