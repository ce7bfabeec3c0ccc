/** All that a project's own code may use of the runtime. */
package cepplanner.runtime;
