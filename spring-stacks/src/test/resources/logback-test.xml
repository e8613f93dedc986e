<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %logger{20} %msg%n</pattern></encoder>
  </appender>
  <!-- Many tests fail a start on purpose. -->
  <logger name="org.springframework" level="OFF"/>
  <root level="WARN"><appender-ref ref="console"/></root>
</configuration>
