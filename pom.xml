<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.sluice</groupId>
  <artifactId>sluice</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Sluice</name>
  <description>A fast thread pool for the JVM that never loses a task or leaves a future hanging.</description>

  <modules>
    <module>pool-api</module>
    <module>pool-impl</module>
    <module>pool-metrics</module>
    <module>pool-spring</module>
    <module>pool-kafka</module>
    <module>examples</module>
    <module>examples/service</module>
    <module>examples/tracing</module>
    <module>stress</module>
    <module>stress/broker</module>
    <module>benchmarks</module>
    <module>benchmarks/service</module>
    <module>benchmarks/kafka</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- Modules that are not published set this to true. -->
    <unpublished>false</unpublished>

    <test.logging>-Djava.util.logging.config.file="${maven.multiModuleProjectDirectory}/.mvn/test-logging.properties"</test.logging>

    <asm.version>9.10.1</asm.version>
    <guava.version>33.8.0-jre</guava.version>
    <micrometer.version>1.18.0</micrometer.version>
    <context-propagation.version>1.2.1</context-propagation.version>
    <kafka.version>4.4.0</kafka.version>
    <jetty.version>12.1.15</jetty.version>
    <tomcat.version>11.0.29</tomcat.version>
    <slf4j.version>2.0.20</slf4j.version>

    <!-- Off: "module", "exports" and "requires-*" object to Micrometer being an automatic module. -->
    <lint>-Xlint:all,-processing,-module,-exports,-requires-automatic,-requires-transitive-automatic,-classfile</lint>
    <!-- Counters are arrays indexed by ordinal, which never leaves the process. -->
    <errorprone>-Xplugin:ErrorProne -Xep:EnumOrdinal:OFF -XepExcludedPaths:.*/target/generated-.*</errorprone>
    <errorprone.main>-Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.sluice -XepOpt:NullAway:JSpecifyMode=true -XepOpt:NullAway:ExcludedFieldAnnotations=org.openjdk.jmh.annotations.Param -XepOpt:NullAway:CustomInitializerAnnotations=org.openjdk.jmh.annotations.Setup</errorprone.main>
    <!-- Tests drop futures on purpose, to see what the pool does with them. -->
    <errorprone.test>-Xep:NullAway:OFF -Xep:FutureReturnValueIgnored:OFF -Xep:CheckReturnValue:OFF</errorprone.test>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>pool-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>pool-impl</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>pool-metrics</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>pool-spring</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>com.google.guava</groupId>
        <artifactId>guava</artifactId>
        <version>${guava.version}</version>
      </dependency>
      <dependency>
        <groupId>io.micrometer</groupId>
        <artifactId>micrometer-core</artifactId>
        <version>${micrometer.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.4.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <executions>
            <execution>
              <id>default-testCompile</id>
              <configuration>
                <useModulePath>false</useModulePath>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
          <configuration>
            <skip>${unpublished}</skip>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.6.4</version>
          <executions>
            <!--
              Turns a module's lambdas into classes; LambdaConverter says why. pool-api and pool-impl give it the phase
              "compile", not "process-classes", since the stress checks and the benchmarks run under `mvn compile`.
            -->
            <execution>
              <id>convert-lambdas</id>
              <phase>none</phase>
              <goals>
                <goal>java</goal>
              </goals>
              <configuration>
                <mainClass>dev.sluice.build.LambdaConverter</mainClass>
                <arguments>
                  <argument>${project.build.outputDirectory}</argument>
                </arguments>
                <additionalClasspathElements>
                  <element>${project.basedir}/../pool-api/target/build-classes</element>
                </additionalClasspathElements>
                <includeProjectDependencies>false</includeProjectDependencies>
                <!-- The plugin brings ASM. -->
                <includePluginDependencies>true</includePluginDependencies>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <argLine>${test.logging}</argLine>
            <properties>
              <!-- A hang fails its test, with a thread dump, instead of stalling the build. -->
              <configurationParameters>
                junit.jupiter.execution.timeout.default = 120s
                junit.jupiter.execution.timeout.thread.mode.default = SEPARATE_THREAD
                junit.jupiter.execution.timeout.threaddump.enabled = true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- On unless -Dquick is given: the formatter, Error Prone, NullAway, and the source and Javadoc jars. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <properties>
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <arg>${lint}</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-XDaddTypeAnnotationsToSymbol=true</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} ${errorprone.main}</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} ${errorprone.test}</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.11.0</version>
            <configuration>
              <java>
                <toggleOffOn/>
                <palantirJavaFormat>
                  <version>2.103.0</version>
                </palantirJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.4.0</version>
            <configuration>
              <skipSource>${unpublished}</skipSource>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <configuration>
              <skip>${unpublished}</skip>
              <doclint>all,-missing</doclint>
              <quiet>true</quiet>
              <detectOfflineLinks>false</detectOfflineLinks>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
