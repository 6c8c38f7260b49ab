<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>examples-tracing</artifactId>
  <description>Tests of Sluice under the OpenTelemetry and TransmittableThreadLocal agents.</description>

  <properties>
    <unpublished>true</unpublished>
    <ttl.version>2.14.5</ttl.version>
    <!-- This jar must keep its name, by which it puts itself on the boot class path. -->
    <ttl.agent>-javaagent:target/transmittable-thread-local-${ttl.version}.jar</ttl.agent>
    <!-- These settings only keep the agent off the network. None tells it about Sluice. -->
    <otel.agent>
      -javaagent:target/agent.jar
      -Dotel.traces.exporter=none -Dotel.metrics.exporter=none -Dotel.logs.exporter=none
      -Dotel.resource.providers.aws.enabled=false -Dotel.resource.providers.azure.enabled=false
      -Dotel.resource.providers.gcp.enabled=false
    </otel.agent>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>pool-impl</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-api</artifactId>
      <version>1.68.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.alibaba</groupId>
      <artifactId>transmittable-thread-local</artifactId>
      <version>${ttl.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>process-test-classes</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>io.opentelemetry.javaagent</groupId>
                  <artifactId>opentelemetry-javaagent</artifactId>
                  <version>2.34.0</version>
                  <destFileName>agent.jar</destFileName>
                </artifactItem>
                <artifactItem>
                  <groupId>com.alibaba</groupId>
                  <artifactId>transmittable-thread-local</artifactId>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <overWriteReleases>true</overWriteReleases>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <argLine>${test.logging} ${otel.agent} -Dagents=OPEN_TELEMETRY</argLine>
            </configuration>
          </execution>
          <execution>
            <id>ttl</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine>${test.logging} ${ttl.agent} -Dagents=TTL</argLine>
              <reportNameSuffix>ttl</reportNameSuffix>
            </configuration>
          </execution>
          <execution>
            <id>both</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <!-- TTL's comes first: it patches only classes that are not loaded yet. -->
              <argLine>${test.logging} ${ttl.agent} ${otel.agent} -Dagents=TTL,OPEN_TELEMETRY</argLine>
              <reportNameSuffix>both</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
