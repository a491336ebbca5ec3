<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.ferrule</groupId>
    <artifactId>ferrule-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>ferrule-spark-example</artifactId>

  <name>Ferrule example for Apache Spark</name>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <ferrule.cuda.home>${ferrule.root}/target/tools/cuda13/nvidia/cu13</ferrule.cuda.home>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ferrule</groupId>
      <artifactId>ferrule</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.12</artifactId>
      <version>3.5.10</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <!-- 56 MB, for the history server and the external shuffle service. -->
          <groupId>org.rocksdb</groupId>
          <artifactId>rocksdbjni</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <!-- Spark's own version. Maven would pick an older one, under which Spark logs nothing. -->
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>2.0.7</version>
      <scope>provided</scope>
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
          <proc>none</proc>
          <compilerArgs combine.children="append">
            <!-- Some of Spark's dependencies name jars in their manifests that they do not ship. -->
            <arg>-Xlint:-path</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The first option lets Java 8 pass over the rest, which Spark needs on later versions. -->
          <argLine>
            -XX:+IgnoreUnrecognizedVMOptions -XX:+UseSerialGC -XX:TieredStopAtLevel=1
            --add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED
            --add-opens=java.base/java.lang.invoke=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED
          </argLine>
          <forkedProcessTimeoutInSeconds>300</forkedProcessTimeoutInSeconds>
          <!-- Keeps java.class.path a plain list of jars, which the executors reuse. -->
          <useManifestOnlyJar>false</useManifestOnlyJar>
          <workingDirectory>${project.build.directory}</workingDirectory>
          <!-- The executors inherit these. -->
          <environmentVariables>
            <FERRULE_DRIVER>sim</FERRULE_DRIVER>
            <FERRULE_SIM_DEVICES>2</FERRULE_SIM_DEVICES>
            <FERRULE_CUDA_HOME>${ferrule.cuda.home}</FERRULE_CUDA_HOME>
            <FERRULE_CACHE_DIR>${project.build.directory}/programs</FERRULE_CACHE_DIR>
            <SPARK_HOME>${project.build.directory}/spark-home</SPARK_HOME>
            <SPARK_SCALA_VERSION>2.12</SPARK_SCALA_VERSION>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_LOCAL_HOSTNAME>127.0.0.1</SPARK_LOCAL_HOSTNAME>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
