-- Puts the rows in a random order, across all the files of a load.
CREATE TABLE shuffled AS SELECT n, row_number() OVER (ORDER BY hash(n)) - 1 AS place FROM numbers ORDER BY place;

CREATE OR REPLACE VIEW numbers AS
SELECT n FROM shuffled WHERE place >= getvariable('first_row') AND place < getvariable('end_row');
