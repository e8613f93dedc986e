package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Set;

/** One request, reply or message in RESP 2 or 3, byte for byte, understood just enough to sort. */
final class Frame {
  private static final Set<String> SCRIPTS = Set.of("eval", "evalsha");
  private static final Set<String> HANDSHAKES = Set.of("hello", "auth", "select");
  private static final Set<String> MESSAGES = Set.of("message", "pmessage", "smessage");
  private static final int LONGEST_VERB = 8;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream(128);
  private String verb = "";

  private Frame() {}

  static Frame read(InputStream in) throws IOException {
    Frame frame = new Frame();
    frame.copyValue(in, false);
    return frame;
  }

  byte[] bytes() {
    return bytes.toByteArray();
  }

  boolean isScript() {
    return SCRIPTS.contains(verb);
  }

  boolean isHandshake() {
    return HANDSHAKES.contains(verb);
  }

  boolean isMessage() {
    return MESSAGES.contains(verb);
  }

  private void copyValue(InputStream in, boolean isVerb) throws IOException {
    boolean outermost = bytes.size() == 0;
    int type = copyByte(in);
    int size = copyLine(in);
    switch (type) {
      case '$', '=', '!' -> copyString(in, size, isVerb);
      case '*', '>', '~', '%' -> {
        for (int i = 0; i < (type == '%' ? 2 * size : size); i++) {
          copyValue(in, outermost && i == 0);
        }
      }
      default -> {}
    }
  }

  private void copyString(InputStream in, int size, boolean isVerb) throws IOException {
    if (size < 0) {
      return;
    }
    byte[] content = in.readNBytes(size);
    bytes.writeBytes(content);
    copyLine(in);
    if (isVerb && size <= LONGEST_VERB) {
      verb = new String(content, ISO_8859_1).toLowerCase(Locale.ROOT);
    }
  }

  /** Returns the line as a size, which means something only after a type that has one. */
  private int copyLine(InputStream in) throws IOException {
    int size = 0;
    boolean nil = false;
    for (int next = copyByte(in); next != '\r'; next = copyByte(in)) {
      nil |= next == '-';
      size = size * 10 + next - '0';
    }
    copyByte(in);
    return nil ? -1 : size;
  }

  private int copyByte(InputStream in) throws IOException {
    int next = in.read();
    if (next < 0) {
      throw new EOFException();
    }
    bytes.write(next);
    return next;
  }
}
