<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.ferrule</groupId>
    <artifactId>ferrule-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>ferrule-sim</artifactId>

  <name>Ferrule simulator</name>
  <description>A simulated CUDA device that executes PTX, for tests on machines without a GPU</description>

  <build>
    <resources>
      <resource>
        <directory>${ferrule.natives}/ferrule-sim</directory>
        <targetPath>ferrule/native</targetPath>
      </resource>
      <resource>
        <directory>${ferrule.root}</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE-*</include>
        </includes>
      </resource>
      <resource>
        <directory>${ferrule.natives}/notices/ferrule-sim</directory>
        <targetPath>META-INF</targetPath>
      </resource>
    </resources>

    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>native-library</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${ferrule.natives.prebuilt}</skip>
              <workingDirectory>${ferrule.root}</workingDirectory>
              <executable>cargo</executable>
              <commandlineArgs>xtask native ferrule-sim</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>ferrule.sim</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- There is no Java here, so the two companion jars carry the Rust sources and the manual's page. -->
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <executions>
              <execution>
                <id>sources</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>sources</classifier>
                  <classesDirectory>${ferrule.root}/rust</classesDirectory>
                  <includes>
                    <include>sim/src/**</include>
                    <include>ptx/src/**</include>
                  </includes>
                </configuration>
              </execution>
              <execution>
                <id>javadoc</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>javadoc</classifier>
                  <classesDirectory>${ferrule.root}/docs</classesDirectory>
                  <includes>
                    <include>simulator.md</include>
                  </includes>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
