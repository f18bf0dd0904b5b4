-- Whether a change comes after a snapshot's row. That row bears the connector's clock, which is not the source's, so
-- the stamps cannot decide alone. Nor can the log positions, which may have started again, as after a failover. Where
-- the two do not agree, it counts which was sent first.
--
-- Takes  ${change} and ${row}, which each have stamp, seq, server and captured. The change also has part
-- Gives  true or false
--
-- ${byTime}      whether the change's stamp is no earlier than the row's
-- ${byPosition}  after_position.sql
-- ${sent}        1 if the change follows the row in its stream, -1 if it precedes it, and otherwise NULL
-- ${skew}        the most by which two clocks differ
-- ${drift}       the most by which they differ if neither can be in a mistaken time zone
-- ${stepBack}    the most by which a connector's own clock steps back, as when it moves to another worker
CASE
  -- Another connector has its own stream, log and clock.
  WHEN nullif(regexp_extract(${change}.server, '^[^/]*'), '') <> nullif(regexp_extract(${row}.server, '^[^/]*'), '')
    THEN ${byTime}
  WHEN ${byPosition} = ${byTime} THEN ${byTime}
  -- A later stamp gives way only to proof that the connector's clock is behind.
  WHEN ${byTime} THEN NOT coalesce(
    ${change}.stamp <= ${row}.stamp + ${skew}
    AND CASE WHEN ${sent} = 1 OR ${change}.captured > ${row}.captured THEN false
             WHEN ${sent} = -1 THEN NOT ${byPosition}
                                    -- Datastream writes in any order, and sorts a backfill first among equal stamps.
                                    OR (${change}.stamp <= ${row}.stamp AND ${row}.server IS DISTINCT FROM 'datastream')
                                    OR (${change}.captured < ${row}.captured AND ${change}.captured <= ${row}.stamp)
             ELSE NOT ${byPosition} AND ${change}.captured < ${row}.captured END, false)
  -- An old file does not become new by its name.
  WHEN ${sent} = 1 AND ${change}.part IS NULL AND ${row}.captured IS NOT NULL
    THEN coalesce(${change}.captured + ${stepBack}, ${change}.stamp + ${drift}) >= ${row}.captured
  WHEN ${sent} = 1 THEN coalesce(${change}.captured, ${change}.stamp) >= coalesce(${row}.captured, ${row}.stamp) - ${skew}
  -- Offsets are proof of the order, but the names of files may be random.
  WHEN ${change}.stamp < ${row}.stamp - ${skew} OR (${sent} = -1 AND ${change}.part IS NOT NULL) THEN false
  WHEN ${change}.captured <> ${row}.captured THEN ${change}.captured > ${row}.captured
  ELSE ${sent} IS NULL AND ${byPosition} IS TRUE
END
