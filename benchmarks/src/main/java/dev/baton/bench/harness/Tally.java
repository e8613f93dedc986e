package dev.baton.bench.harness;

import org.HdrHistogram.Histogram;

/** What one thread did in one round. */
public final class Tally {
  final Histogram waitNanos = new Histogram(2);
  long operations;

  /** The operations that were done before the round's time was up. */
  long inTime;

  Tally() {}

  public void count(long done) {
    operations += done;
  }

  /** Records a wait that began at {@code startNanos} and ends now. */
  public void waitedSince(long startNanos) {
    waitNanos.recordValue(System.nanoTime() - startNanos);
  }
}
