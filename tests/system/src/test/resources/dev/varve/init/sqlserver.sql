USE [store]
GO
/****** Object:  Table [shop].[orders]    Script Date: 01/03/2024 10:00:00 ******/
SET ANSI_NULLS ON
GO
SET QUOTED_IDENTIFIER ON
GO
CREATE TABLE [shop].[orders](
	[order_id] [bigint] IDENTITY(1,1) NOT FOR REPLICATION NOT NULL,
	[zip] [nvarchar](10) COLLATE Latin1_General_CI_AS SPARSE NULL,
	[total] [decimal](12, 2) NOT NULL CONSTRAINT [DF_total]  DEFAULT ((0)),
	[placed] [datetime2](6) NOT NULL,
	[status] [nvarchar](max) MASKED WITH (FUNCTION = 'default()') NULL,
 CONSTRAINT [PK_orders] PRIMARY KEY CLUSTERED
(
	[order_id] ASC
)WITH (PAD_INDEX = OFF, STATISTICS_NORECOMPUTE = OFF, IGNORE_DUP_KEY = OFF, OPTIMIZE_FOR_SEQUENTIAL_KEY = OFF) ON [PRIMARY]
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
GO
IF NOT EXISTS (SELECT * FROM sys.objects WHERE object_id = OBJECT_ID(N'[shop].[order lines]') AND type in (N'U'))
BEGIN
CREATE TABLE [shop].[order lines](
	[order_id] [bigint] NOT NULL,
	[key] [varchar](20) NOT NULL,
	[quantity] [smallint] NULL
) ON [PRIMARY]
END
GO
ALTER TABLE [shop].[order lines] WITH NOCHECK ADD  CONSTRAINT [PK_lines] PRIMARY KEY NONCLUSTERED
(
	[order_id] ASC,
	[key] DESC
)WITH (SORT_IN_TEMPDB = OFF, ONLINE = OFF) ON [PRIMARY]
GO
ALTER TABLE [shop].[orders] ADD  DEFAULT (getdate()) FOR [placed]
GO
ALTER TABLE [shop].[order lines]  WITH CHECK ADD  CONSTRAINT [FK_lines] FOREIGN KEY([order_id])
REFERENCES [shop].[orders] ([order_id])
GO
ALTER TABLE [shop].[order lines] CHECK CONSTRAINT [FK_lines]
GO
CREATE PROCEDURE [shop].[tidy] AS
BEGIN
	CREATE TABLE #orders (other int PRIMARY KEY)
END
GO
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'The buyer''s orders', @level0type=N'SCHEMA',@level0name=N'shop'
GO
