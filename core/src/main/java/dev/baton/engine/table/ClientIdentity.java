package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/**
 * How a client describes itself to others.
 *
 * @param label how messages name it
 * @param application may be empty
 */
public record ClientIdentity(String label, String application, String host, long pid) {
  public static ClientIdentity thisProcess(String application, boolean showsHost) {
    String host = hostName();
    long pid = ProcessHandle.current().pid();
    String name =
        application.isEmpty() ? host : showsHost ? application + " on " + host : application;
    return new ClientIdentity(name + " (pid " + pid + ")", application, host, pid);
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unnamed host";
    }
  }

  /** Reads what {@link #details} wrote. A session may have stored none. */
  public static ClientIdentity read(String label, ByteBuffer details) {
    if (!details.hasRemaining()) {
      return new ClientIdentity(label, label, "", 0);
    }
    long pid = details.getLong();
    String hostThenApplication = UTF_8.decode(details).toString();
    int end = hostThenApplication.indexOf(0);
    return new ClientIdentity(
        label, hostThenApplication.substring(end + 1), hostThenApplication.substring(0, end), pid);
  }

  byte[] details() {
    byte[] text = (host + '\0' + application).getBytes(UTF_8);
    return ByteBuffer.allocate(Long.BYTES + text.length).putLong(pid).put(text).array();
  }
}
