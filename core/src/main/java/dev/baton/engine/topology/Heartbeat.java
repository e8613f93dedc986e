package dev.baton.engine.topology;

import dev.baton.engine.connection.ScriptCall;
import dev.baton.redis.Address;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * A heartbeat that Redis has answered, but that counts only if the node was still the primary
 * afterwards. A deposed primary may live on, and would answer just as readily.
 *
 * @param hasHadReplica whether a promoted replica could have taken the node's place
 * @param probe makes a call that writes to the table. Only the server that answered replies "k"
 * @param confirm says that the node was the primary after this heartbeat. It takes Sentinel's
 *     config epoch, which tells one spell as the primary from another, or else {@link #NO_EPOCH}
 */
public record Heartbeat(
    int shard,
    Address node,
    boolean hasHadReplica,
    Supplier<ScriptCall> probe,
    LongConsumer confirm) {
  public static final long NO_EPOCH = -1;
}
