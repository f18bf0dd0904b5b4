/** Tests of the query command. */
package dev.varve.query;
