# docs/how-to/dms.md gives the reason for each setting, also for those in the two JSON files.

resource "aws_security_group" "dms" {
  name        = "${var.name}-dms"
  description = "DMS: nothing comes in"
  vpc_id      = aws_vpc.this.id
}

resource "aws_vpc_security_group_egress_rule" "dms" {
  for_each = {
    database  = { port = 5432, group = aws_security_group.database.id, prefixes = null }
    endpoints = { port = 443, group = aws_security_group.endpoints.id, prefixes = null }
    s3        = { port = 443, group = null, prefixes = aws_vpc_endpoint.s3.prefix_list_id }
  }

  security_group_id            = aws_security_group.dms.id
  ip_protocol                  = "tcp"
  from_port                    = each.value.port
  to_port                      = each.value.port
  referenced_security_group_id = each.value.group
  prefix_list_id               = each.value.prefixes
}

resource "aws_dms_replication_subnet_group" "this" {
  replication_subnet_group_id          = var.name
  replication_subnet_group_description = "Private subnets"
  subnet_ids                           = local.connected_subnet_ids

  depends_on = [aws_iam_role_policy_attachment.dms_service]
}

# DMS makes a log group of this name if there is none: without the key, and kept for good.
resource "aws_cloudwatch_log_group" "dms" {
  name              = "dms-tasks-${var.name}"
  kms_key_id        = module.varve.kms_key_arn
  retention_in_days = 14
}

resource "aws_dms_replication_instance" "this" {
  replication_instance_id     = var.name
  replication_instance_class  = "dms.t3.small"
  allocated_storage           = 20
  replication_subnet_group_id = aws_dms_replication_subnet_group.this.id
  vpc_security_group_ids      = [aws_security_group.dms.id]
  publicly_accessible         = false
  kms_key_arn                 = module.varve.kms_key_arn

  depends_on = [aws_cloudwatch_log_group.dms]
}

resource "aws_dms_endpoint" "database" {
  endpoint_id                     = "${var.name}-database"
  endpoint_type                   = "source"
  engine_name                     = "aurora-postgresql"
  database_name                   = aws_rds_cluster.this.database_name
  ssl_mode                        = "require"
  secrets_manager_arn             = aws_secretsmanager_secret.dms.arn
  secrets_manager_access_role_arn = aws_iam_role.dms.arn

  postgres_settings {
    capture_ddls                 = true
    fail_tasks_on_lob_truncation = true
    heartbeat_enable             = true
    map_boolean_as_boolean       = true
  }

  depends_on = [aws_iam_role_policy.dms, aws_secretsmanager_secret_version.dms]
}

resource "aws_dms_s3_endpoint" "raw" {
  endpoint_id                       = "${var.name}-raw"
  endpoint_type                     = "target"
  bucket_name                       = module.varve.raw_bucket
  expected_bucket_owner             = data.aws_caller_identity.current.account_id
  service_access_role_arn           = aws_iam_role.dms.arn
  encryption_mode                   = "SSE_KMS"
  server_side_encryption_kms_key_id = module.varve.kms_key_arn
  data_format                       = "parquet"
  include_op_for_full_load          = true
  date_partition_enabled            = true
  cdc_max_batch_interval            = 60
  timestamp_column_name             = "committed_at"

  # Otherwise every reload bears the time of the first load.
  use_task_start_time_for_full_load_timestamp = false

  depends_on = [aws_iam_role_policy.dms]
}

resource "aws_dms_replication_task" "this" {
  replication_task_id      = var.name
  migration_type           = "full-load-and-cdc"
  replication_instance_arn = aws_dms_replication_instance.this.replication_instance_arn
  source_endpoint_arn      = aws_dms_endpoint.database.endpoint_arn
  target_endpoint_arn      = aws_dms_s3_endpoint.raw.endpoint_arn
  table_mappings           = file("${path.module}/table-mappings.json")
  start_replication_task   = true

  replication_task_settings = file("${path.module}/task-settings.json")

  depends_on = [
    aws_vpc_security_group_egress_rule.dms,
    aws_vpc_security_group_ingress_rule.database,
    terraform_data.sample_data,
  ]
}

resource "terraform_data" "sample_changes" {
  triggers_replace = [aws_dms_replication_task.this.replication_task_arn]

  provisioner "local-exec" {
    working_dir = path.module
    command     = "bin/await-load && bin/run-sql sql/changes.sql"
    environment = merge(local.sql_environment, { TASK_ARN = aws_dms_replication_task.this.replication_task_arn })
  }
}
