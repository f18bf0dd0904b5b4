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
  <artifactId>varve-project-tests</artifactId>
  <description>Holds the code to its architecture, and the manual to the code.</description>

  <properties>
    <argLine>${test.jvm}</argLine>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-delta</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-hudi</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-database</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- Only so that its classes are compiled first. -->
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-spark-jar</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.commonmark</groupId>
      <artifactId>commonmark</artifactId>
      <version>0.33.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The manual's commands name their files by relative paths. -->
          <workingDirectory>${project.build.directory}/desk</workingDirectory>
          <systemPropertyVariables>
            <varve.checkout>${project.basedir}/../..</varve.checkout>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
