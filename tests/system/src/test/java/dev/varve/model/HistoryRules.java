package dev.varve.model;

import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings that shape a history. */
record HistoryRules(
    List<String> ignored,
    boolean recordsDeletes,
    @Nullable String rowTime,
    @Nullable LocalDate openEnd) {}
