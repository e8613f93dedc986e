package dev.baton.testkit;

import java.io.IOException;

/** Daemon threads that each serve one stream, for as long as it lasts. */
final class Threads {
  private Threads() {}

  interface Work {
    void run() throws IOException, InterruptedException;
  }

  static Thread start(String name, Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException | InterruptedException expected) {
                // The stream was closed or broke, which is how such a thread ends.
              }
            },
            "testkit-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
