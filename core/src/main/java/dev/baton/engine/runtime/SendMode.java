package dev.baton.engine.runtime;

/** How much of the I/O the thread that has something to send takes on. */
public enum SendMode {
  /** None: for the timer and I/O threads. */
  QUEUE,
  /** None. It goes with the next write, or within a millisecond. */
  LATER,
  /** It may write the batch, but waits for no reply. */
  WRITE,
  /** It would block anyway, so it may also read the reply: a lone caller switches no thread. */
  WRITE_AND_READ
}
