package dev.baton.engine.lane;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.redis.Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Follows a host name past the JVM's DNS cache, which keeps an answer for 30 s: longer than a
 * recovery. That cache tells upper case from lower, and neither DNS nor TLS does. So each lookup
 * spells the name anew, and that spelling is dialled while the usual one has an outdated answer.
 */
final class HostLookup {
  private static final int SPELLINGS = 1024;

  private final Address endpoint;
  private int spelling = ThreadLocalRandom.current().nextInt(SPELLINGS);
  private long lookedUpNanos = System.nanoTime();
  private @Nullable InetAddress outdated;
  private Address latest;

  HostLookup(Address endpoint) {
    this.endpoint = endpoint;
    this.latest = endpoint;
  }

  /** Whether the JVM's cache was outdated at the last lookup. */
  boolean hasMoved() {
    return !latest.equals(endpoint);
  }

  boolean isOld() {
    return System.nanoTime() - lookedUpNanos > SECONDS.toNanos(1);
  }

  /** The address to dial, to get where a process that starts now would. */
  Address now() {
    lookedUpNanos = System.nanoTime();
    if (endpoint.equals(Address.UNDISCLOSED)) {
      return endpoint;
    }
    try {
      InetAddress cached = InetAddress.getByName(endpoint.host());
      String name = nextSpelling();
      if (!List.of(InetAddress.getAllByName(name)).contains(cached)) {
        outdated = cached;
        latest = new Address(name, endpoint.port());
      } else if (!cached.equals(outdated)) {
        latest = endpoint;
      }
    } catch (UnknownHostException e) {
      // While the name has no answer, no process that starts now gets anywhere.
    }
    return latest;
  }

  private String nextSpelling() {
    spelling = (spelling + 1) % SPELLINGS;
    String name = spelled(spelling);
    return name.equals(endpoint.host()) ? spelled(++spelling) : name;
  }

  private String spelled(int bits) {
    StringBuilder name = new StringBuilder();
    for (char c : endpoint.host().toCharArray()) {
      name.append((bits & 1) == 1 ? Character.toUpperCase(c) : Character.toLowerCase(c));
      bits >>= Character.isLetter(c) ? 1 : 0;
    }
    return name.toString();
  }
}
