package dev.baton.observe;

/**
 * One result of {@link Inspector#diagnose}.
 *
 * @param seen what is so
 * @param advice what that means for Baton, and what to do if anything
 */
public record Finding(Level level, String topic, String seen, String advice) {
  /** From the best to the worst. */
  public enum Level {
    OK,
    /** Worth mending, or safe only on a condition that the advice names. */
    WARNING,
    /** Baton cannot keep its guarantee here, or cannot work at all. */
    UNSAFE
  }
}
