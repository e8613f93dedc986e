package dev.baton.bench.harness;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.HashMap;
import java.util.Map;

/** What this JVM's threads have allocated, leaving out the one that plays the network. */
final class Allocation {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final Map<Long, Long> bytesByThread = new HashMap<>();

  Allocation() {
    for (ThreadInfo thread : THREADS.getThreadInfo(THREADS.getAllThreadIds())) {
      if (thread != null && !thread.getThreadName().equals("long-link")) {
        bytesByThread.put(
            thread.getThreadId(), THREADS.getThreadAllocatedBytes(thread.getThreadId()));
      }
    }
  }

  long bytesSince(Allocation earlier) {
    return bytesByThread.entrySet().stream()
        .mapToLong(
            now ->
                Math.max(0, now.getValue() - earlier.bytesByThread.getOrDefault(now.getKey(), 0L)))
        .sum();
  }
}
