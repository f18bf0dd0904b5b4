-- PostgreSQL database dump

\restrict key

-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

-- Name: shop; Type: SCHEMA; Schema: -; Owner: -

CREATE SCHEMA shop;

-- Name: status; Type: TYPE; Schema: shop; Owner: -

CREATE TYPE shop.status AS ENUM (
    'open',
    'paid'
);

-- Name: tidy(); Type: FUNCTION; Schema: shop; Owner: -

CREATE FUNCTION shop.tidy() RETURNS void
    LANGUAGE plpgsql
    AS $$ begin
CREATE TABLE shop.orders (other int primary key); end $$;

SET default_tablespace = '';

-- Name: order lines; Type: TABLE; Schema: shop; Owner: -

CREATE TABLE shop."order lines" (
    order_id bigint NOT NULL,
    key character varying(20) NOT NULL,
    quantity smallint
)
PARTITION BY HASH (order_id);

SET default_table_access_method = heap;

-- Name: lines_0; Type: TABLE; Schema: shop; Owner: -

CREATE TABLE shop.lines_0 (
    order_id bigint NOT NULL,
    key character varying(20) NOT NULL,
    quantity smallint
);

-- Name: notes; Type: TABLE; Schema: shop; Owner: -

CREATE UNLOGGED TABLE shop.notes (
    tags text[] DEFAULT '{}'::text[],
    at timestamp with time zone,
    span interval day to second,
    ratio double precision,
    twice numeric GENERATED ALWAYS AS ((ratio * (2)::double precision)) STORED,
    bits bit varying(5),
    during tsrange
);

-- Name: orders; Type: TABLE; Schema: shop; Owner: -

CREATE TABLE shop.orders (
    order_id bigint NOT NULL,
    zip character varying(10) DEFAULT 'C:\'::character varying COLLATE pg_catalog."C",
    total numeric(12,2) DEFAULT 0 NOT NULL,
    placed timestamp(6) without time zone DEFAULT (now() AT TIME ZONE 'utc'::text) NOT NULL,
    status shop.status DEFAULT 'open'::shop.status,
    CONSTRAINT orders_total_check CHECK ((total >= (0)::numeric))
);

-- Name: TABLE orders; Type: COMMENT; Schema: shop; Owner: -

COMMENT ON TABLE shop.orders IS 'The buyer''s; orders';

-- Name: orders_order_id_seq; Type: SEQUENCE; Schema: shop; Owner: -

ALTER TABLE shop.orders ALTER COLUMN order_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME shop.orders_order_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

-- Name: lines_0; Type: TABLE ATTACH; Schema: shop; Owner: -

ALTER TABLE ONLY shop."order lines" ATTACH PARTITION shop.lines_0 FOR VALUES WITH (modulus 1, remainder 0);

-- Data for Name: lines_0; Type: TABLE DATA; Schema: shop; Owner: -

COPY shop.lines_0 (order_id, key, quantity) FROM stdin;
\.

-- Data for Name: notes; Type: TABLE DATA; Schema: shop; Owner: -

COPY shop.notes (tags, at, span, ratio, bits, during) FROM stdin;
\.

-- Data for Name: orders; Type: TABLE DATA; Schema: shop; Owner: -

COPY shop.orders (order_id, zip, total, placed, status) FROM stdin;
1	it's (	1.00	2024-03-01 00:00:00	open
\.

-- Name: orders_order_id_seq; Type: SEQUENCE SET; Schema: shop; Owner: -

SELECT pg_catalog.setval('shop.orders_order_id_seq', 1, true);

-- Name: order lines order lines_pkey; Type: CONSTRAINT; Schema: shop; Owner: -

ALTER TABLE ONLY shop."order lines"
    ADD CONSTRAINT "order lines_pkey" PRIMARY KEY (order_id, key);

-- Name: lines_0 lines_0_pkey; Type: CONSTRAINT; Schema: shop; Owner: -

ALTER TABLE ONLY shop.lines_0
    ADD CONSTRAINT lines_0_pkey PRIMARY KEY (order_id, key);

-- Name: notes notes_during_excl; Type: CONSTRAINT; Schema: shop; Owner: -

ALTER TABLE ONLY shop.notes
    ADD CONSTRAINT notes_during_excl EXCLUDE USING gist (during WITH &&);

-- Name: orders orders_pkey; Type: CONSTRAINT; Schema: shop; Owner: -

ALTER TABLE ONLY shop.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (order_id);

-- Name: orders orders_zip_placed_key; Type: CONSTRAINT; Schema: shop; Owner: -

ALTER TABLE ONLY shop.orders
    ADD CONSTRAINT orders_zip_placed_key UNIQUE (zip, placed);

-- Name: lines_0_pkey; Type: INDEX ATTACH; Schema: shop; Owner: -

ALTER INDEX shop."order lines_pkey" ATTACH PARTITION shop.lines_0_pkey;

-- Name: order lines order lines_order_id_fkey; Type: FK CONSTRAINT; Schema: shop; Owner: -

ALTER TABLE shop."order lines"
    ADD CONSTRAINT "order lines_order_id_fkey" FOREIGN KEY (order_id) REFERENCES shop.orders(order_id);

-- PostgreSQL database dump complete

\unrestrict key

