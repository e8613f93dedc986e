package dev.baton.conformance;

import java.util.List;

/** The rights without which Baton does not connect. */
public final class SmallestAcl {
  public static final List<String> COMMANDS =
      List.of(
          "eval", "evalsha", "info", "time", "exists", "type", "hget", "hmget", "hset", "hdel",
          "hscan");

  private SmallestAcl() {}

  public static String rules(String namespace) {
    return "~" + namespace + ":* +" + String.join(" +", COMMANDS);
  }
}
