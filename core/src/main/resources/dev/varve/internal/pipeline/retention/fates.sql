-- Says which events stay. Those from the horizon on all do. Of the earlier ones, only those stay that state the
-- version which was live at the horizon, and that lasted some time.
--
-- Takes  ${filled}: the fold's events in order, and ${firsts}: each key's first version that stays, with its t
-- Gives  the events' columns, and
--          kept       whether it stays
--          bereft     whether the event before it goes, so that it must state by itself what it took from that one
--          opens      whether it opens the first version that stays
--          first_t    that version's t. NULL if none stays
--
-- ${key}      the key's columns
-- ${eventKey} the same, of event
-- ${sameKey}  whether event and version have the same key
-- ${horizon}  in microseconds
SELECT * EXCLUDE (lasts), lag(NOT kept) OVER by_key IS TRUE AS bereft, (lasts AND t = first_t) IS TRUE AS opens
FROM (SELECT *, t >= ${horizon} OR (lasts AND t >= first_t) IS TRUE AS kept
      FROM (SELECT event.*, version.t AS first_t,
                   lead(event.t) OVER (PARTITION BY ${eventKey} ORDER BY n) IS DISTINCT FROM event.t AS lasts
            FROM ${filled} event LEFT JOIN ${firsts} version ON ${sameKey}))
WINDOW by_key AS (PARTITION BY ${key} ORDER BY n)
