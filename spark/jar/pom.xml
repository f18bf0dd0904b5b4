<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.varve</groupId>
    <artifactId>varve-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>varve-spark-jar</artifactId>
  <description>One self-contained jar for spark-submit, EMR and Glue.</description>

  <dependencies>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-spark</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-delta</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-hudi</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-database</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/main/assembly/self-contained.xml</descriptor>
              </descriptors>
              <finalName>varve-spark</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <recompressZippedFiles>false</recompressZippedFiles>
              <archive>
                <manifest>
                  <mainClass>dev.varve.spark.Submit</mainClass>
                </manifest>
              </archive>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
