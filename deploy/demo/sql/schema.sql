CREATE SCHEMA IF NOT EXISTS shop;

CREATE TABLE IF NOT EXISTS shop.customers (
  customer_id integer PRIMARY KEY,
  name varchar(100) NOT NULL,
  city varchar(100) NOT NULL
);

CREATE TABLE IF NOT EXISTS shop.orders (
  order_id integer PRIMARY KEY,
  customer_id integer NOT NULL REFERENCES shop.customers,
  status varchar(20) NOT NULL,
  ordered_on date NOT NULL
);

CREATE TABLE IF NOT EXISTS shop.order_lines (
  order_id integer REFERENCES shop.orders ON DELETE CASCADE,
  product varchar(40),
  quantity integer NOT NULL,
  price numeric(10, 2) NOT NULL,
  PRIMARY KEY (order_id, product)
);
