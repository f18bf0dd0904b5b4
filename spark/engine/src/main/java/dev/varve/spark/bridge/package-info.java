/** The only classes that both Spark and Varve see. They may use nothing but the JDK and Spark. */
@NullMarked
package dev.varve.spark.bridge;

import org.jspecify.annotations.NullMarked;
