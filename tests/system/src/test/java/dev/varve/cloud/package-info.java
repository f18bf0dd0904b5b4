/** S3, Glue, SQS and REST catalogs, against stand-ins on loopback. */
@NullMarked
package dev.varve.cloud;

import org.jspecify.annotations.NullMarked;
