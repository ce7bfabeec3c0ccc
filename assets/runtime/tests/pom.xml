<!-- The tests of all modules, and the programs that the Rust tests start. No bundle carries this module. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>cepplanner</groupId>
    <artifactId>runtime</artifactId>
    <version>1</version>
  </parent>
  <artifactId>runtime-tests</artifactId>

  <dependencies>
    <dependency>
      <!-- First, so that its settings for the log are found before Storm's. -->
      <groupId>cepplanner</groupId>
      <artifactId>runtime-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>cepplanner</groupId>
      <artifactId>runtime-storm</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>cepplanner</groupId>
      <artifactId>runtime-flink</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.4.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <id>class-path-of-the-case-runner</id>
            <phase>test-compile</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <echo file="${project.build.directory}/test-classpath.txt" encoding="UTF-8"
                      message="${toString:maven.test.classpath}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
