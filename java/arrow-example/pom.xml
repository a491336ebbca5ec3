<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.ferrule</groupId>
    <artifactId>ferrule-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>ferrule-arrow-example</artifactId>

  <name>Ferrule example for Apache Arrow</name>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <!-- The last that runs on Java 8. -->
    <arrow.version>17.0.0</arrow.version>
    <ferrule.driver>sim</ferrule.driver>
    <ferrule.cuda.home>${ferrule.root}/target/tools/cuda13/nvidia/cu13</ferrule.cuda.home>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ferrule</groupId>
      <artifactId>ferrule</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-vector</artifactId>
      <version>${arrow.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
      <version>${arrow.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.ferrule</groupId>
      <artifactId>ferrule-sim</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- Arrow's classes carry annotations whose jars it does not bring in. -->
            <arg>-Xlint:-classfile</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The first option lets Java 8 pass over the last, which Arrow needs on later versions. -->
          <argLine>
            -XX:+IgnoreUnrecognizedVMOptions -XX:+UseSerialGC -XX:TieredStopAtLevel=1
            --add-opens=java.base/java.nio=ALL-UNNAMED
          </argLine>
          <forkedProcessTimeoutInSeconds>300</forkedProcessTimeoutInSeconds>
          <systemPropertyVariables>
            <ferrule.driver>${ferrule.driver}</ferrule.driver>
            <ferrule.cuda.home>${ferrule.cuda.home}</ferrule.cuda.home>
            <ferrule.cache.dir>${project.build.directory}/programs</ferrule.cache.dir>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
