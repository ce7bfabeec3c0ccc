package cepplanner.runtime.drools;

import java.lang.reflect.Method;
import org.drools.base.base.ValueResolver;
import org.drools.base.base.extractors.BaseObjectClassFieldReader;
import org.drools.base.rule.TypeDeclaration;
import org.drools.base.rule.accessor.ReadAccessor;
import org.drools.mvel.extractors.MVELNumberClassFieldReader;
import org.mvel2.util.PropertyTools;

/** Reads a `@timestamp` that is a plain getter, for which Drools runs MVEL under a lock. */
final class TimestampReader extends BaseObjectClassFieldReader {
  private static final long serialVersionUID = 1;

  private transient Method getter;
  private transient ReadAccessor stock;

  /** Drools' readers are Externalizable. */
  public TimestampReader() {}

  static void install(TypeDeclaration type) {
    if (type.getTimestampExtractor() instanceof MVELNumberClassFieldReader stock
        && stock.getExpression().matches("\\w+")
        && PropertyTools.getFieldOrAccessor(type.getTypeClass(), stock.getExpression())
            instanceof Method getter
        && getter.getReturnType() == long.class
        && getter.trySetAccessible()) {
      TimestampReader reader = new TimestampReader();
      reader.getter = getter;
      reader.stock = stock;
      type.setTimestampExtractor(reader);
    }
  }

  @Override
  public Object getValue(ValueResolver resolver, Object event) {
    try {
      return getter.invoke(event);
    } catch (ReflectiveOperationException e) {
      // It then fails as in stock Drools.
      return stock.getValue(resolver, event);
    }
  }
}
