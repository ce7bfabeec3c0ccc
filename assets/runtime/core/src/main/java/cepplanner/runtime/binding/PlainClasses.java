package cepplanner.runtime.binding;

import cepplanner.runtime.json.FactJson;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.introspect.PotentialCreator;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.List;

/** Lets Jackson fill classes that were written for Drools alone. */
final class PlainClasses extends JacksonAnnotationIntrospector {
  private static final long serialVersionUID = 1;

  /** Names a property as its field is spelt; Jackson would call that of `setXPos` "xpos". */
  @Override
  public String findImplicitPropertyName(AnnotatedMember member) {
    if (member instanceof AnnotatedMethod && member.getName().matches("(get|set|is).+")) {
      String bare = member.getName().replaceFirst("get|set|is", "");
      for (Field field : FactJson.fieldsOf(member.getDeclaringClass())) {
        String name = field.getName();
        if (name.equalsIgnoreCase(bare) && name.endsWith(bare.substring(1))) {
          return name;
        }
      }
    }
    return super.findImplicitPropertyName(member);
  }

  /** Jackson takes a class's only constructor by itself, unless that has a single parameter. */
  @Override
  public PotentialCreator findDefaultCreator(
      MapperConfig<?> config,
      AnnotatedClass type,
      List<PotentialCreator> constructors,
      List<PotentialCreator> factories) {
    if (type.getDefaultConstructor() != null
        || constructors.size() != 1
        || factories.stream().anyMatch(PotentialCreator::isAnnotated)) {
      return null;
    }
    PotentialCreator only = constructors.get(0);
    boolean isNamed =
        only.paramCount() == 1
            && only.creator().isPublic()
            && ((Constructor<?>) only.creator().getMember()).getParameters()[0].isNamePresent();
    return isNamed && !only.isAnnotated() ? only : null;
  }
}
