-- TPC-DS's store_sales, keyed by the MD5 of its own key. An update raises the quantity.
CREATE MACRO sale_values(revisions) AS TABLE
SELECT wanted.*, md5(ss_item_sk || '-' || ss_ticket_number) AS id,
  sales.* EXCLUDE (n) REPLACE (if(revision = 0, ss_quantity, coalesce(ss_quantity, 0) + revision)::INTEGER AS ss_quantity)
FROM '${sales}' sales JOIN query_table(revisions) wanted USING (n);
