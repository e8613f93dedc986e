package dev.baton.engine.table;

import dev.baton.engine.Timing;
import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * What a client says of itself in every table that it joins.
 *
 * @param inbox the start of the channels on which it hears of grants
 */
public record Terms(String namespace, Who who, String inbox, Timing timing, boolean skipRecovery) {
  /** An inbox that no other client has. */
  public static String newInbox(String namespace) {
    byte[] random = new byte[16];
    new SecureRandom().nextBytes(random);
    return namespace + ":inbox:" + HexFormat.of().formatHex(random);
  }

  /** The part of a channel that tells its client from all others. */
  public static String clientOf(String channel) {
    return channel.replaceFirst("(?s).*:inbox:(\\w+):\\d+", "$1");
  }

  /** On which every client of the namespace hears that a table has begun a new history. */
  public String channelOfAll() {
    return namespace + ":all";
  }

  public String channel(int shard) {
    return inbox + ":" + shard;
  }
}
