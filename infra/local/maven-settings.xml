<!-- Apicurio's POMs name other repositories. Everything needed is on Central, so only Central is asked. -->
<settings>
  <mirrors>
    <mirror>
      <id>central-only</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>https://repo.maven.apache.org/maven2</url>
    </mirror>
  </mirrors>
</settings>
