output "raw_bucket" {
  description = "Where change files go, as SCHEMA/TABLE/FILE."
  value       = aws_s3_bucket.this["raw"].bucket

  # Files that came before the notification would wake nothing.
  depends_on = [aws_s3_bucket_notification.raw, aws_s3_bucket_server_side_encryption_configuration.this]
}

output "raw_bucket_arn" {
  description = "For the policy of whatever writes change files."
  value       = aws_s3_bucket.this["raw"].arn
}

output "lake" {
  description = "Where the tables' files are."
  value       = local.lake_path
}

output "settings" {
  description = "The settings file, for commands such as: varve status -c SETTINGS."
  value       = local.settings_path
}

output "kms_key_arn" {
  description = "The key of the buckets, queue, topic and logs. Writers and readers need it too."
  value       = aws_kms_key.this.arn
}

output "databases" {
  description = "The Glue database of each namespace."
  value       = { for namespace, database in aws_glue_catalog_database.this : namespace => database.name }
}

output "athena_workgroup" {
  description = "The workgroup to query in."
  value       = aws_athena_workgroup.this.name
}

output "alarm_topic_arn" {
  description = "The SNS topic that alarms go to."
  value       = aws_sns_topic.alarms.arn
}

output "log_group" {
  description = "Where Varve's messages go."
  value       = aws_cloudwatch_log_group.this.name
}

output "security_group_id" {
  description = "That of Varve's task, for VPC endpoints to admit. Null on Glue."
  value       = one(aws_security_group.this[*].id)
}

output "glue_job" {
  description = "The job's name, for: aws glue start-job-run. Null on Fargate."
  value       = one(aws_glue_job.this[*].name)
}
