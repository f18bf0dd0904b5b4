-- Each of 1% of the rows changes five times, and every change is sent twice.
CREATE OR REPLACE VIEW changes AS
SELECT n, revision, revision = 5 AND is_deleted(n) AS deletes, change_time(n) + to_minutes(revision) AS changed_at,
  0 AS batch
FROM numbers, range(1, 6) revisions(revision), range(2) WHERE is_changed(n);
