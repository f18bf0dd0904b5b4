/** Apache Iceberg, format 2, through its Java API and without Hadoop. */
@NullMarked
package dev.varve.iceberg;

import org.jspecify.annotations.NullMarked;
