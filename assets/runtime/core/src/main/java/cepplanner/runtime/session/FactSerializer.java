package cepplanner.runtime.session;

import cepplanner.runtime.drools.SnapshotClasses;
import cepplanner.runtime.json.FactJson;
import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.CollectionSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import com.esotericsoftware.kryo.serializers.MapSerializer;
import com.esotericsoftware.kryo.util.DefaultClassResolver;
import com.esotericsoftware.kryo.util.MapReferenceResolver;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.objenesis.ObjenesisStd;

/**
 * Writes a session's objects as one graph, so that facts which share an object still do, with what
 * detections say of each: where it was read, or which firing made it. No class need be
 * `Serializable`.
 */
final class FactSerializer {
  /** Lists the objects in the order of Kryo's numbers for them. */
  private static final class Numbered extends MapReferenceResolver {
    final List<Object> written = new ArrayList<>();

    @Override
    public int addWrittenObject(Object object) {
      written.add(object);
      return super.addWrittenObject(object);
    }
  }

  /** It refuses to write a class too, so that this shows before a crash. */
  private static final class Filtered extends DefaultClassResolver {
    @Override
    public Registration registerImplicit(@SuppressWarnings("rawtypes") Class type) {
      requireAllowed(type.getName());
      return super.registerImplicit(type);
    }

    @Override
    protected Class<?> getTypeByName(String name) {
      requireAllowed(name);
      return super.getTypeByName(name);
    }

    private static void requireAllowed(String name) {
      if (!SnapshotClasses.allows(name)) {
        throw new KryoException("a snapshot may not hold a " + name);
      }
    }
  }

  /** Java's own serialisation, with the same filter. */
  private static final class FilteredJava extends JavaSerializer {
    @Override
    @SuppressWarnings({"unchecked", "rawtypes"})
    public Object read(Kryo kryo, Input input, Class type) {
      // That is where it looks for the stream of this graph.
      if (!kryo.getGraphContext().containsKey(this)) {
        var in = Uncheck.get(() -> new ClassLoaderObjectInputStream(kryo.getClassLoader(), input));
        in.setObjectInputFilter(SnapshotClasses.FILTER);
        kryo.getGraphContext().put(this, in);
      }
      return super.read(kryo, input, type);
    }
  }

  private final Numbered objects = new Numbered();
  private final Map<Class<?>, Supplier<?>> makers = new HashMap<>();
  private final Kryo kryo;

  FactSerializer(ClassLoader classes) {
    kryo =
        new Kryo(new Filtered(), objects) {
          @Override
          public <T> T newInstance(Class<T> type) {
            return type.cast(makers.computeIfAbsent(type, FactSerializer::maker).get());
          }

          @Override
          @SuppressWarnings("rawtypes")
          protected Serializer newDefaultSerializer(Class type) {
            // The JDK hides its fields.
            boolean hidden =
                type.getModule().isNamed() && Serializable.class.isAssignableFrom(type);
            return hidden ? new FilteredJava() : super.newDefaultSerializer(type);
          }

          @Override
          @SuppressWarnings("rawtypes")
          public Serializer getDefaultSerializer(Class type) {
            return forView(type, super.getDefaultSerializer(type));
          }
        };
    kryo.setClassLoader(classes);
    kryo.setRegistrationRequired(false);
    kryo.setAutoReset(false);
  }

  /**
   * By the plain constructor, which sets the transient fields, or else by none. Kryo's own way
   * would share Objenesis' types with it, and an engine may load the two apart.
   */
  private static Supplier<?> maker(Class<?> type) {
    for (Constructor<?> plain : type.getDeclaredConstructors()) {
      if (plain.getParameterCount() == 0 && plain.trySetAccessible()) {
        return () -> {
          try {
            return plain.newInstance();
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        };
      }
    }
    return new ObjenesisStd().getInstantiatorOf(type)::newInstance;
  }

  /** A view of the JDK's, such as an unmodifiable list, comes back as a plain collection. */
  private static Serializer<?> forView(Class<?> type, Serializer<?> usual) {
    if (!type.getModule().isNamed()
        || Arrays.stream(type.getConstructors()).anyMatch(each -> each.getParameterCount() == 0)) {
      return usual;
    }
    if (usual.getClass() == CollectionSerializer.class) {
      return new CollectionSerializer<Collection<Object>>() {
        @Override
        protected Collection<Object> create(
            Kryo kryo, Input input, Class<? extends Collection<Object>> view, int size) {
          return Set.class.isAssignableFrom(view) ? new LinkedHashSet<>() : new ArrayList<>();
        }
      };
    }
    if (usual.getClass() == MapSerializer.class) {
      return type == EnumMap.class
          ? new FilteredJava()
          : new MapSerializer<Map<Object, Object>>() {
            @Override
            protected Map<Object, Object> create(
                Kryo kryo, Input input, Class<? extends Map<Object, Object>> view, int size) {
              return new LinkedHashMap<>();
            }
          };
    }
    return usual;
  }

  byte[] write(List<Object> roots, Provenance provenance) {
    try (Output out = new Output(1 << 12, -1)) {
      kryo.writeClassAndObject(out, roots);
      for (int index = 0; index < objects.written.size(); index++) {
        FactJson.Origin origin = provenance.origins.get(objects.written.get(index));
        Long lineage = provenance.lineages.get(objects.written.get(index));
        if (origin != null || lineage != null) {
          out.writeVarInt(index + 1, true);
          out.writeString(origin == null ? null : origin.stream());
          if (origin != null) {
            out.writeString(origin.source());
          }
          // An origin stands for the fact in ids, whatever has inserted it since.
          out.writeLong(origin == null ? lineage : origin.line());
        }
      }
      out.writeVarInt(0, true);
      return out.toBytes();
    }
  }

  @SuppressWarnings("unchecked")
  List<Object> read(byte[] bytes, Provenance provenance) {
    try (Input in = new Input(bytes)) {
      List<Object> roots = (List<Object>) kryo.readClassAndObject(in);
      for (int index; (index = in.readVarInt(true) - 1) >= 0; ) {
        Object object = objects.getReadObject(Object.class, index);
        String stream = in.readString();
        if (stream == null) {
          provenance.lineages.put(object, in.readLong());
        } else {
          provenance.origins.put(
              object,
              new FactJson.Origin(stream.intern(), in.readString().intern(), in.readLong()));
        }
      }
      return roots;
    }
  }
}
