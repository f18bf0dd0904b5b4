-- Whether a change's log position is later than that of a snapshot's row.
--
-- Takes  ${change} and ${row}, as in after_snapshot.sql
-- Gives  true or false, or NULL if the positions do not show it
--
-- DuckDB fails on split_part of a column that it knows to be all NULL, so patterns take the positions apart.
(CASE
   -- Captured before the row, it has a higher position only if it is in another server's log.
   WHEN ${change}.server <> ${row}.server AND ${change}.captured < ${row}.captured AND ${change}.stamp >= ${row}.stamp
        AND ${row}.seq IS NOT NULL THEN false
   -- MySQL's snapshots name no server id.
   WHEN NOT coalesce(starts_with(${change}.server || '/', ${row}.server || '/') AND ${change}.seq <> ${row}.seq, false)
     THEN NULL
   WHEN ${change}.seq > ${row}.seq THEN true
   -- A position that names one point twice lacks the commit's, so the change's own is compared with it.
   WHEN regexp_extract(${row}.seq, '^\S*') = regexp_extract(${row}.seq, ' (\S*)', 1)
        AND regexp_extract(${change}.seq, ' (\S*)', 1) > regexp_extract(${row}.seq, ' (\S*)', 1) THEN true
   -- Such a change may be of a transaction that was open while the snapshot was taken.
   WHEN regexp_extract(${change}.seq, '^\S*') = regexp_extract(${change}.seq, ' (\S*)', 1)
        AND ${change}.captured > ${row}.captured THEN NULL
   -- Made after the row was read, it has a lower position only because it is in another server's log.
   WHEN ${change}.server <> ${row}.server AND least(${change}.stamp, ${change}.captured) > ${row}.captured THEN NULL
   ELSE false
 END)
