<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.ferrule</groupId>
    <artifactId>ferrule-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../java/pom.xml</relativePath>
  </parent>

  <artifactId>ferrule-tests</artifactId>

  <name>Ferrule tests</name>
  <description>The JVM tests that need native code. They run on the simulator and on a GPU.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <ferrule.root>${project.basedir}/..</ferrule.root>
    <ferrule.driver>sim</ferrule.driver>
    <ferrule.cuda.home>${ferrule.root}/target/tools/cuda13/nvidia/cu13</ferrule.cuda.home>
    <excludedGroups>soak</excludedGroups>
    <echo.library>libferrule_echo.so</echo.library>
    <vm.log>${project.build.directory}/vm-${surefire.forkNumber}.log</vm.log>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ferrule</groupId>
      <artifactId>ferrule</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.ferrule</groupId>
      <artifactId>ferrule-sim</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.ferrule</groupId>
      <artifactId>ferrule-examples</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
      <version>9.8</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testResources>
      <testResource>
        <directory>src/test/resources</directory>
      </testResource>
      <testResource>
        <directory>${ferrule.root}/rust/codegen/libraries</directory>
        <targetPath>libraries</targetPath>
        <includes>
          <include>*/listing.txt</include>
        </includes>
      </testResource>
    </testResources>

    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <!-- Programs compiled against JCuda must run on Ferrule. Its jar is never on the tests' class path. -->
            <id>jcuda-jar</id>
            <phase>process-test-classes</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <artifactItems>
                <artifactItem>
                  <groupId>org.jcuda</groupId>
                  <artifactId>jcuda</artifactId>
                  <version>12.6.0</version>
                  <destFileName>jcuda.jar</destFileName>
                </artifactItem>
                <artifactItem>
                  <!-- Only to build a Spring Boot jar from. -->
                  <groupId>org.springframework.boot</groupId>
                  <artifactId>spring-boot-loader</artifactId>
                  <version>3.5.6</version>
                  <destFileName>spring-boot-loader.jar</destFileName>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>generated-sources</id>
            <phase>none</phase>
          </execution>
          <execution>
            <id>generated-tests</id>
            <goals>
              <goal>add-test-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>src/generated/java</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>test-tools</id>
            <phase>process-test-classes</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <workingDirectory>${ferrule.root}</workingDirectory>
              <executable>cargo</executable>
              <commandlineArgs>xtask test-tools</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>default-jar</id>
            <phase>none</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- A JVM for each class, as in the GPU kit: a crash or a lost context then fails that class alone. -->
          <forkCount>1C</forkCount>
          <reuseForks>false</reuseForks>
          <forkedProcessTimeoutInSeconds>1200</forkedProcessTimeoutInSeconds>
          <!-- JniWarningGuard reads the VM's log and fails the test that drew a warning.
               NVRTC swaps signal handlers while it compiles; a report of that would corrupt Surefire's channel. -->
          <argLine>
            -Xcheck:jni -XX:+UnlockDiagnosticVMOptions -XX:+LogVMOutput "-XX:LogFile=${vm.log}"
            -XX:+AllowUserSignalHandlers -XX:+UseSerialGC -XX:TieredStopAtLevel=1
          </argLine>
          <!-- Keeps java.class.path a plain list of jars, which child JVMs reuse. -->
          <useManifestOnlyJar>false</useManifestOnlyJar>
          <systemPropertyVariables>
            <ferrule.driver>${ferrule.driver}</ferrule.driver>
            <ferrule.cache.dir>${project.build.directory}/programs</ferrule.cache.dir>
            <ferrule.cuda.home>${ferrule.cuda.home}</ferrule.cuda.home>
            <ferrule.test.cuda12.home>${ferrule.root}/target/tools/cuda12/nvidia/cuda_nvrtc</ferrule.test.cuda12.home>
            <ferrule.test.echo>${ferrule.root}/target/natives/ferrule-echo/${echo.library}</ferrule.test.echo>
            <ferrule.test.jcuda.jar>${project.build.directory}/jcuda.jar</ferrule.test.jcuda.jar>
            <ferrule.test.springLoader.jar>${project.build.directory}/spring-boot-loader.jar</ferrule.test.springLoader.jar>
            <ferrule.test.root>${ferrule.root}</ferrule.test.root>
            <ferrule.test.jar>${ferrule.root}/java/ferrule/target/ferrule-${project.version}.jar</ferrule.test.jar>
            <ferrule.test.simJar>${ferrule.root}/java/ferrule-sim/target/ferrule-sim-${project.version}.jar</ferrule.test.simJar>
          </systemPropertyVariables>
        </configuration>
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
        <echo.library>ferrule_echo.dll</echo.library>
      </properties>
    </profile>
  </profiles>
</project>
