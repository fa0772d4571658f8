<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter">
      <level>${rankcache.test.log:-WARN}</level>
    </filter>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n%ex{3}</pattern>
    </encoder>
  </appender>

  <!-- INFO reaches LogCapture even when the console does not show it. -->
  <logger name="io.github.rankcache" level="INFO"/>
  <!-- These report every connection that a fault test breaks. -->
  <logger name="io.lettuce" level="ERROR"/>
  <logger name="com.zaxxer.hikari" level="ERROR"/>

  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
