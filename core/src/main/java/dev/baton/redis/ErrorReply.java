package dev.baton.redis;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Redis answered with an error, whose text is the message. The connection is still in step. */
public final class ErrorReply extends IOException {
  private static final long serialVersionUID = 1;

  public ErrorReply(@Nullable String text) {
    // An "unknown command" error quotes the arguments, which for AUTH are the password.
    super(String.valueOf(text).replaceFirst("(?s),? with args beginning with.*", ""));
  }

  /** The error as Redis worded it, without the leading minus sign. */
  public String text() {
    return String.valueOf(getMessage());
  }
}
