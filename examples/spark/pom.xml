<?xml version="1.0" encoding="UTF-8"?>
<!-- Run with: ./run.sh -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>spark-dl4j</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>11</maven.compiler.release>
    <application.groups>dev.nd4jx,org.nd4j,org.deeplearning4j,org.datavec,org.bytedeco</application.groups>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- Spark's logger needs version 2, and ND4J asks for 1. -->
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>2.0.7</version>
      </dependency>
      <!-- dl4j-spark's last release is M2, and the backend needs ND4J M2.1. -->
      <dependency>
        <groupId>org.nd4j</groupId>
        <artifactId>nd4j-api</artifactId>
        <version>1.0.0-M2.1</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- First, so that Spark's versions of the libraries that both use win. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.12</artifactId>
      <version>3.5.3</version>
    </dependency>
    <dependency>
      <groupId>dev.nd4jx</groupId>
      <artifactId>nd4jx-cpu</artifactId>
      <version>0.1.0</version>
    </dependency>
    <dependency>
      <groupId>org.deeplearning4j</groupId>
      <artifactId>deeplearning4j-nn</artifactId>
      <version>1.0.0-M2.1</version>
    </dependency>
    <dependency>
      <groupId>org.deeplearning4j</groupId>
      <artifactId>dl4j-spark_2.12</artifactId>
      <version>1.0.0-M2</version>
      <exclusions>
        <!-- An older Spark, and image and HDF5 binaries for every platform. -->
        <exclusion>
          <groupId>org.apache.spark</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.datavec</groupId>
          <artifactId>datavec-data-image</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.deeplearning4j</groupId>
          <artifactId>deeplearning4j-modelimport</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- DL4J's Spark classes name its types. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-mllib_2.12</artifactId>
      <version>3.5.3</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <proc>none</proc>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <!-- What the cluster has installed, which knows nothing of ND4J. -->
          <execution>
            <id>cluster</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <excludeGroupIds>${application.groups}</excludeGroupIds>
              <outputDirectory>target/spark/jars</outputDirectory>
            </configuration>
          </execution>
          <!-- What spark-submit sends to the executors. -->
          <execution>
            <id>application</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeGroupIds>${application.groups}</includeGroupIds>
              <outputDirectory>target/application</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
