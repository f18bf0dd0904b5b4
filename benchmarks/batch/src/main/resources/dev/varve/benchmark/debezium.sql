-- Turns source.sql's load into the events of Debezium's PostgreSQL connector, without schemas, and with
-- decimal.handling.mode=double.

CREATE OR REPLACE MACRO with_values(revisions) AS TABLE
SELECT * REPLACE (
  unit_price::DOUBLE AS unit_price,
  total::DOUBLE AS total,
  discount::DOUBLE AS discount,
  rating::VARCHAR::DOUBLE AS rating,
  (ship_date - DATE '1970-01-01')::INTEGER AS ship_date,
  epoch_us(created_at) AS created_at,
  epoch_us(updated_at) AS updated_at)
FROM order_values(revisions);

-- A tenth of the events are updates and a hundredth deletes, each of a row that was created half as far into the stream.
CREATE VIEW events AS
SELECT
  place,
  CASE WHEN place % 100 = 99 THEN 'd' WHEN place % 10 = 5 THEN 'u' ELSE 'c' END AS op,
  CASE op WHEN 'd' THEN place // 200 * 100 + 1 + place // 100 % 2 WHEN 'u' THEN place // 20 * 10 ELSE place END AS n,
  if(op = 'u', 1 + place // 10 % 2, 0) AS revision
FROM numbers stream(place);

-- Under the default replica identity, an update has no before, and a delete's has only the key.
CREATE VIEW event_rows AS
SELECT place, op, struct_pack(*COLUMNS(* EXCLUDE (place, op))) AS fields
FROM (
  SELECT * EXCLUDE (n, revision) FROM with_values(events) WHERE op <> 'd'
  UNION ALL BY NAME
  SELECT place, op, id FROM with_values(events) WHERE op = 'd');

-- An event each millisecond, and ten to a transaction.
CREATE MACRO event_ms(place) AS epoch_ms(load_time()) + place;
CREATE MACRO lsn(place) AS 24000000000 + 256 * place;

CREATE VIEW event_file AS
SELECT
  if(op = 'd', fields, NULL) AS before,
  if(op = 'd', NULL, fields) AS after,
  {
    'version': '3.3.0.Final', 'connector': 'postgresql', 'name': 'shop', 'ts_ms': event_ms(place), 'snapshot': 'false',
    'db': 'shop', 'sequence': format('["{}","{}"]', lsn(place // 10 * 10) - 128, lsn(place)),
    'ts_us': event_ms(place) * 1000, 'ts_ns': event_ms(place) * 1000000, 'schema': 'main', 'table': 'orders',
    'txId': 1000 + place // 10, 'lsn': lsn(place), 'xmin': NULL::BIGINT
  } AS source,
  NULL::VARCHAR AS transaction,
  op,
  event_ms(place) + 300 AS ts_ms
FROM event_rows ORDER BY place;

CREATE VIEW last_events AS
SELECT n, max(revision) AS revision FROM events GROUP BY n HAVING NOT bool_or(op = 'd');

CREATE OR REPLACE VIEW mirror_after_load AS FROM with_values(last_events);
