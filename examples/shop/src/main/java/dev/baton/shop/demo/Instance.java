package dev.baton.shop.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.shop.Shop;
import dev.baton.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import org.springframework.boot.SpringApplication;

/** One shop in a JVM of its own. It prints its address, and ends when the demo does. */
final class Instance {
  private Instance() {}

  static ChildJvm start(String redisUri, Database database) {
    ChildJvm jvm =
        ChildJvm.start(
            Instance.class,
            "--server.port=0",
            "--spring.data.redis.url=" + redisUri,
            "--spring.datasource.url=" + database.url(),
            "--spring.datasource.username=" + Database.USER,
            "--spring.sql.init.mode=never",
            // Only because this Redis is new and is thrown away.
            "--baton.skip-recovery=true");
    jvm.send(database.password()); // Not as an argument, which other users could read.
    return jvm;
  }

  public static void main(String[] arguments) throws IOException {
    var demo = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.setProperty("spring.datasource.password", demo.readLine());
    try (var shop = SpringApplication.run(Shop.class, arguments)) {
      System.out.println(
          shop.getEnvironment().resolvePlaceholders("http://127.0.0.1:${local.server.port}"));
      demo.transferTo(Writer.nullWriter());
    }
  }
}
