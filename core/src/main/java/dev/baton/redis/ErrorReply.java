package dev.baton.redis;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Redis answered with an error, whose text is the message. The connection is still in step. */
public final class ErrorReply extends IOException {
  private static final long serialVersionUID = 1;

  private final String text;

  public ErrorReply(@Nullable String text) {
    super(text);
    this.text = String.valueOf(text);
  }

  /** The error as Redis worded it, without the leading minus sign. */
  public String text() {
    return text;
  }
}
