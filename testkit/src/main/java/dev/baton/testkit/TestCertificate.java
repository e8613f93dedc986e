package dev.baton.testkit;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A self-signed certificate for 127.0.0.1 and no other name, made once per JVM. */
public final class TestCertificate {
  private static final String ALIAS = "redis";
  private static final String STORE_PASSWORD = "changeit";
  private static @Nullable TestCertificate shared;

  private final Path directory = Cleanup.newDirectory();
  private final TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
  private final SSLContext context = SSLContext.getInstance("TLS");

  private TestCertificate() throws IOException, GeneralSecurityException {
    char[] password = STORE_PASSWORD.toCharArray();
    KeyStore keys = KeyStore.getInstance(generateKeys().toFile(), password);
    Certificate certificate = keys.getCertificate(ALIAS);
    writePem("key.pem", "PRIVATE KEY", keys.getKey(ALIAS, password).getEncoded());
    writePem("certificate.pem", "CERTIFICATE", certificate.getEncoded());

    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry(ALIAS, certificate);
    try (OutputStream out = Files.newOutputStream(directory.resolve("trusted.p12"))) {
      trusted.store(out, password);
    }
    trust.init(trusted);
    context.init(null, trust.getTrustManagers(), null);
  }

  /** The certificate of every server from {@link RedisServer#startWithTls}. */
  public static synchronized TestCertificate get() {
    if (shared == null) {
      try {
        shared = new TestCertificate();
      } catch (IOException | GeneralSecurityException e) {
        throw new IllegalStateException("could not make a certificate", e);
      }
    }
    return shared;
  }

  /** Trusts this certificate alone. */
  public TrustManagerFactory trustManagers() {
    return trust;
  }

  /** Trusts this certificate alone. */
  public SSLContext sslContext() {
    return context;
  }

  /** Options that make this certificate the default trust store of a {@link ChildJvm}. */
  public List<String> jvmOptions() {
    return List.of(
        "-Djavax.net.ssl.trustStore=" + directory.resolve("trusted.p12"),
        "-Djavax.net.ssl.trustStorePassword=" + STORE_PASSWORD);
  }

  List<String> serverArguments() {
    return List.of(
        "--tls-cert-file", directory.resolve("certificate.pem").toString(),
        "--tls-key-file", directory.resolve("key.pem").toString(),
        "--tls-auth-clients", "no");
  }

  private Path generateKeys() {
    Path store = directory.resolve("keys.p12");
    Programs.run(
        Programs.ofJdk("keytool"),
        "-genkeypair",
        "-keyalg",
        "EC",
        "-alias",
        ALIAS,
        "-dname",
        "CN=baton-testkit",
        "-ext",
        "san=ip:" + Loopback.HOST,
        "-keystore",
        store.toString(),
        "-storepass",
        STORE_PASSWORD);
    return store;
  }

  private void writePem(String file, String type, byte[] content) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    Files.writeString(
        directory.resolve(file),
        "-----BEGIN " + type + "-----\n" + body + "\n-----END " + type + "-----\n");
  }
}
