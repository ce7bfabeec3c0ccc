/** How the runtime reads and writes JSON, for its own files and for the facts in detections. */
package cepplanner.runtime.json;
