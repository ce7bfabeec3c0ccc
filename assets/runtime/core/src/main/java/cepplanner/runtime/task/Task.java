package cepplanner.runtime.task;

/**
 * A running part of a plan. It reports its failures to the sink. It throws only a fault that may
 * pass, in a run on topics with state; its engine must then close it and make a new one.
 */
public interface Task extends AutoCloseable {
  @Override
  void close();
}
