/**
 * The core of the runtime, which knows Drools but no cluster engine.
 *
 * <pre>
 * files  --EventFile----&gt; Source --Feed------&gt; Reader ==&gt; Core --&gt; Session ==&gt; Sink
 * topics --TopicRecords-&gt; Source --LiveFeed--&gt;
 * </pre>
 *
 * <p>An engine's adapter carries the numbered batches (==&gt;) between the {@code Reader}s, a
 * {@code Core} per bolt and one {@code Sink}. {@code Reference} drives a {@code Session} for each
 * rule base from a {@code Feed} directly. A session's {@code Driver} does what the user's own did.
 *
 * <p>A {@code Keeper} lets a core's sessions outlive it: {@code Recovery} in the folder that {@code
 * state} describes, or {@code Checkpoints} in the engine's. {@code Handover} switches plans.
 *
 * <p>{@code stats} measures and {@code status} shows. {@code deploy} turns settings into a job on
 * topics, which {@code live} describes and {@code kafka} carries out.
 */
package cepplanner.runtime;
