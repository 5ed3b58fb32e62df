<!--
  Apicurio Registry, which speaks Confluent's API. This old release is the newest that assembles from Maven Central
  alone, so it listens on loopback only and is not for production.
-->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>stockline</groupId>
  <artifactId>registry</artifactId>
  <version>1</version>
  <properties>
    <quarkus.version>2.2.3.Final</quarkus.version>
    <!-- Quarkus finds the HTTP routes through this index. Without it, every path is a 404. -->
    <quarkus.index-dependency.app.group-id>io.apicurio</quarkus.index-dependency.app.group-id>
    <quarkus.index-dependency.app.artifact-id>apicurio-registry-app</quarkus.index-dependency.app.artifact-id>
  </properties>
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-bom</artifactId>
        <version>${quarkus.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>
  <dependencies>
    <dependency>
      <groupId>io.apicurio</groupId>
      <artifactId>apicurio-registry-app</artifactId>
      <version>2.1.5.Final</version>
      <exclusions>
        <exclusion><groupId>com.github.everit-org.json-schema</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.apicurio</groupId><artifactId>apicurio-registry-ui</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- This is the JSON Schema library excluded above, under the name that it has on Central. -->
    <dependency>
      <groupId>com.github.erosb</groupId>
      <artifactId>everit-json-schema</artifactId>
      <version>1.14.1</version>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-maven-plugin</artifactId>
        <version>${quarkus.version}</version>
        <executions>
          <execution><goals><goal>build</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
