locals {
  lake_folder   = "tables"
  lake_path     = "s3://${aws_s3_bucket.this["lake"].bucket}/${local.lake_folder}"
  settings_path = "s3://${aws_s3_object.settings.bucket}/${aws_s3_object.settings.key}"

  template_values = {
    settings         = var.settings
    raw_bucket       = aws_s3_bucket.this["raw"].bucket
    queue_url        = one(aws_sqs_queue.files[*].url)
    relist           = var.relist
    lake_path        = local.lake_path
    namespace_prefix = local.namespace_prefix
    # The image lies on the same disk.
    scratch_gb = var.disk_gb - 5
  }
  settings = templatefile("${path.module}/${local.on_glue ? "varve-glue" : "varve"}.yaml.tftpl", local.template_values)

  log_prefix = "/varve/${var.name}"
}

# Hundreds of tables' settings would not fit in a task definition.
resource "aws_s3_object" "settings" {
  bucket       = aws_s3_bucket_server_side_encryption_configuration.this["lake"].bucket
  key          = "settings/varve.yaml"
  content      = local.settings
  content_type = "application/yaml"
}

resource "aws_cloudwatch_log_group" "this" {
  # Glue sends what a job prints to the group of this name.
  name              = local.on_glue ? "${local.log_prefix}/output" : local.log_prefix
  kms_key_id        = aws_kms_key.this.arn
  retention_in_days = var.log_days
}
