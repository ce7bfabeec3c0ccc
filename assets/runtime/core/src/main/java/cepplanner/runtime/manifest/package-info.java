/** What the planner and the build tell the runtime about the project and its plan. */
package cepplanner.runtime.manifest;
