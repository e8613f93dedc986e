package dev.baton.conformance;

import dev.baton.lock.Election;
import java.util.List;

/** Writes what it is told to a log that all candidates share. */
public record Candidate(String name, List<String> log) implements Election.Listener {
  @Override
  public void elected(long term) {
    log.add(name + " starts");
  }

  @Override
  public void deposed() {
    log.add(name + " stops");
  }
}
