package yardage.conformance;

import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Builds a stand-in for one of Hadoop's wide interfaces. A call that was not foreseen throws, and none is recorded. */
final class Stub<T> {
  private final Class<T> type;
  private final Map<String, Supplier<?>> answers = new HashMap<>();

  Stub(Class<T> type) {
    this.type = type;
  }

  Stub<T> answer(String method, Supplier<?> answer) {
    answers.put(method, answer);
    return this;
  }

  Stub<T> constant(String method, Object value) {
    return answer(method, () -> value);
  }

  Stub<T> on(String method, Runnable action) {
    return answer(method, () -> {
      action.run();
      return null;
    });
  }

  T build() {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
      Supplier<?> answer = answers.get(method.getName());
      if (answer == null) {
        throw new UnsupportedOperationException("the harness has no stub for " + method);
      }
      return answer.get();
    }));
  }
}
