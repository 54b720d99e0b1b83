package yardage.conformance;

/** Ends a replay: Hadoop answered differently, or the log breaks its own rules. */
final class Mismatch extends RuntimeException {
  private static final long serialVersionUID = 1;

  Mismatch(String message) {
    super(message);
  }
}
