<?xml version="1.0" encoding="UTF-8"?>
<!-- Built by buildnativeoperations.sh, from these sources and the backend-neutral ones of the folder above. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.nd4jx</groupId>
  <artifactId>nd4jx-cuda</artifactId>
  <version>0.1.0</version>
  <description>A CUDA 13 backend for ND4J and DL4J 1.0.0-M2.1</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>11</maven.compiler.release>
    <!-- run_tests.sh runs the tests, which are in ../tests. -->
    <maven.test.skip>true</maven.test.skip>
    <engine.library>${project.basedir}/../../blasbuild/cuda/blas/libnd4jcuda.so</engine.library>
    <bindings>${project.build.directory}/generated-sources/bindings</bindings>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native-api</artifactId>
      <version>1.0.0-M2.1</version>
    </dependency>
    <!-- Stock's Java classes, without its binaries or CUDA 11. -->
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-cuda-11.6</artifactId>
      <version>1.0.0-M2.1</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <compileSourceRoots>
            <root>${project.basedir}/src/main/java</root>
            <root>${project.basedir}/../src/main/java</root>
            <root>${bindings}</root>
          </compileSourceRoots>
          <excludes>
            <exclude>dev/nd4jx/cpu/**</exclude>
            <exclude>org/**</exclude>
          </excludes>
          <proc>none</proc>
          <failOnWarning>true</failOnWarning>
          <compilerArgument>-Xlint:all,-deprecation,-classfile,-path,-options</compilerArgument>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <executions>
          <execution>
            <id>write-binding</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <commandlineArgs>-classpath %classpath ../tools/WriteBinding.java ../../include/legacy/NativeOps.h "${bindings}"</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>bundle-libraries</id>
            <phase>process-classes</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>../tools/bundle_libraries.sh</executable>
              <commandlineArgs>"${engine.library}" "${java.home}" %classpath cuda</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
    </plugins>
  </build>
</project>
