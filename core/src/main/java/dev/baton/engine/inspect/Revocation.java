package dev.baton.engine.inspect;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.runtime.Ticker;
import dev.baton.engine.table.Tokens;
import dev.baton.internal.Messages;
import dev.baton.observe.LockInfo;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/*
 * Ends one hold from outside. Redis only passes the word on, and frees nothing: it knows the turn
 * that a token belongs to, but not whether the lock has since passed to another thread in it.
 *
 * I1. The holder's process ends the hold only if the whole token is its present one.
 * I2. Every reply carries the unread notifications, so a holder that has not heard has not been renewed.
 */
record Revocation(LockListing listing, String name, long token, Ticker ticker) {
  private static final long POLL_MILLIS = 25;
  private static final long NO_HOLD = -1;

  /** Long enough for a live process to report a hand-over. */
  private static final long REPORT_NANOS = MILLISECONDS.toNanos(1000);

  boolean run() throws InterruptedException {
    long start = ticker.now();
    boolean sent = false;
    while (true) {
      LockInfo.Holder holder = holderOfTheTurn();
      long elapsed = ticker.now() - start;
      if (holder == null) {
        // A recovery hides a hold until its process has claimed it back.
        if (listing.recoveryLeft().isZero()) {
          return sent;
        } else if (!sent) {
          throw new RedisUnavailableException(
              "Redis is recovering, and does not know yet client holds " + Messages.quoted(name));
        }
      } else if (holder.token() > token
          || (holder.token() < token && !sent && elapsed > REPORT_NANOS)) {
        return false;
      } else if (elapsed > 3 * holder.client().lease().toNanos()) {
        throw new BatonException(
            Messages.plain(holder.label())
                + " does not answer the revocation; is its Baton older?");
      } else if (holder.token() == token) {
        send(token - Tokens.firstOf(Tokens.stampOf(token))); // Again each time: Redis may lose it.
        sent = true;
      } else if (!sent) {
        send(NO_HOLD); // Makes the process report this lock, however many others it has.
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private LockInfo.@Nullable Holder holderOfTheTurn() {
    return listing.locksNamed(name).stream()
        .flatMap(lock -> lock.holders().stream())
        .filter(holder -> Tokens.stampOf(holder.token()) == Tokens.stampOf(token))
        .findAny()
        .orElse(null);
  }

  private void send(long handOvers) {
    byte[] details = ByteBuffer.allocate(Double.BYTES).putDouble((double) handOvers).array();
    listing.entriesNamed(name).values().stream()
        .flatMap(entry -> entry.grants().stream())
        .filter(grant -> Tokens.stampOf(grant.token()) == Tokens.stampOf(token))
        .map(grant -> StoredLock.ticket(grant.session(), grant.request()))
        .forEach(ticket -> listing.script.ask(listing.shardOf(name), 'V', ticket, details));
  }
}
