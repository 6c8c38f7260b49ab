<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>pool-impl</artifactId>
  <description>The Sluice thread pool and its queue.</description>

  <properties>
    <skipTests>false</skipTests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>pool-api</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava-testlib</artifactId>
      <version>${guava.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <version>3.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- Strings are joined by StringBuilder: a call site that links at run time can fail for good, as a lambda can. -->
          <compilerArgument>-XDstringConcat=inline</compilerArgument>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>convert-lambdas</id>
            <phase>compile</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!--
      The model checks run in a JVM of their own, since Lincheck's agent rewrites classes, the JDK's included.
      -DskipModels leaves them out. With -Dtest this is off, or the named tests would run twice.
    -->
    <profile>
      <id>models</id>
      <activation>
        <property>
          <name>!test</name>
        </property>
      </activation>
      <properties>
        <skipModels>${skipTests}</skipModels>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>default-test</id>
                <configuration>
                  <excludes>
                    <exclude>**/*ModelTest.java</exclude>
                    <exclude>**/*$*</exclude>
                  </excludes>
                </configuration>
              </execution>
              <execution>
                <id>models</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <skipTests>${skipModels}</skipTests>
                  <includes>
                    <include>**/*ModelTest.java</include>
                  </includes>
                  <!-- One thread runs at a time. Told of one processor, those that wait their turn do not spin. -->
                  <argLine>${test.logging} -XX:ActiveProcessorCount=1 -XX:TieredStopAtLevel=1 -Xshare:off -Dlincheck.logLevel=OFF</argLine>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Mutation testing of the queue and the manager: mvn -Dquick -Pmutations -pl pool-impl -am test-compile -->
    <profile>
      <id>mutations</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <configuration>
              <targetClasses>
                <param>dev.sluice.internal.queue.*</param>
                <param>dev.sluice.internal.workqueue.*</param>
                <param>dev.sluice.internal.engine.*</param>
                <param>dev.sluice.internal.worker.*</param>
                <param>dev.sluice.internal.executor.*</param>
                <param>dev.sluice.internal.pool.*</param>
              </targetClasses>
              <targetTests>
                <param>dev.sluice.*Test</param>
              </targetTests>
              <!-- The slow ones. Most mutants hang, and each costs a timeout. -->
              <excludedTestClasses>
                <param>*ModelTest</param>
                <param>*.dropin.*</param>
                <param>*.LeaksTest</param>
                <param>*.SluiceQueueSuiteTest</param>
              </excludedTestClasses>
              <excludedGroups>slow</excludedGroups>
              <threads>3</threads>
              <timeoutConstant>1500</timeoutConstant>
              <jvmArgs>
                <arg>-Xmx256m</arg>
                <arg>-XX:TieredStopAtLevel=1</arg>
                <arg>-XX:+UseSerialGC</arg>
              </jvmArgs>
              <outputFormats>CSV,HTML</outputFormats>
            </configuration>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
