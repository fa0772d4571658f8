<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>hosts</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Applications that know rank-cache only as an installed jar. Spring Boot manages their versions.</description>

  <modules>
    <module>bare</module>
    <module>two-databases</module>
    <module>web</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.compiler.parameters>true</maven.compiler.parameters>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${boot.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.github.rankcache</groupId>
      <artifactId>rank-cache-spring-boot-starter</artifactId>
      <version>${rank-cache.version}</version>
    </dependency>
  </dependencies>

  <build>
    <directory>${project.basedir}/target/${generation}</directory>
    <finalName>host</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
        <version>${boot.version}</version>
        <executions>
          <execution>
            <goals>
              <goal>repackage</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>boot-4</id>
      <properties>
        <generation>boot-4</generation>
        <boot.version>@spring-boot.version@</boot.version>
        <web.starter>spring-boot-starter-webmvc</web.starter>
      </properties>
    </profile>
    <profile>
      <id>boot-3</id>
      <properties>
        <generation>boot-3</generation>
        <boot.version>@spring-boot-3.version@</boot.version>
        <web.starter>spring-boot-starter-web</web.starter>
      </properties>
      <modules>
        <module>contract</module>
      </modules>
    </profile>
  </profiles>
</project>
