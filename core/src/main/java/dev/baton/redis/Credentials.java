package dev.baton.redis;

import org.jspecify.annotations.Nullable;

/** An ACL user and password. Without a user, it is the default one; without a password, no AUTH. */
public record Credentials(@Nullable String user, @Nullable String password) {
  @Override
  public String toString() {
    return (user == null ? "default" : user) + (password == null ? "" : ":***");
  }
}
