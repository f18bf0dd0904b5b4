/**
 * The rules for the files of full loads: which begin a load, join one, or repeat one. They work on
 * facts about files and ledger entries, and read nothing themselves.
 */
@NullMarked
package dev.varve.internal.pipeline.source.files.loads;

import org.jspecify.annotations.NullMarked;
