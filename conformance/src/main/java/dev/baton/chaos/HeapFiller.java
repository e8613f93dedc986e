package dev.baton.chaos;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.baton.testkit.ChildJvm;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a worker's heap full from one line of its standard input to the next. While the heap is
 * full, nothing here needs memory or a class that is not yet loaded.
 */
final class HeapFiller {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** The end of the input looks like silence, so a worker whose parent has gone needs a limit. */
  private static final long MAX_FULL_NANOS = PATIENCE.toNanos();

  /** The heap is full long before. The filling thread may just not get its turn to find out. */
  private static final long MAX_FILLING_NANOS = Duration.ofSeconds(40).toNanos();

  private static final int LARGEST_CHUNK = 1 << 18;
  private static final byte[] DONE = "done\n".getBytes(US_ASCII);

  private final OutputStream parent = new FileOutputStream(FileDescriptor.out);

  /** Each chunk's first element is the chunk before it. */
  private volatile Object @Nullable [] chunks;

  private volatile boolean wanted;
  private volatile boolean full;

  /** The parent's side: fills a worker's heap, and returns the repair that frees it. */
  static Fault.Repair inflict(ChildJvm worker, Random random) throws InterruptedException {
    long extraMillis = random.nextLong(Plan.LEASE.toMillis());
    toggle(worker);
    return () -> {
      Thread.sleep(extraMillis);
      toggle(worker);
    };
  }

  private static void toggle(ChildJvm worker) throws InterruptedException {
    try {
      worker.send("");
      worker.readLine(PATIENCE);
    } catch (IllegalStateException e) {
      // A crash is a finding, which the trial reports. The output ends just before the process.
      Thread.sleep(200);
      if (worker.isAlive()) {
        throw e;
      }
    }
  }

  /**
   * The worker's side, once the first line has been read. Returns with the heap free and the second
   * line not yet answered.
   */
  void fillUntilNextLine() throws IOException, InterruptedException {
    long beganNanos = System.nanoTime();
    link();
    wanted = true;
    full = false;
    // An allocation can wait without end behind other threads' collections, so the thread that
    // frees the heap must make none.
    Thread filling = new Thread(this::keepFull);
    filling.start();
    while (!full && System.nanoTime() - beganNanos < MAX_FILLING_NANOS) {
      Thread.sleep(20);
    }
    answer();
    while (System.in.available() == 0 && System.nanoTime() - beganNanos < MAX_FULL_NANOS) {
      Thread.sleep(20);
    }
    wanted = false;
    chunks = null;
    filling.join();
    chunks = null;
    int unused = System.in.read();
  }

  /** Lets the parent go on. */
  void answer() throws IOException {
    parent.write(DONE, 0, DONE.length);
  }

  /** The first call of a method may load a class, which takes memory. */
  private void link() throws IOException, InterruptedException {
    parent.write(DONE, 0, 0);
    int unused = System.in.available();
    Thread.sleep(0);
    LockSupport.parkNanos(1);
  }

  private void keepFull() {
    fill(LARGEST_CHUNK);
    full = true;
    while (wanted) {
      LockSupport.parkNanos(20_000_000);
      // Threads that fail let go of memory.
      fill(64);
    }
  }

  private void fill(int largest) {
    for (int length = largest; length > 0; length /= 64) {
      try {
        while (wanted) {
          Object[] chunk = new Object[length];
          chunk[0] = chunks;
          chunks = chunk;
        }
      } catch (OutOfMemoryError full) {
        // Smaller chunks may still fit.
      }
    }
  }
}
