/**
 * The state folder, which all parts of a run share. It holds the snapshots, and it is the way back
 * from bolts to readers and from the sink to bolts: on an engine's streams that would be a cycle.
 *
 * <pre>
 * plan-N/run.json                the plan's fingerprint, the start and the sources
 *        decision.json           whether this plan has taken over; written once
 *        snapshots/BOLT/N.zip
 *        stored.json             how far the sink has stored each bolt's messages
 *        asks/READER/*.json      bolts' requests to rewind
 *        cursors/SOURCE/*.json   older places in each source, for a handover
 *        clock-*.jsonl           what the wall clock did to the stamps
 *        handover/               the steps by which this plan takes over
 * </pre>
 */
package cepplanner.runtime.store;
