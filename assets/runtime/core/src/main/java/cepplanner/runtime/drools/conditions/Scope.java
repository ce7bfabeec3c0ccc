package cepplanner.runtime.drools.conditions;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.drools.base.definitions.InternalKnowledgePackage;
import org.drools.mvel.MVELDialectRuntimeData;
import org.drools.mvel.expr.MVELCompilationUnit;
import org.drools.mvel.extractors.MVELObjectClassFieldReader;
import org.drools.util.TypeResolver;
import org.mvel2.ParserConfiguration;
import org.mvel2.compiler.ExecutableStatement;
import org.mvel2.util.MethodStub;

/** What the names in a package's expressions stand for. */
record Scope(MVELDialectRuntimeData data, TypeResolver types) {
  static Scope of(InternalKnowledgePackage rules) {
    return new Scope(
        (MVELDialectRuntimeData) rules.getDialectRuntimeRegistry().getDialectData("mvel"),
        rules.getTypeResolver());
  }

  /** The class, function or static member that a simple name stands for, or null. */
  private Object find(String name) {
    ParserConfiguration names = data.getParserConfiguration();
    return names.hasImport(name) ? names.getStaticOrClassImport(name) : null;
  }

  /** The value of a final static field such as `Limits.MAX` or `shop.Limits.MAX`, or null. */
  Object constant(String name) {
    int dot = name.lastIndexOf('.');
    if (dot < 0) {
      Object imported = find(name);
      return imported instanceof Class || imported instanceof MethodStub ? null : imported;
    }
    try {
      Field field = types.resolveType(name.substring(0, dot)).getField(name.substring(dot + 1));
      int wanted = Modifier.STATIC | Modifier.FINAL;
      return (field.getModifiers() & wanted) == wanted ? field.get(null) : null;
    } catch (ReflectiveOperationException | NoClassDefFoundError e) {
      return null;
    }
  }

  /** Equal texts mean the same in two packages if this is equal too. */
  List<String> imports(String expression) {
    List<String> imports = new ArrayList<>();
    for (Token token : Token.of(expression)) {
      Object found = token.isName() ? find(token.text().split("\\.", 2)[0]) : null;
      if (found instanceof MethodStub stub) {
        imports.add(stub.getClassReference().getName());
      } else if (found instanceof Method method) {
        imports.add(method.getDeclaringClass().getName());
      } else if (found != null) {
        imports.add(found.toString());
      }
    }
    return imports;
  }

  /** The type of an expression that has this unit's variables. */
  Class<?> typeIn(MVELCompilationUnit unit, String expression) {
    var compiled = (ExecutableStatement) withText(unit, expression).getCompiledExpression(data);
    return compiled.getKnownEgressType();
  }

  /** The type of an expression on the fields of a class. */
  Class<?> typeOn(String className, String expression) {
    var reader = new MVELObjectClassFieldReader(className, expression, true);
    reader.compile(data);
    return reader.getExtractToClass();
  }

  static MVELCompilationUnit withText(MVELCompilationUnit unit, String expression) {
    MVELCompilationUnit copy = unit.clone();
    Fields.set(MVELCompilationUnit.class, "expression", copy, expression);
    return copy;
  }
}
