<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stress</artifactId>
  <description>Memory-model tests, the chaos soak, the fault check and the scale checks.</description>

  <properties>
    <unpublished>true</unpublished>
    <jcstress.version>0.16</jcstress.version>
    <!-- Each profile below sets these two, to run one program once the module is compiled. -->
    <stress.phase>none</stress.phase>
    <stress.command/>
    <stress.jvm/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>pool-impl</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
      <version>${jcstress.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
      <version>${asm.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jcstress</groupId>
              <artifactId>jcstress-core</artifactId>
              <version>${jcstress.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>stress</id>
            <phase>${stress.phase}</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <workingDirectory>${project.build.directory}</workingDirectory>
              <commandlineArgs>${stress.jvm} -classpath %classpath ${stress.command}</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <!-- MarkSweepDeadRatio=0: or a full collection may leave megabytes of garbage in place, which reads as a leak. -->
  <profiles>
    <profile>
      <id>soak</id>
      <properties>
        <stress.phase>compile</stress.phase>
        <soak.seconds/>
        <soak.tasks/>
        <soak.rounds/>
        <soak.faultPercent/>
        <soak.seed/>
        <soak.round/>
        <soak.floodPercent/>
        <soak.hangSeconds/>
        <stress.command>
          -Xmx256m -XX:MarkSweepDeadRatio=0
          -Dsoak.seconds=${soak.seconds}
          -Dsoak.tasks=${soak.tasks}
          -Dsoak.rounds=${soak.rounds}
          -Dsoak.faultPercent=${soak.faultPercent}
          -Dsoak.seed=${soak.seed}
          -Dsoak.round=${soak.round}
          -Dsoak.floodPercent=${soak.floodPercent}
          -Dsoak.hangSeconds=${soak.hangSeconds}
          dev.sluice.stress.soak.Soak
        </stress.command>
      </properties>
    </profile>
    <profile>
      <id>faults</id>
      <properties>
        <stress.phase>compile</stress.phase>
        <faults.seconds/>
        <faults.episodes/>
        <faults.seed/>
        <faults.kinds/>
        <faults.scripts/>
        <faults.sites/>
        <faults.case/>
        <faults.hangMillis/>
        <faults.jobs/>
        <stress.command>
          -Dfaults.seconds=${faults.seconds}
          -Dfaults.episodes=${faults.episodes}
          -Dfaults.seed=${faults.seed}
          -Dfaults.kinds=${faults.kinds}
          -Dfaults.scripts=${faults.scripts}
          -Dfaults.sites=${faults.sites}
          -Dfaults.case=${faults.case}
          -Dfaults.hangMillis=${faults.hangMillis}
          -Dfaults.jobs=${faults.jobs}
          dev.sluice.stress.faults.Faults
        </stress.command>
      </properties>
    </profile>
    <profile>
      <id>jcstress</id>
      <properties>
        <stress.phase>compile</stress.phase>
        <!-- The short mode: brief runs, with the optimizing compiler free to shuffle what it may. -->
        <jcstress.args>
          -f 1 -iters 2 -time 500 -strideCount 4 -sc false -af NONE -pth false
          -jvmArgs "-XX:+UnlockDiagnosticVMOptions -XX:+StressLCM -XX:+StressGCM"
        </jcstress.args>
        <jcstress.tests>.*</jcstress.tests>
        <stress.command>dev.sluice.stress.memory.MemoryModel -t ${jcstress.tests} ${jcstress.args}</stress.command>
      </properties>
    </profile>
    <profile>
      <id>scale</id>
      <properties>
        <stress.phase>compile</stress.phase>
        <scale.only/>
        <stress.command>-Xms512m -Xmx512m -XX:MarkSweepDeadRatio=0 -Dscale.only=${scale.only}  dev.sluice.stress.scale.Scale</stress.command>
      </properties>
    </profile>
  </profiles>
</project>
