-- MySQL dump 10.13  Distrib 8.4.2, for Linux (x86_64)
--
-- Host: localhost    Database: shop
-- ------------------------------------------------------
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!50503 SET NAMES utf8mb4 */;

CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;

USE `shop`;

DROP TABLE IF EXISTS `orders`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
CREATE TABLE `orders` (
  `order_id` int unsigned NOT NULL AUTO_INCREMENT,
  `zip` varchar(10) CHARACTER SET latin1 COLLATE latin1_bin DEFAULT NULL COMMENT 'the buyer\'s; not (always) known',
  `total` decimal(12,2) NOT NULL DEFAULT '0.00',
  `placed` datetime(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
  `status` enum('open','it''s paid') NOT NULL DEFAULT (_utf8mb4'open'),
  PRIMARY KEY (`order_id`) USING BTREE,
  UNIQUE KEY `by_zip` (`zip`(5),`placed` DESC),
  KEY `by_total` (`total`) /*!80000 INVISIBLE */,
  FULLTEXT KEY `words` (`zip`),
  CONSTRAINT `positive` CHECK ((`total` >= 0))
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci
/*!50100 PARTITION BY HASH (`order_id`) PARTITIONS 4 */;

LOCK TABLES `orders` WRITE;
INSERT INTO `orders` VALUES (1,'it\'s; CREATE TABLE wrong (a int);',1.00,'2024-03-01 10:00:00','open');
UNLOCK TABLES;

DELIMITER ;;
CREATE DEFINER=`root`@`localhost` PROCEDURE `tidy`()
BEGIN
  CREATE TEMPORARY TABLE orders (other int PRIMARY KEY);
  DELETE FROM orders;
END ;;
DELIMITER ;

# A table as people write one.
CREATE TABLE IF NOT EXISTS `order lines` (
  `order_id` int unsigned NOT NULL,
  `key` varchar(20) NOT NULL,
  `quantity` smallint(5) unsigned zerofill DEFAULT NULL,
  PRIMARY KEY (`order_id`,`key`(10)),
  CONSTRAINT `fk` FOREIGN KEY (`order_id`) REFERENCES `orders` (`order_id`) ON DELETE CASCADE
) ENGINE=InnoDB;
