package dev.varve.model;

/** What an input row says about its key. */
enum Operation {
  INSERT,
  UPDATE,
  DELETE,
  LOAD
}
