package dev.baton.engine.connection;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.runtime.UnsafeServerException;
import dev.baton.internal.Messages;
import dev.baton.redis.Address;
import dev.baton.redis.ErrorReply;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sorts what goes wrong into what passes by itself and what someone has to mend. */
public final class RedisErrors {
  // Redis 6.2 wraps a script's errors in its own words, so these are searched for, not matched.
  private static final Pattern PASSING =
      Pattern.compile(
          "\\b(LOADING|BUSY|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|MOVED|ASK|NOREPLICAS|MISCONF"
              + "|OOM|NOSCRIPT|UNBLOCKED)\\b|max number of clients|non local key");
  private static final Pattern SIGN_IN =
      Pattern.compile("\\b(WRONGPASS|NOAUTH)\\b|invalid password|without any password configured");
  private static final Pattern FORBIDDEN =
      Pattern.compile("\\bNOPERM\\b|ACL failure|user executing the script can't");

  private static final Pattern ASK = Pattern.compile("ASK \\d+ (.*):(\\d+)");
  private static final Pattern MOVED = Pattern.compile("MOVED \\d+ (.*):(\\d+)");

  private RedisErrors() {}

  /** A {@link RedisUnavailableException} if trying again may help. */
  public static BatonException explain(Address node, Throwable failure) {
    String redis = "Redis at " + node;
    if (!(failure instanceof IOException)) {
      return new RedisUnavailableException(
          "Baton failed while talking to " + redis + ", and reconnects (" + failure + ")", failure);
    }
    if (!(failure instanceof ErrorReply reply)) {
      return new RedisUnavailableException(
          redis + " did not answer (" + rootCause(failure) + ")", failure);
    }
    String text = Messages.plain(reply.text());
    int unsafe = text.indexOf("BATON UNSAFE ");
    if (unsafe >= 0) {
      return new UnsafeServerException(
          redis + ": " + text.substring(unsafe + "BATON UNSAFE ".length()));
    }
    int own = text.indexOf("BATON ");
    if (own >= 0) {
      return new BatonException(redis + ": " + text.substring(own + "BATON ".length()));
    }
    if (PASSING.matcher(text).find()) {
      return new RedisUnavailableException(redis + " cannot serve now (" + text + ")", failure);
    }
    if (SIGN_IN.matcher(text).find()) {
      return new BatonException(redis + " did not accept the user and password (" + text + ")");
    }
    if (FORBIDDEN.matcher(text).find()) {
      return new BatonException(redis + " denies a permission that Baton needs (" + text + ")");
    }
    return new BatonException(redis + " refused Baton (" + text + ")", failure);
  }

  /** Whether the user or the host does not allow the command at all. */
  public static boolean isDenial(ErrorReply reply) {
    return reply.text().matches("(?s).*(NOPERM|nknown command).*");
  }

  /** Whether the node has become a replica, so that its address should be dialled afresh. */
  public static boolean demoted(ErrorReply reply) {
    return reply.text().contains("READONLY");
  }

  /** The node to which a slot on the move has sent one call, if that is what the error says. */
  public static @Nullable Address askedTo(Address node, ErrorReply reply) {
    return target(node, ASK.matcher(reply.text()));
  }

  /** The node that now has the slot, if that is what the error says. */
  public static @Nullable Address movedTo(Address node, ErrorReply reply) {
    return target(node, MOVED.matcher(reply.text()));
  }

  private static @Nullable Address target(Address node, Matcher error) {
    return error.matches() ? PlainCommands.seenFrom(node, error.group(1), error.group(2)) : null;
  }

  private static String rootCause(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    // Jedis keeps the reason why each address failed as a suppressed exception.
    return String.valueOf(root.getSuppressed().length > 0 ? root.getSuppressed()[0] : root);
  }
}
