<?xml version="1.0" encoding="UTF-8"?>
<!-- Logging of ./run: the rules' own lines go to standard error, and the engines keep quiet.
     CEP_ENGINE_LOG=info shows theirs too. A real cluster's workers bring their own settings. -->
<Configuration status="error" shutdownHook="disable">
  <Appenders>
    <Console name="stderr" target="SYSTEM_ERR">
      <PatternLayout charset="UTF-8" pattern="%level{lowerCase=true} %c{1}: %m%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <Logger name="org.apache" level="${env:CEP_ENGINE_LOG:-off}"/>
    <Logger name="org.drools" level="${env:CEP_ENGINE_LOG:-error}"/>
    <Logger name="org.kie" level="${env:CEP_ENGINE_LOG:-error}"/>
    <Root level="info">
      <AppenderRef ref="stderr"/>
    </Root>
  </Loggers>
</Configuration>
