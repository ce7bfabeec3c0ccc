<!-- Your rules, your classes and the plan's {{ engine.job }}. Run Maven in the folder above. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>cepplanner</groupId>
    <artifactId>runtime</artifactId>
    <version>1</version>
    <relativePath>../runtime</relativePath>
  </parent>
  <artifactId>topology</artifactId>

  <properties>
    <!-- Otherwise a jar that is already shaded may be shaded again. -->
    <maven.jar.forceCreation>true</maven.jar.forceCreation>
{%- if lombok %}
    <lombok.version>1.18.42</lombok.version>
{%- endif %}
  </properties>
{%- if !pinned.is_empty() %}

  <dependencyManagement>
    <dependencies>
{%- for one in pinned %}
      <dependency>
        <groupId>{{ one.group|escape("html") }}</groupId>
        <artifactId>{{ one.name|escape("html") }}</artifactId>
        <version>{{ one.version|escape("html") }}</version>
      </dependency>
{%- endfor %}
    </dependencies>
  </dependencyManagement>
{%- endif %}

  <dependencies>
    <dependency>
      <groupId>cepplanner</groupId>
      <artifactId>runtime-{{ engine.adapter }}</artifactId>
      <version>1</version>
    </dependency>
    <!-- The runtime's libraries are repeated here, before yours, so that Maven prefers the versions that they need. -->
{%- for library in libraries %}
    <dependency>{{ library }}</dependency>
{%- endfor %}
{%- if lombok %}
    <dependency>
      <groupId>org.projectlombok</groupId>
      <artifactId>lombok</artifactId>
      <version>${lombok.version}</version>
      <scope>provided</scope>
    </dependency>
{%- endif %}
{%- if has_tables %}
    <dependency>
      <!-- The build checks with it that the decision tables were planned as Drools reads them. -->
      <groupId>org.drools</groupId>
      <artifactId>drools-decisiontables</artifactId>
      <version>${drools.version}</version>
      <scope>provided</scope>
    </dependency>
{%- endif %}
{%- for dependency in dependencies %}
    <dependency>
      <groupId>{{ dependency.group }}</groupId>
      <artifactId>{{ dependency.artifact }}</artifactId>
      <version>{{ dependency.version }}</version>
    </dependency>
{%- endfor %}
{%- for name in modules %}
    <dependency>
      <groupId>cepplanner.libraries</groupId>
      <artifactId>{{ name }}</artifactId>
      <version>1</version>
      <type>pom</type>
      <exclusions>
{%- for exclusion in LEFT_OUT %}
        <exclusion><groupId>{{ exclusion[0] }}</groupId><artifactId>{{ exclusion[1] }}</artifactId></exclusion>
{%- endfor %}
      </exclusions>
    </dependency>
{%- endfor %}
{%- for jar in jars %}
    <dependency>
      <groupId>cepplanner.lib</groupId>
      <artifactId>lib-{{ loop.index }}</artifactId>
      <version>1</version>
      <scope>system</scope>
      <systemPath>${project.basedir}/../lib/{{ jar }}</systemPath>
    </dependency>
{%- endfor %}
  </dependencies>

  <build>
    <directory>../target</directory>
    <finalName>topology</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- Unlike the runtime, your classes may need the annotation processors of your libraries. -->
          <proc combine.self="override"/>
{%- if lombok %}
          <annotationProcessorPaths>
            <path>
              <groupId>org.projectlombok</groupId>
              <artifactId>lombok</artifactId>
              <version>${lombok.version}</version>
            </path>
          </annotationProcessorPaths>
{%- endif %}
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <id>class-path-for-run</id>
            <phase>process-classes</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
              <outputEncoding>UTF-8</outputEncoding>
              <excludeTypes>pom</excludeTypes>
            </configuration>
          </execution>
          <execution>
            <!-- Shading passes over the jars of lib/. -->
            <id>lib-into-the-jar</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <configuration>
              <includeGroupIds>cepplanner.lib</includeGroupIds>
              <excludes>META-INF/MANIFEST.MF,module-info.class</excludes>
              <outputDirectory>${project.build.outputDirectory}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.1</version>
        <executions>
          <execution>
            <id>compile-and-check-the-rules</id>
            <phase>process-classes</phase>
            <goals>
              <goal>java</goal>
            </goals>
            <configuration>
              <mainClass>cepplanner.runtime.maven.BuildCheck</mainClass>
              <classpathScope>compile</classpathScope>
              <cleanupDaemonThreads>false</cleanupDaemonThreads>
              <arguments>
                <argument>${project.build.outputDirectory}/cep</argument>
              </arguments>
            </configuration>
          </execution>
          <execution>
            <id>jar-to-run-without-a-shell</id>
            <phase>process-classes</phase>
            <goals>
              <goal>java</goal>
            </goals>
            <configuration>
              <mainClass>cepplanner.runtime.maven.RunJar</mainClass>
              <arguments>
                <argument>${project.build.directory}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <!-- A signature of one jar is wrong for the merged one. -->
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/*.SF</exclude>
                    <exclude>META-INF/*.RSA</exclude>
                    <exclude>META-INF/*.DSA</exclude>
                    <exclude>**/module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <!-- Drools finds its own parts through META-INF/services. -->
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>cepplanner.app.PlanTopology</mainClass>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
