<!-- The Java runtime that every bundle carries, and the parent of a bundle's own module. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cepplanner</groupId>
  <artifactId>runtime</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>api</module>
    <module>core</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- A cluster has its engine's libraries, so they stay out of the jar. -->
    <engine.scope>provided</engine.scope>
    <storm.version>2.8.3</storm.version>
    <flink.version>2.2.1</flink.version>
    <drools.version>10.1.0</drools.version>
    <jackson.version>2.21.4</jackson.version>
    <log4j.version>2.25.2</log4j.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>${jackson.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>2.0.17</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.0</version>
        <configuration>
          <!-- Events are built through constructors by the names of their parameters. -->
          <parameters>true</parameters>
          <proc>none</proc>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.3</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>strict</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <arg>-Xlint:all,-processing</arg>
                <arg>-Werror</arg>
              </compilerArgs>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <!-- A bundle may have been unpacked over an earlier one. Each leaves a list of its files under a name of its own. -->
      <id>in-a-bundle</id>
      <activation>
        <file>
          <exists>../contents/cep-bundle.properties</exists>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.1.0</version>
            <inherited>false</inherited>
            <executions>
              <execution>
                <id>set-stale-files-aside</id>
                <phase>initialize</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <property file="../contents/cep-bundle.properties" prefix="contents"/>
                    <concat destfile="target/listed.txt" binary="true">
                      <fileset dir="../contents" includes="*.txt"/>
                    </concat>
                    <move todir="../target/stale" includeemptydirs="false">
                      <!-- On some systems, names that differ in letter case are one file. -->
                      <fileset dir=".." casesensitive="false" defaultexcludes="false">
                        <includesfile name="target/listed.txt" encoding="UTF-8"/>
                        <excludesfile name="../contents/${contents.list}" encoding="UTF-8"/>
                      </fileset>
                    </move>
                    <!-- Maven goes by dates, and an unpacked source is older than the class of the one that it replaced. -->
                    <delete includeemptydirs="true">
                      <fileset dir="." includes="*/target/**"/>
                      <fileset dir=".." includes="target/classes/** target/*-markers/** target/*-from.txt"/>
                    </delete>
                    <available file="../src/main" property="has.sources.on.top"/>
                    <echo xmlns:if="ant:if" if:set="has.sources.on.top"
                          message="src/ is no longer built. Move your edits to app/src/, and delete it."/>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <!-- In cep-planner's repository, .mvn/maven.config turns on this profile and the strict one. -->
      <id>development</id>
      <modules>
        <module>storm</module>
        <module>flink</module>
        <module>tests</module>
      </modules>
      <properties>
        <!-- The tests get both engines through their modules. -->
        <engine.scope>compile</engine.scope>
        <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g</argLine>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.5.0</version>
            <inherited>false</inherited>
            <configuration>
              <java>
                <includes>
                  <!-- Spotless looks only inside this folder, so tests/src has links to the examples and applications. -->
                  <include>*/src/**/*.java</include>
                </includes>
                <googleJavaFormat>
                  <version>1.28.0</version>
                </googleJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
