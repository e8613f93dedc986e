package dev.baton.engine.lane;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.Inputs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of one kind, such as rate limits, spread over a namespace's shards. */
public final class Keyspace {
  private final char kind;
  private final List<Courier> couriers = new ArrayList<>();
  private final List<byte[]> prefixes = new ArrayList<>();

  public Keyspace(Router router, String namespace, int shards, char kind, @Nullable Script script) {
    this.kind = kind;
    for (int shard = 0; shard < shards; shard++) {
      couriers.add(new Courier(router, shard, script));
      prefixes.add(Slots.prefix(namespace, shard).getBytes(UTF_8));
    }
  }

  /** The keys of one limiter or cache. Checks the name, which messages call {@code what}. */
  public Family family(String what, String name) {
    return new Family(name, Inputs.name(what, name).length);
  }

  /** Keys that share a name. Its length is part of each key, so no two families' keys can meet. */
  public final class Family {
    private final int hash;
    private final byte[] stem;

    private Family(String name, int bytes) {
      this.hash = 31 * name.hashCode();
      this.stem = (kind + "" + bytes + ":" + name + ":").getBytes(UTF_8);
    }

    public Courier courier(String key) {
      return couriers.get(shardOf(key));
    }

    /** Checks the user's key, and returns the one in Redis. */
    public byte[] key(String key) {
      byte[] own = Inputs.name("key", key);
      byte[] prefix = prefixes.get(shardOf(key));
      byte[] whole = Arrays.copyOf(prefix, prefix.length + stem.length + own.length);
      System.arraycopy(stem, 0, whole, prefix.length, stem.length);
      System.arraycopy(own, 0, whole, prefix.length + stem.length, own.length);
      return whole;
    }

    private int shardOf(String key) {
      return Slots.shardOf(hash + key.hashCode(), couriers.size());
    }
  }
}
