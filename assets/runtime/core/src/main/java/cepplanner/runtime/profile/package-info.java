/** Measures what each rule costs on a sample of events. */
package cepplanner.runtime.profile;
