/** From the operator's settings and the plan to a live job, whichever engine will run it. */
package cepplanner.runtime.deploy;
