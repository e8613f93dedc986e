package dev.baton.conformance;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;

/** Work on a thread of its own, whose outcome a test collects. */
public final class Task<T> {
  public interface Work {
    void run() throws Exception;
  }

  private final FutureTask<T> outcome;
  private final Thread thread;

  private Task(ThreadFactory threads, Callable<T> work) {
    outcome = new FutureTask<>(work);
    thread = threads.newThread(outcome);
    thread.setDaemon(true);
    thread.start();
  }

  public static <T> Task<T> call(Callable<T> work) {
    return new Task<>(Thread::new, work);
  }

  public static <T> Task<T> call(ThreadFactory threads, Callable<T> work) {
    return new Task<>(threads, work);
  }

  /** Starts with its interrupt flag set, and runs {@code hook} where Baton would set it again. */
  public static <T> Task<T> interrupted(Runnable hook, Callable<T> work) {
    ThreadFactory threads =
        task ->
            new Thread(task) {
              @Override
              public void run() {
                super.interrupt();
                super.run();
              }

              @Override
              public void interrupt() {
                hook.run();
              }
            };
    return new Task<>(threads, work);
  }

  public static Task<Void> run(Work work) {
    return call(
        () -> {
          work.run();
          return null;
        });
  }

  public T result() throws Exception {
    return Scenario.resultOf(outcome);
  }

  public boolean isDone() {
    return outcome.isDone();
  }

  public boolean isParked() {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  public void interrupt() {
    thread.interrupt();
  }
}
