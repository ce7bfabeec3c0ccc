/**
 * Gives each condition one answer: that of Drools' interpreter for its rule alone, with the
 * decimals beside a {@code BigDecimal} as they are written. Stock Drools compiles a constraint on
 * another thread once it has run twenty times, indexes constants once enough rules test a field,
 * and shares nodes by their text, and each of these can change the answer.
 *
 * <p>All of this uses Drools' and MVEL's internals. {@code ConditionsTest} compares it with the
 * stock interpreter, and so notices when an upgrade changes them.
 */
package cepplanner.runtime.drools.conditions;
