<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project, and no module of the build: `cargo xtask test-install` moves it out of the checkout. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.source>8</maven.compiler.source>
    <maven.compiler.target>8</maven.compiler.target>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ferrule</groupId>
      <artifactId>ferrule</artifactId>
      <version>0.2.0</version>
    </dependency>
  </dependencies>
</project>
