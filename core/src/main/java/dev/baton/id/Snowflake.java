package dev.baton.id;

import dev.baton.engine.id.FixedSnowflake;

/** IDs made of a time, a worker and a sequence, with no round trip for any of them. */
public interface Snowflake extends IdGenerator {
  /** In the standard layout. See {@link #of(SnowflakeLayout, int, int)}. */
  static Snowflake of(int datacenter, int worker) {
    return of(SnowflakeLayout.standard(), datacenter, worker);
  }

  /**
   * A generator that needs no Redis. You give each process its own worker, and must not restart one
   * with its clock set back. Within a process, the same arguments return the same generator.
   */
  static Snowflake of(SnowflakeLayout layout, int datacenter, int worker) {
    return FixedSnowflake.of(layout, datacenter, worker);
  }

  SnowflakeLayout layout();

  default SnowflakeLayout.Parts decode(long id) {
    return layout().decode(id);
  }
}
