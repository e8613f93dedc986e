package dev.baton.lock;

/** Why a lease ended before its holder closed it. */
public enum LossReason {
  /** No heartbeat was confirmed in time: Redis was out of reach, or this process stood still. */
  EXPIRED,
  /** The hold reached its {@link LockOptions#maxHold}. */
  MAX_HOLD,
  /** Redis no longer had the hold, and did not take it back. */
  FORGOTTEN,
  /** The {@code Baton} was closed. */
  CLOSED,
  /** The old library's key, taken through a {@link Bridge}, was gone or someone else's. */
  BRIDGE_LOST,
  /** An operator ended the hold: see {@link dev.baton.observe.Inspector#revoke}. */
  REVOKED
}
