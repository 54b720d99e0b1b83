package yardage.conformance;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Reaches what Hadoop does not make public, so that the harness can do the work of its threads. */
final class Inside {
  private Inside() {}

  /** The owner is a class for a static field. */
  @SuppressWarnings("unchecked") // The caller knows the field's type.
  static <T> T get(Object owner, String name) {
    try {
      return (T) field(owner, name).get(owner);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  static void set(Object owner, String name, Object value) {
    try {
      field(owner, name).set(owner, value);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  /** Overloads are told apart only by their number of parameters. */
  @SuppressWarnings("unchecked") // The caller knows the method's type.
  static <T> T call(Object owner, String name, Object... arguments) {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (!method.getName().equals(name) || method.getParameterCount() != arguments.length) {
          continue;
        }
        try {
          method.setAccessible(true);
          return (T) method.invoke(owner, arguments);
        } catch (IllegalAccessException | InvocationTargetException error) {
          throw new IllegalStateException(error);
        }
      }
    }
    throw missing(owner, name);
  }

  private static Field field(Object owner, String name) {
    for (Class<?> type = owner instanceof Class<?> own ? own : owner.getClass(); type != null;
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field;
        }
      }
    }
    throw missing(owner, name);
  }

  private static Mismatch missing(Object owner, String name) {
    return new Mismatch("this version of Hadoop has no " + name + " in " + owner.getClass().getName());
  }
}
