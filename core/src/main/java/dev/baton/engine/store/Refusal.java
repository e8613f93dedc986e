package dev.baton.engine.store;

import dev.baton.BatonException;

/** Why a wait ended without the lock. */
public sealed interface Refusal {
  /** Someone else has it. */
  record Busy(String holder, long heldNanos, int waiting) implements Refusal {}

  /** Redis did not say. */
  record Unanswered() implements Refusal {}

  /** Asking again will not help. */
  record Failed(BatonException cause) implements Refusal {}

  /** The caller stopped waiting. */
  record Withdrawn() implements Refusal {}

  /** The wait could never end. */
  record Deadlock(String cycle) implements Refusal {}
}
