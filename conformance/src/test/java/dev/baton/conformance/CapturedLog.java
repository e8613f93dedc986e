package dev.baton.conformance;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What the Batons of this test log above DEBUG. Their threads are in the test's thread group. */
public final class CapturedLog extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("dev.baton");
  private final ThreadGroup test = Thread.currentThread().getThreadGroup();
  private final List<String> lines = new CopyOnWriteArrayList<>();

  public CapturedLog() {
    logger.addHandler(this);
  }

  /** Each starts with its level. */
  public List<String> lines() {
    return List.copyOf(lines);
  }

  @Override
  public void publish(LogRecord line) {
    if (test.parentOf(Thread.currentThread().getThreadGroup())) {
      lines.add(line.getLevel() + " " + line.getMessage());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
  }
}
