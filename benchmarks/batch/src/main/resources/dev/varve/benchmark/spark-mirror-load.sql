CREATE TABLE ${table} ${using} AS
SELECT ${columns}, CAST(ts AS TIMESTAMP) AS _changed_at FROM ${load};
