package dev.baton.engine.connection;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** A Lua script, joined from source files that lie beside a class. */
public final class Script {
  final byte[] source;
  final byte[] sha;

  /** Whether its reply is true only of the server that its last argument describes. */
  boolean checksTheServer;

  public Script(Class<?> beside, List<String> files) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (String file : files) {
      try (InputStream in = requireNonNull(beside.getResourceAsStream(file), file)) {
        in.transferTo(joined);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    source = joined.toByteArray();
    try {
      byte[] digest = MessageDigest.getInstance("SHA-1").digest(source);
      sha = HexFormat.of().formatHex(digest).getBytes(US_ASCII);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-1", e);
    }
  }

  public Script checkingTheServer() {
    checksTheServer = true;
    return this;
  }
}
