/**
 * The core of the runtime, which knows Drools but no cluster engine.
 *
 * <pre>
 * files --EventFile--&gt; Source --Feed--&gt; Reader ==&gt; Core --&gt; Session ==&gt; Sink
 * </pre>
 *
 * <p>An engine's adapter carries the numbered messages (==&gt;) between a {@code Reader}, a {@code
 * Core} per bolt and one {@code Sink}. {@code Reference} drives one {@code Session} from a {@code
 * Feed} directly. {@code RuleBase} alone touches Drools' internals.
 */
package cepplanner.runtime;
