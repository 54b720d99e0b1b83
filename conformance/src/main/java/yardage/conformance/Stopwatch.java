package yardage.conformance;

/** Adds up the real time spent inside Hadoop's scheduler, without that in which the harness looks on. */
final class Stopwatch {
  private long nanos;
  private int depth;

  void start() {
    if (depth++ == 0) {
      nanos -= System.nanoTime();
    }
  }

  void stop() {
    if (--depth == 0) {
      nanos += System.nanoTime();
    }
  }

  /** For work of the harness that Hadoop calls into. */
  void exclude(Runnable work) {
    long before = System.nanoTime();
    work.run();
    nanos -= depth > 0 ? System.nanoTime() - before : 0;
  }

  double seconds() {
    return nanos / 1e9;
  }
}
