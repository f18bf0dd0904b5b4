# With runner = "glue": the job, and the workflow through which new files start it.

locals {
  job_folder = "glue"
}

resource "aws_s3_object" "jar" {
  count = local.on_glue ? 1 : 0

  bucket = aws_s3_bucket_server_side_encryption_configuration.this["lake"].bucket
  # Under one name, an executor that joins a run late could get another version than its driver.
  key    = "${local.job_folder}/varve-spark-${substr(filesha256(var.glue.jar), 0, 12)}.jar"
  source = var.glue.jar
}

# Glue starts a Java class only from a script in Scala.
resource "aws_s3_object" "script" {
  count = local.on_glue ? 1 : 0

  bucket  = aws_s3_bucket_server_side_encryption_configuration.this["lake"].bucket
  key     = "${local.job_folder}/Varve.scala"
  content = "object Varve { def main(arguments: Array[String]): Unit = dev.varve.spark.GlueJob.main(arguments) }\n"
}

resource "aws_cloudwatch_log_group" "spark" {
  count = local.on_glue ? 1 : 0

  name              = "${local.log_prefix}/error"
  kms_key_id        = aws_kms_key.this.arn
  retention_in_days = var.log_days
}

resource "aws_glue_job" "this" {
  count = local.on_glue ? 1 : 0

  name              = "${var.name}-varve"
  role_arn          = aws_iam_role.task.arn
  glue_version      = var.glue.version
  worker_type       = var.glue.worker_type
  number_of_workers = var.glue.workers
  timeout           = var.glue.timeout_minutes
  # The next run takes up what a failed one has left.
  max_retries = 0

  # Two at once are safe, but one would work in vain. Without the queue the second would fail.
  job_run_queuing_enabled = true
  execution_property {
    max_concurrent_runs = 1
  }

  command {
    name            = "glueetl"
    script_location = "s3://${aws_s3_object.script[0].bucket}/${aws_s3_object.script[0].key}"
  }

  default_arguments = {
    "--job-language"           = "scala"
    "--class"                  = "Varve"
    "--extra-jars"             = "s3://${aws_s3_object.jar[0].bucket}/${aws_s3_object.jar[0].key}"
    "--custom-logGroup-prefix" = local.log_prefix
    "--settings"               = local.settings_path
  }

  depends_on = [aws_glue_catalog_database.this, aws_iam_role_policy.task, aws_iam_role_policy.job]
}

resource "aws_glue_workflow" "this" {
  count = local.on_glue ? 1 : 0

  name = "${var.name}-varve"
  # One runs, and one waits for the files that have come since that one listed the bucket.
  max_concurrent_runs = 2
}

resource "aws_glue_trigger" "files" {
  count = local.on_glue ? 1 : 0

  name          = "${var.name}-files"
  type          = "EVENT"
  workflow_name = aws_glue_workflow.this[0].name

  event_batching_condition {
    batch_size   = var.glue.batch_files
    batch_window = var.glue.batch_seconds
  }

  actions {
    job_name = aws_glue_job.this[0].name
  }
}

resource "aws_cloudwatch_event_rule" "files" {
  count = local.on_glue ? 1 : 0

  name        = "${var.name}-files"
  description = "A new or removed file in Varve's raw bucket."

  event_pattern = jsonencode({
    source      = ["aws.s3"]
    detail-type = ["Object Created", "Object Deleted"]
    detail      = { bucket = { name = [aws_s3_bucket.this["raw"].bucket] } }
  })
}

resource "aws_cloudwatch_event_target" "files" {
  count = local.on_glue ? 1 : 0

  rule     = aws_cloudwatch_event_rule.files[0].name
  arn      = aws_glue_workflow.this[0].arn
  role_arn = aws_iam_role.events[0].arn

  depends_on = [aws_glue_trigger.files, aws_iam_role_policy.events]
}
