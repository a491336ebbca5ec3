<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.ferrule</groupId>
    <artifactId>ferrule-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>ferrule-bench</artifactId>

  <name>Ferrule benchmarks</name>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <jmh.version>1.37</jmh.version>
    <jcuda.version>12.6.0</jcuda.version>
    <javacpp.version>1.5.13</javacpp.version>
    <javacpp.cuda.version>13.1-9.19-${javacpp.version}</javacpp.cuda.version>
    <!-- The peers' natives. On a platform without them, the table says that they could not run. -->
    <peers.platform>linux-x86_64</peers.platform>
    <!-- What the benchmarks need at run time, apart from Ferrule, their own jar and the native floor. -->
    <parts>${project.build.directory}/parts</parts>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ferrule</groupId>
      <artifactId>ferrule</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>cuda</artifactId>
      <version>${javacpp.cuda.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths>
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
          <compilerArgs combine.children="append">
            <!-- JMH claims no annotation, and JavaCPP's classes name some that it does not ship. -->
            <arg>-Xlint:-processing,-classfile</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>libraries</id>
            <phase>process-classes</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <excludeGroupIds>io.ferrule</excludeGroupIds>
              <outputDirectory>${parts}</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <!-- JCuda has the same class names as Ferrule, so it stays off the class path. -->
            <id>peers</id>
            <phase>process-classes</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.jcuda</groupId>
                  <artifactId>jcuda</artifactId>
                  <version>${jcuda.version}</version>
                  <includes>jcuda/**</includes>
                  <outputDirectory>${parts}/jcuda</outputDirectory>
                </artifactItem>
                <artifactItem>
                  <groupId>org.jcuda</groupId>
                  <artifactId>jcuda-natives</artifactId>
                  <version>${jcuda.version}</version>
                  <classifier>${peers.platform}</classifier>
                  <includes>lib/*JCudaDriver*,lib/*JCudaRuntime*</includes>
                  <outputDirectory>${parts}/jcuda</outputDirectory>
                </artifactItem>
                <artifactItem>
                  <groupId>org.bytedeco</groupId>
                  <artifactId>cuda</artifactId>
                  <version>${javacpp.cuda.version}</version>
                  <classifier>${peers.platform}</classifier>
                  <includes>**/*jnicudart*</includes>
                  <outputDirectory>${parts}/javacpp</outputDirectory>
                </artifactItem>
                <artifactItem>
                  <groupId>org.bytedeco</groupId>
                  <artifactId>javacpp</artifactId>
                  <version>${javacpp.version}</version>
                  <classifier>${peers.platform}</classifier>
                  <includes>org/**</includes>
                  <outputDirectory>${parts}/javacpp</outputDirectory>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>windows</id>
      <activation>
        <os>
          <family>windows</family>
        </os>
      </activation>
      <properties>
        <peers.platform>windows-x86_64</peers.platform>
      </properties>
    </profile>
  </profiles>
</project>
