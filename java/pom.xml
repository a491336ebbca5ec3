<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.ferrule</groupId>
  <artifactId>ferrule-parent</artifactId>
  <version>${revision}</version>
  <packaging>pom</packaging>

  <name>Ferrule build</name>

  <licenses>
    <license>
      <name>MIT</name>
      <url>https://opensource.org/license/mit</url>
    </license>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>ferrule</module>
    <module>ferrule-sim</module>
    <module>examples</module>
    <module>../tests</module>
  </modules>

  <properties>
    <!-- Ferrule's version. xtask reads it here, and VersionTest holds the manual and the outside projects to it. -->
    <revision>0.2.0</revision>

    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <maven.compiler.release>8</maven.compiler.release>
    <junit.version>5.14.0</junit.version>
    <skipTests>false</skipTests>

    <!-- The checkout, as seen from a module in java/. -->
    <ferrule.root>${project.basedir}/../..</ferrule.root>
    <!-- `cargo xtask release` overrides these three to pack the natives of every platform in a clean folder. -->
    <ferrule.target>target</ferrule.target>
    <ferrule.natives>${ferrule.root}/target/natives</ferrule.natives>
    <ferrule.natives.prebuilt>false</ferrule.natives.prebuilt>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>${junit.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <directory>${project.basedir}/${ferrule.target}</directory>

    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <showWarnings>true</showWarnings>
            <compilerArgs>
              <!-- JDK 21 and later warn about release 8 itself, under "options". -->
              <arg>-Xlint:all,-options</arg>
              <arg>-Werror</arg>
              <!-- Without a class file, a package-info.java looks stale to every build. -->
              <arg>-Xpkginfo:always</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
            </archive>
          </configuration>
          <executions>
            <execution>
              <!-- Packed early, so that even `mvn test` tests the jars that users get. -->
              <id>default-jar</id>
              <phase>process-classes</phase>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.11.3</version>
          <configuration>
            <doclint>all,-missing</doclint>
            <excludePackageNames>ferrule.internal:ferrule.internal.*</excludePackageNames>
            <notimestamp>true</notimestamp>
            <quiet>true</quiet>
          </configuration>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <version>3.6.1</version>
          <executions>
            <execution>
              <id>generated-sources</id>
              <goals>
                <goal>add-source</goal>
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
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <!-- Publishes a POM with the version written out, and without parent, build section or test dependencies. -->
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>flatten-maven-plugin</artifactId>
          <version>1.7.3</version>
          <executions>
            <execution>
              <id>plain-pom</id>
              <phase>process-resources</phase>
              <goals>
                <goal>flatten</goal>
              </goals>
              <configuration>
                <flattenMode>oss</flattenMode>
                <outputDirectory>${project.build.directory}</outputDirectory>
                <flattenedPomFilename>${project.build.finalName}.pom</flattenedPomFilename>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <!-- Run on this POM, with two jars: see `cargo xtask api-check`. -->
          <groupId>com.github.siom79.japicmp</groupId>
          <artifactId>japicmp-maven-plugin</artifactId>
          <version>0.27.0</version>
          <configuration>
            <oldVersion>
              <file>
                <path>${api.old}</path>
              </file>
            </oldVersion>
            <newVersion>
              <file>
                <path>${api.new}</path>
              </file>
            </newVersion>
            <parameter>
              <excludes>
                <exclude>ferrule.internal</exclude>
              </excludes>
              <ignoreMissingClassesByRegularExpressions>
                <ignoreMissingClassesByRegularExpression>ferrule\.internal\..*</ignoreMissingClassesByRegularExpression>
              </ignoreMissingClassesByRegularExpressions>
              <onlyModified>true</onlyModified>
              <skipPomModules>false</skipPomModules>
              <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
              <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
            </parameter>
          </configuration>
        </plugin>
        <plugin>
          <!-- Run once, on this POM, it covers every module: see `cargo xtask lint`. -->
          <artifactId>maven-checkstyle-plugin</artifactId>
          <version>3.6.0</version>
          <configuration>
            <configLocation>checkstyle.xml</configLocation>
            <sourceDirectories>
              <sourceDirectory>${project.basedir}</sourceDirectory>
              <sourceDirectory>${project.basedir}/../tests</sourceDirectory>
            </sourceDirectories>
            <excludes>**/target/**</excludes>
          </configuration>
          <dependencies>
            <dependency>
              <groupId>com.puppycrawl.tools</groupId>
              <artifactId>checkstyle</artifactId>
              <version>12.3.1</version>
            </dependency>
          </dependencies>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <!-- No installed POM has a parent. -->
        <artifactId>maven-install-plugin</artifactId>
        <inherited>false</inherited>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>bench</id>
      <modules>
        <module>bench</module>
      </modules>
    </profile>
    <profile>
      <id>spark</id>
      <modules>
        <module>spark-example</module>
      </modules>
    </profile>
    <profile>
      <id>arrow</id>
      <modules>
        <module>arrow-example</module>
      </modules>
    </profile>
  </profiles>
</project>
