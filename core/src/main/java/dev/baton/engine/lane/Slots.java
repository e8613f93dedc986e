package dev.baton.engine.lane;

/** Where the shards of a namespace lie. Part of the stored format. */
public final class Slots {
  /** How many shards a namespace has when it is created on a Cluster. */
  static final int SHARDS = 16;

  // One hash tag in each sixteenth of the slots, so that the shards spread as the slots do.
  private static final int[] TAGS = {0, 18, 3, 61, 58, 19, 2, 60, 59, 102, 1, 63, 49, 103, 62, 48};
  private static final int[] SLOTS = {
    13907, 511, 1584, 2369, 3387, 4574, 5649, 6496, 7450, 8465, 9842, 10499, 11819, 12592, 14626,
    15882
  };

  private Slots() {}

  /** What every key of the shard starts with. */
  public static String prefix(String namespace, int shard) {
    return namespace + ":{" + TAGS[shard] + "}:";
  }

  /** The shard, among {@code shards}, of a name with this {@link String#hashCode}. */
  public static int shardOf(int hash, int shards) {
    return (int) ((Integer.toUnsignedLong(hash * 0x9E3779B9) * shards) >>> 32);
  }

  static int slotOf(int shard) {
    return SLOTS[shard];
  }
}
