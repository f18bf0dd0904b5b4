# Glue starts the job in Varve's own role, so that role must also fetch the jar and write the logs.
resource "aws_iam_role_policy" "job" {
  count = local.on_glue ? 1 : 0

  name = "job"
  role = aws_iam_role.task.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect   = "Allow"
        Action   = "s3:GetObject"
        Resource = "${aws_s3_bucket.this["lake"].arn}/${local.job_folder}/*"
      },
      {
        Effect   = "Allow"
        Action   = ["logs:CreateLogGroup", "logs:CreateLogStream", "logs:PutLogEvents"]
        Resource = ["${aws_cloudwatch_log_group.this.arn}:*", "${aws_cloudwatch_log_group.spark[0].arn}:*"]
      },
    ]
  })
}

resource "aws_iam_role_policy" "start_job" {
  count = local.on_glue ? 1 : 0

  name = "start"
  role = aws_iam_role.schedule.id

  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "glue:StartJobRun", Resource = aws_glue_job.this[0].arn }]
  })
}

resource "aws_iam_role" "events" {
  count = local.on_glue ? 1 : 0

  name               = "${var.name}-varve-files-${local.region}"
  assume_role_policy = local.trust["events"]
}

resource "aws_iam_role_policy" "events" {
  count = local.on_glue ? 1 : 0

  name = "notify"
  role = aws_iam_role.events[0].id

  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "glue:NotifyEvent", Resource = aws_glue_workflow.this[0].arn }]
  })
}
