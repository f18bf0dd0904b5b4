<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.varve</groupId>
  <artifactId>varve-spark-home</artifactId>
  <version>1</version>
  <description>The Spark that ./varve uses without SPARK_HOME. Only a class path, which bin/spark-home resolves.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.13</artifactId>
      <version>4.0.2</version>
    </dependency>
  </dependencies>
</project>
