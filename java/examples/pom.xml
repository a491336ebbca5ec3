<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.ferrule</groupId>
    <artifactId>ferrule-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>ferrule-examples</artifactId>

  <name>Ferrule examples</name>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ferrule</groupId>
      <artifactId>ferrule</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
