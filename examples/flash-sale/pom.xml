<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.baton</groupId>
    <artifactId>baton-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>baton-flash-sale</artifactId>
  <description>A flash sale from two JVMs, in plain Java</description>

  <properties>
    <unpublished>true</unpublished>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.baton</groupId>
      <artifactId>baton-jedis</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.baton</groupId>
      <artifactId>baton-testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.baton</groupId>
      <artifactId>baton-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
