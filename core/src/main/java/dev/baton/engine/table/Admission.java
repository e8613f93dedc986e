package dev.baton.engine.table;

/*
 * Whether this client may be granted anything in a table, and its return there after a loss.
 *
 * I1. It is admitted from when the table has admitted it and it has the roster, until its lease runs out.
 * I2. It returns only in a confirmed session, once all its claims are in. Only if it is admitted
 *     then does it vouch that the rosters lead to every holder.
 * I3. It does not return within a margin of losing its lease, or of the departure of a client that
 *     drew from a counter. Holders need that time to stop, and IDs to be stored.
 */
final class Admission {
  private enum Return {
    NOT_SENT,
    SENT,
    NEEDS_ROSTER,
    COUNTED
  }

  final Roster roster = new Roster();
  private final byte[] id;
  private final long marginNanos;
  private boolean admitted;
  private Return state = Return.NOT_SENT;
  private boolean hasMargin;
  private long marginEndNanos;

  Admission(ClientConfig config) {
    this.id = config.id();
    this.marginNanos = config.timing().marginNanos();
  }

  boolean isAdmitted() {
    return admitted;
  }

  void joined(Reply reply) {
    admitted &= reply.admitted();
  }

  void rosterChanged(Roster.Change change, long now) {
    admitted |= change == Roster.Change.APPLIED || change == Roster.Change.IDS_UNSTORED;
    if (change == Roster.Change.IDS_UNSTORED) {
      startMargin(now);
    }
  }

  void leaseRanOut(long now) {
    if (admitted) {
      startMargin(now);
    }
    admitted = false;
  }

  /** Once it has sent its leave, others may have been admitted without its knowledge. */
  void left() {
    admitted = false;
  }

  boolean hasReturned() {
    return state == Return.COUNTED;
  }

  private void startMargin(long now) {
    hasMargin = true;
    marginEndNanos = now + marginNanos;
  }

  boolean isInMargin(long now) {
    return hasMargin && now - marginEndNanos < 0;
  }

  boolean mayReturn(long now) {
    return (state == Return.NOT_SENT || state == Return.NEEDS_ROSTER) && !isInMargin(now);
  }

  byte[] startReturn() {
    byte[] details = roster.forReturn(id, admitted, state == Return.NEEDS_ROSTER);
    state = Return.SENT;
    return details;
  }

  /** If it did not count, or may not have, the next one has the whole roster. */
  void endReturn(boolean counted) {
    state = counted ? Return.COUNTED : Return.NEEDS_ROSTER;
  }

  void endSession() {
    roster.stamp = 0;
    state = Return.NOT_SENT;
  }
}
