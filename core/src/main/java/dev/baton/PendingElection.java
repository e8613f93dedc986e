package dev.baton;

import dev.baton.lock.Election;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An election from before Redis was there. It campaigns once Redis is, unless it was closed. */
final class PendingElection implements Election {
  private final Start start;
  private final String name;
  private final Listener listener;
  private @Nullable Election real;
  private boolean closed;

  PendingElection(Start start, String name, Listener listener) {
    this.start = start;
    this.name = name;
    this.listener = listener;
  }

  /** Safe to repeat. */
  synchronized void launch(Engine engine) {
    if (real == null && !closed) {
      real = engine.locks.election(name, listener);
    }
  }

  @Override
  public boolean isLeader() {
    Election election = launched();
    return election != null && election.isLeader();
  }

  @Override
  public Optional<Leader> leader() {
    return start.await().locks.leader(name);
  }

  @Override
  public void stepDown() {
    Election election = launched();
    if (election != null) {
      election.stepDown();
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    Election election = launched();
    if (election != null) {
      election.close();
    }
  }

  /** Waits for a launch in progress, whose listener may be the caller. */
  private synchronized @Nullable Election launched() {
    return real;
  }
}
