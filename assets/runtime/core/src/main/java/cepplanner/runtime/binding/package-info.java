/** Turns a record into an object of the user's class, with its time and its key. */
package cepplanner.runtime.binding;
