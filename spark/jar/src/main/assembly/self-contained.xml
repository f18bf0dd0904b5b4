<?xml version="1.0" encoding="UTF-8"?>
<!-- A platform sees only the main classes and the bridge. Isolation.java opens the rest. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>self-contained</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory/>
      <includes>
        <include>dev/varve/spark/*.class</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../engine/target/classes</directory>
      <outputDirectory/>
      <includes>
        <include>dev/varve/spark/bridge/*.class</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>META-INF/varve/lib</outputDirectory>
      <scope>runtime</scope>
    </dependencySet>
  </dependencySets>
</assembly>
