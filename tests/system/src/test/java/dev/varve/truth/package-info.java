/**
 * Holds Varve to what happened in a database, without knowing any of Varve's rules.
 *
 * <p>An {@link dev.varve.truth.Application} changes a {@link dev.varve.truth.Database}, which keeps
 * its own history. A capture tool writes files of it to a {@link dev.varve.truth.Bucket}, and notes
 * in {@link dev.varve.truth.Evidence} what they tell. That makes a {@link dev.varve.truth.Story}.
 * {@link dev.varve.truth.Trial} runs Varve on stories and has an {@link dev.varve.truth.Operator}
 * answer its questions, and {@link dev.varve.truth.Comparison} compares the lake with the database.
 *
 * <p>Only the classes whose names begin with {@code Dms} know the capture tool. Another tool needs
 * its own stories and operator.
 */
package dev.varve.truth;
