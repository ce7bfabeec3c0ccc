package cepplanner.runtime.drools;

import java.io.ObjectInputFilter;
import java.util.regex.Pattern;

/**
 * The classes that a snapshot may name. Whoever can write to the state must not be able to make a
 * worker run code, as some classes of the JDK and of the runtime's libraries do when they are read.
 */
public final class SnapshotClasses {
  private static final Pattern VALUES =
      Pattern.compile(
          """
          java\\.lang\\.(?!ClassLoader|Process|Thread|Runtime$|Module)[\\w$]+
          |java\\.util\\.(concurrent\\.(atomic\\.|locks\\.)?|regex\\.)?[\\w$]+
          |java\\.(math|time|text|awt\\.geom)\\..*
          |java\\.sql\\.(Date|Time|Timestamp)
          |java\\.net\\.(URI|URL|Inet.*)
          |java\\.io\\.(File|Serializable|\\w*Exception)
          |java\\.awt\\.(Point|Rectangle|Polygon|Dimension|Color)
          |(java\\.nio\\.charset|sun\\.nio\\.cs|sun\\.util\\.calendar)\\..*
          |(javax\\.xml|com\\.sun\\.org\\.apache\\.xerces\\.internal\\.jaxp)\\.(datatype|namespace)\\..*
          """,
          Pattern.COMMENTS);

  /** Users put their own classes into packages such as `org.drools.examples`. */
  private static final Pattern MACHINERY =
      Pattern.compile(
          """
          (org\\.drools\\.(base|core|compiler|kiesession|mvel|serialization|util|wiring)
          |org\\.kie\\.(internal|memorycompiler|util)|org\\.mvel2|org\\.eclipse\\.jdt|javassist
          |org\\.apache\\.(storm|flink|kafka|logging|log4j|xalan|commons\\.(beanutils|io|jxpath))
          |org\\.apache\\.commons\\.collections4?\\.(functors|comparators)
          |com\\.(esotericsoftware|thoughtworks\\.xstream|mchange|zaxxer)|org\\.objenesis
          |org\\.springframework\\.(aop|beans|context|jndi|transaction)|org\\.codehaus\\.groovy
          |cepplanner\\.runtime\\.(kafka|store|job|bundle))\\..*
          """,
          Pattern.COMMENTS);

  /** For what Java's own serialisation reads. */
  public static final ObjectInputFilter FILTER =
      info ->
          info.serialClass() == null || allows(info.serialClass().getName())
              ? ObjectInputFilter.Status.UNDECIDED
              : ObjectInputFilter.Status.REJECTED;

  /** For Drools' own part, which has only the initial fact and the modes of logical facts. */
  static final ObjectInputFilter OF_DROOLS =
      ObjectInputFilter.Config.createFilter(
          "java.util.ArrayList;java.lang.*;org.drools.base.reteoo.InitialFactImpl;"
              + "org.drools.tms.**;org.drools.core.util.*;!*");

  private SnapshotClasses() {}

  /** By its binary name, which may be that of an array. */
  public static boolean allows(String name) {
    String element = name.replaceAll("^\\[+L|;$", "");
    if (element.startsWith("[")) {
      return true;
    }
    try {
      Class<?> ofTheJdk = Class.forName(element, false, ClassLoader.getPlatformClassLoader());
      return Enum.class.isAssignableFrom(ofTheJdk) || VALUES.matcher(element).matches();
    } catch (ClassNotFoundException e) {
      return !MACHINERY.matcher(element).matches();
    }
  }
}
