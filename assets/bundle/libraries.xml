<!-- What a module of your checkout depends on, from its POM. Change that POM, and write the bundle again. -->
{%- macro artifact(one, indent) %}
{{ indent }}<dependency>
{{ indent }}  <groupId>{{ one.group }}</groupId>
{{ indent }}  <artifactId>{{ one.name }}</artifactId>
{%- for (element, text) in one.optional_parts() %}
{{ indent }}  <{{ element }}>{{ text }}</{{ element }}>
{%- endfor %}
{%- if !one.exclusions.is_empty() %}
{{ indent }}  <exclusions>
{%- for exclusion in one.exclusions %}
{{ indent }}    <exclusion><groupId>{{ exclusion[0] }}</groupId><artifactId>{{ exclusion[1] }}</artifactId></exclusion>
{%- endfor %}
{{ indent }}  </exclusions>
{%- endif %}
{{ indent }}</dependency>
{%- endmacro %}
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
{%- if let Some(parent) = pom.parent %}
  <parent>
    <groupId>{{ parent.group }}</groupId>
    <artifactId>{{ parent.name }}</artifactId>
    <version>{{ parent.version }}</version>
    <relativePath/>
  </parent>
{%- endif %}
  <groupId>cepplanner.libraries</groupId>
  <artifactId>{{ name }}</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
{%- for (key, value) in pom.properties %}
    <{{ key }}>{{ value }}</{{ key }}>
{%- endfor %}
  </properties>

  <dependencyManagement>
    <dependencies>
{%- for one in pom.managed %}{% call artifact(one, "      ") %}{% endfor %}
    </dependencies>
  </dependencyManagement>

  <dependencies>
{%- for one in pom.dependencies %}{% call artifact(one, "    ") %}{% endfor %}
  </dependencies>

  <repositories>
{%- for repository in pom.repositories %}
    <repository><id>{{ repository[0] }}</id><url>{{ repository[1] }}</url></repository>
{%- endfor %}
  </repositories>
</project>
