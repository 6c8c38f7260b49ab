<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>pool-api</artifactId>
  <description>The types that users of Sluice program against and plug into.</description>

  <properties>
    <!-- Keeps this package out of the Javadoc. -->
    <excludePackageNames>dev.sluice.api.internal</excludePackageNames>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-commons</artifactId>
      <version>${asm.version}</version>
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
        <executions>
          <!-- LambdaConverter is among the tests so that it is checked but not shipped. It is needed before them. -->
          <execution>
            <id>compile-lambda-converter</id>
            <phase>compile</phase>
            <goals>
              <goal>testCompile</goal>
            </goals>
            <configuration>
              <skip>false</skip>
              <useModulePath>false</useModulePath>
              <useIncrementalCompilation>false</useIncrementalCompilation>
              <testIncludes>
                <include>**/LambdaConverter.java</include>
              </testIncludes>
              <outputDirectory>${project.build.directory}/build-classes</outputDirectory>
            </configuration>
          </execution>
        </executions>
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
</project>
