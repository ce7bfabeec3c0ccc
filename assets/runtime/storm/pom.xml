<!-- Runs the core's tasks as a Storm topology. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>cepplanner</groupId>
    <artifactId>runtime</artifactId>
    <version>1</version>
  </parent>
  <artifactId>runtime-storm</artifactId>

  <dependencies>
    <dependency>
      <groupId>cepplanner</groupId>
      <artifactId>runtime-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.storm</groupId>
      <artifactId>storm-server</artifactId>
      <version>${storm.version}</version>
      <scope>${engine.scope}</scope>
    </dependency>
    <dependency>
      <!-- Storm's ZooKeeper carries these annotations, and javac warns if it cannot find them. -->
      <groupId>com.github.spotbugs</groupId>
      <artifactId>spotbugs-annotations</artifactId>
      <version>4.9.3</version>
      <scope>${engine.scope}</scope>
    </dependency>
  </dependencies>
</project>
