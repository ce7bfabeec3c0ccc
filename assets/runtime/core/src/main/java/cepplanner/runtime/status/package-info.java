/**
 * What a run shows of itself. The sink fills a {@code StatusBoard}, from which come stats.json,
 * status.json and the answers of the {@code StatusServer}.
 */
package cepplanner.runtime.status;
