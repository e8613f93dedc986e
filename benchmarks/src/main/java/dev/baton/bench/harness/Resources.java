package dev.baton.bench.harness;

import java.util.ArrayDeque;
import java.util.Deque;

/** What a workload has opened, to be closed in reverse order. */
public final class Resources implements AutoCloseable {
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  public <T extends AutoCloseable> T add(T resource) {
    opened.push(resource);
    return resource;
  }

  public void onClose(AutoCloseable action) {
    opened.push(action);
  }

  @Override
  public void close() {
    while (!opened.isEmpty()) {
      try {
        opened.pop().close();
      } catch (Exception e) {
        throw new IllegalStateException("could not clean up after the workload", e);
      }
    }
  }
}
