-- Says what becomes of each changelog row. A key change has two events, and each stays or goes by itself.
--
-- Takes  ${rows}, with o0, o1 and so on for the key that the before-image names, changes_key (whether that is another)
--          and judged (whether a row without an event may go although its key is not among the cuts)
--        ${fates} and ${cuts}: see Cuts.java
-- Gives  file_no, pos, _input and _row of each row that does not stay as it is, and
--          verdict     'remove', 'restate', or 'leave' if only its old key's delete stays
--          unlinks     whether it loses its before-image
--          completes   whether it is to state all its values
--          kept_from   the time before which it must not take effect, if that is not its own
--          undated     whether its version must not be dated by row_time
--          loads_from  as in the cuts
--
-- ${erased}      whether the row is a bare delete in a table that has partial updates
-- ${loadTimes}   whether fate.t is the time of a load
-- ${rowTime}     whether the table has that setting
-- The other places say whether the row's own key, or its old one, is that of another relation here.
WITH sides AS (
  SELECT file_no, pos, _input, _row, coalesce(cut.loads_from, ${horizon}) AS loads_from,
         -- It has only the key, and shows that later partial updates build on an erased row.
         (${erased} AND cut.until IS NULL AND fate.t = cut.since) IS TRUE AS ends_erased,
         -- A row without an event has been retracted or set aside, or is a tombstone of nothing.
         coalesce(fate.kept, epoch_us(_changed_at) >= ${horizon} OR NOT (cut.loses IS NOT NULL OR judged))
           OR ends_erased AS own_stays,
         changes_key AND coalesce(old_fate.kept, fate.kept IS NOT NULL OR own_stays) AS old_stays,
         _before IS NOT NULL AND NOT (old_stays OR ends_erased) AND (fate.is_old OR changes_key) IS TRUE AS unlinks,
         (cut.loses AND fate.bereft AND fate.is_old) IS TRUE AS bereft_now,
         (_unavailable IS NOT NULL OR _patch IS NOT NULL) AND (bereft_now OR (unlinks AND (changes_key OR ${wasLinked})))
           AS completes,
         CASE WHEN bereft_now AND CASE WHEN fate.tier = 0 THEN NOT ${loadTimes} ELSE fate.t > epoch_us(_changed_at) END
              THEN fate.t END AS kept_from,
         (${rowTime} AND fate.upsert AND fate.t = cut.undated_at) IS TRUE AS undated
  FROM ${rows} logged
  LEFT JOIN ${fates} fate ON _input = fate.input AND _row = fate.row_no AND ${ownFate}
  LEFT JOIN ${fates} old_fate ON _input = old_fate.input AND _row = old_fate.row_no AND ${oldFate}
  LEFT JOIN ${cuts} cut ON ${ownCut}
  WHERE _op <> 'truncate')
SELECT file_no, pos, _input, _row,
       CASE WHEN own_stays THEN 'restate' WHEN old_stays THEN 'leave' ELSE 'remove' END AS verdict,
       unlinks, completes, kept_from, undated, loads_from
FROM sides
-- The rows of one message share their number, so a row can match several events. It goes only if all of them do.
QUALIFY row_number() OVER (PARTITION BY file_no, pos ORDER BY own_stays DESC, old_stays DESC, completes DESC) = 1
    AND (NOT own_stays OR unlinks OR completes OR kept_from IS NOT NULL OR undated)
