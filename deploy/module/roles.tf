locals {
  trust = {
    for service in ["ecs-tasks", "events", "glue", "scheduler"] : service => jsonencode({
      Version = "2012-10-17"
      Statement = [{
        Effect    = "Allow"
        Principal = { Service = "${service}.amazonaws.com" }
        Action    = "sts:AssumeRole"
        Condition = { StringEquals = { "aws:SourceAccount" = local.account } }
      }]
    })
  }

  glue  = "arn:${local.partition}:glue:${local.region}:${local.account}"
  image = local.on_fargate ? regex("^(?P<account>[0-9]+)[^/]*/(?P<repository>[^:@]+)", var.image) : null
}

# What Varve itself may do. It cannot change raw files or its own settings, nor drop a table.
resource "aws_iam_role" "task" {
  name               = "${var.name}-varve-task-${local.region}"
  assume_role_policy = local.trust[local.on_glue ? "glue" : "ecs-tasks"]
}

resource "aws_iam_role_policy" "task" {
  name = "varve"
  role = aws_iam_role.task.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = concat([
      {
        Effect   = "Allow"
        Action   = "s3:ListBucket"
        Resource = [aws_s3_bucket.this["raw"].arn, aws_s3_bucket.this["lake"].arn]
      },
      {
        # With s3:DeleteObjectVersion, for `varve erase` should the bucket ever keep versions.
        Effect   = "Allow"
        Action   = ["s3:ListBucketVersions", "s3:GetBucketVersioning"]
        Resource = aws_s3_bucket.this["lake"].arn
      },
      {
        Effect   = "Allow"
        Action   = "s3:GetObject"
        Resource = ["${aws_s3_bucket.this["raw"].arn}/*", "${aws_s3_bucket.this["lake"].arn}/${aws_s3_object.settings.key}"]
      },
      {
        # These also let Spark's driver copy files from the staging folder, which lies within.
        Effect   = "Allow"
        Action   = ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:DeleteObjectVersion", "s3:AbortMultipartUpload"]
        Resource = "${aws_s3_bucket.this["lake"].arn}/${local.lake_folder}/*"
      },
      {
        Effect = "Allow"
        Action = [
          "glue:GetDatabase", "glue:GetDatabases", "glue:CreateDatabase",
          "glue:GetTable", "glue:GetTables", "glue:CreateTable", "glue:UpdateTable", "glue:DeleteTable",
        ]
        Resource = [
          "${local.glue}:catalog",
          "${local.glue}:database/${local.namespace_prefix}*",
          "${local.glue}:table/${local.namespace_prefix}*/*",
        ]
      },
      {
        Effect    = "Allow"
        Action    = ["kms:Decrypt", "kms:GenerateDataKey"]
        Resource  = aws_kms_key.this.arn
        Condition = { StringEquals = { "kms:ViaService" = [for service in ["s3", "sqs"] : "${service}.${local.region}.amazonaws.com"] } }
      },
      ], [for queue in aws_sqs_queue.files : {
        Effect   = "Allow"
        Action   = ["sqs:ReceiveMessage", "sqs:DeleteMessage"]
        Resource = queue.arn
    }])
  })
}

# What ECS may do to start it.
resource "aws_iam_role" "execution" {
  count = local.on_fargate ? 1 : 0

  name               = "${var.name}-varve-start-${local.region}"
  assume_role_policy = local.trust["ecs-tasks"]
}

resource "aws_iam_role_policy" "execution" {
  count = local.on_fargate ? 1 : 0

  name = "start"
  role = aws_iam_role.execution[0].id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        # This action takes no resource.
        Effect   = "Allow"
        Action   = "ecr:GetAuthorizationToken"
        Resource = "*"
      },
      {
        Effect   = "Allow"
        Action   = ["ecr:BatchCheckLayerAvailability", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"]
        Resource = "arn:${local.partition}:ecr:${local.region}:${local.image.account}:repository/${local.image.repository}"
      },
      {
        Effect   = "Allow"
        Action   = ["logs:CreateLogStream", "logs:PutLogEvents"]
        Resource = "${aws_cloudwatch_log_group.this.arn}:*"
      },
    ]
  })
}

resource "aws_iam_role" "schedule" {
  name               = "${var.name}-varve-wake-${local.region}"
  assume_role_policy = local.trust["scheduler"]
}

resource "aws_iam_role_policy" "schedule" {
  count = local.on_fargate ? 1 : 0

  name = "wake"
  role = aws_iam_role.schedule.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect   = "Allow"
        Action   = "sqs:SendMessage"
        Resource = aws_sqs_queue.files[0].arn
      },
      {
        Effect    = "Allow"
        Action    = ["kms:Decrypt", "kms:GenerateDataKey"]
        Resource  = aws_kms_key.this.arn
        Condition = { StringEquals = { "kms:ViaService" = "sqs.${local.region}.amazonaws.com" } }
      },
    ]
  })
}
