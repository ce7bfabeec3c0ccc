<!-- Written by cep-planner. ./run builds what it needs; `mvn package` makes target/topology.jar. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cepplanner</groupId>
  <artifactId>bundle</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>runtime</module>
    <module>runtime/{{ engine.adapter }}</module>
{%- for name in modules %}
    <module>libraries/{{ name }}</module>
{%- endfor %}
    <module>app</module>
  </modules>
</project>
