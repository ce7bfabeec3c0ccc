/**
 * The core of the runtime, which knows Drools but no cluster engine.
 *
 * <pre>
 * files  --EventFile----&gt; Source --Feed------&gt; Reader ==&gt; Core --&gt; Session ==&gt; Sink
 * topics --TopicRecords-&gt; Source --LiveFeed--&gt;
 * </pre>
 *
 * <p>An engine's adapter ({@code storm}) carries the numbered batches (==&gt;) between the {@code
 * Reader}s, a {@code Core} per bolt and one {@code Sink}. {@code Reference} drives one {@code
 * Session} from a {@code Feed} directly. {@code RuleBase} alone touches Drools' internals.
 *
 * <p>{@code stats} measures and {@code status} shows. {@code deploy} turns settings into a job on
 * topics, which {@code live} describes and {@code kafka} carries out.
 */
package cepplanner.runtime;
