<!-- All that a project's own code may use of the runtime. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>cepplanner</groupId>
    <artifactId>runtime</artifactId>
    <version>1</version>
  </parent>
  <artifactId>runtime-api</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.kie</groupId>
      <artifactId>kie-api</artifactId>
      <version>${drools.version}</version>
    </dependency>
  </dependencies>
</project>
