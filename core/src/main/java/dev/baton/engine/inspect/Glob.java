package dev.baton.engine.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.internal.Inputs;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A pattern for names: {@code *} is any text, {@code ?} is one character, and the rest is text. */
final class Glob {
  private final String pattern;
  private final Pattern regex;

  Glob(String pattern) {
    Inputs.name("pattern", pattern);
    this.pattern = pattern;
    StringBuilder regex = new StringBuilder();
    String[] parts = pattern.split("\\*", -1);
    for (int i = 0; i < parts.length; i++) {
      String part =
          Stream.of(parts[i].split("\\?", -1)).map(Pattern::quote).collect(Collectors.joining("."));
      // The first fit of a middle part is as good as any, so it is never tried again.
      regex.append(i == 0 ? part : i < parts.length - 1 ? "(?>.*?" + part + ")" : ".*" + part);
    }
    this.regex = Pattern.compile(regex.toString(), Pattern.DOTALL);
  }

  boolean matches(String name) {
    return regex.matcher(name).matches();
  }

  /** Redis's patterns go by bytes and can be slow, so it gets only the part before any wildcard. */
  byte[] forRedis() {
    String prefix = pattern.split("[*?]", 2)[0];
    return (prefix.replaceAll("[\\\\\\[\\]]", "\\\\$0") + "*").getBytes(UTF_8);
  }
}
