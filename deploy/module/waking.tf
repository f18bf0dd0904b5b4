# On Fargate, new files and the schedule both put a message in the queue. A message starts the one
# task, which follows the queue until there has been nothing to do for a while. A task for each file
# would list the whole bucket each time. On Glue, both start the job of glue.tf.

resource "aws_sqs_queue" "files" {
  count = local.on_fargate ? 1 : 0

  name                       = "${var.name}-files"
  kms_master_key_id          = aws_kms_key.this.arn
  visibility_timeout_seconds = 900
}

resource "aws_sqs_queue_policy" "files" {
  count = local.on_fargate ? 1 : 0

  queue_url = aws_sqs_queue.files[0].url
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "s3.amazonaws.com" }
      Action    = "sqs:SendMessage"
      Resource  = aws_sqs_queue.files[0].arn
      Condition = {
        ArnEquals    = { "aws:SourceArn" = aws_s3_bucket.this["raw"].arn }
        StringEquals = { "aws:SourceAccount" = local.account }
      }
    }]
  })
}

resource "aws_s3_bucket_notification" "raw" {
  bucket = aws_s3_bucket.this["raw"].id

  eventbridge = local.on_glue

  dynamic "queue" {
    for_each = aws_sqs_queue.files

    # Removed files are all that DMS shows of a TRUNCATE.
    content {
      queue_arn = queue.value.arn
      events    = ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]
    }
  }

  depends_on = [aws_sqs_queue_policy.files]
}

resource "aws_scheduler_schedule" "wake" {
  name                = "${var.name}-wake"
  schedule_expression = var.schedule

  flexible_time_window {
    mode = "OFF"
  }

  target {
    arn      = local.on_glue ? "arn:${local.partition}:scheduler:::aws-sdk:glue:startJobRun" : aws_sqs_queue.files[0].arn
    role_arn = aws_iam_role.schedule.arn
    # For the queue, an S3 event that names no file.
    input = local.on_glue ? jsonencode({ JobName = aws_glue_job.this[0].name }) : jsonencode({ Records = [] })
  }

  depends_on = [aws_iam_role_policy.schedule, aws_iam_role_policy.start_job]
}

resource "aws_appautoscaling_target" "this" {
  count = local.on_fargate ? 1 : 0

  service_namespace  = "ecs"
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/${aws_ecs_cluster.this[0].name}/${aws_ecs_service.this[0].name}"
  min_capacity       = var.idle_minutes == 0 ? 1 : 0
  max_capacity       = 1
}

resource "aws_appautoscaling_policy" "this" {
  for_each = { for name, tasks in { wake = 1, sleep = 0 } : name => tasks if local.on_fargate }

  name               = "${var.name}-${each.key}"
  policy_type        = "StepScaling"
  service_namespace  = aws_appautoscaling_target.this[0].service_namespace
  scalable_dimension = aws_appautoscaling_target.this[0].scalable_dimension
  resource_id        = aws_appautoscaling_target.this[0].resource_id

  step_scaling_policy_configuration {
    adjustment_type         = "ExactCapacity"
    cooldown                = 60
    metric_aggregation_type = "Maximum"

    step_adjustment {
      scaling_adjustment          = each.value
      metric_interval_lower_bound = each.key == "wake" ? 0 : null
      metric_interval_upper_bound = each.key == "sleep" ? 0 : null
    }
  }
}

resource "aws_cloudwatch_metric_alarm" "wake" {
  count = local.on_fargate ? 1 : 0

  alarm_name          = "${var.name}-scaling-wake"
  alarm_description   = "Not a fault: starts Varve when its queue has a message."
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = aws_sqs_queue.files[0].name }
  statistic           = "Maximum"
  period              = 60
  evaluation_periods  = 1
  comparison_operator = "GreaterThanOrEqualToThreshold"
  threshold           = 1
  treat_missing_data  = "notBreaching"
  alarm_actions       = [aws_appautoscaling_policy.this["wake"].arn]
}

locals {
  queue_metric = { namespace = "AWS/SQS", dimensions = { QueueName = one(aws_sqs_queue.files[*].name) } }

  signs_of_work = {
    sent    = merge(local.queue_metric, { name = "NumberOfMessagesSent", stat = "Sum" })
    waiting = merge(local.queue_metric, { name = "ApproximateNumberOfMessagesVisible", stat = "Maximum" })
    taken   = merge(local.queue_metric, { name = "ApproximateNumberOfMessagesNotVisible", stat = "Maximum" })
    # A backfill or a compaction goes on long after the queue is empty.
    cpu = {
      namespace  = "AWS/ECS"
      dimensions = { ClusterName = one(aws_ecs_cluster.this[*].name), ServiceName = one(aws_ecs_service.this[*].name) }
      name       = "CPUUtilization"
      stat       = "Maximum"
    }
  }

  # A tenth of one core, as a percentage of the task's.
  busy_cpu = 10 * 1024 / var.cpu
}

resource "aws_cloudwatch_metric_alarm" "sleep" {
  count = local.on_fargate && var.idle_minutes != 0 ? 1 : 0

  alarm_name          = "${var.name}-scaling-sleep"
  alarm_description   = "Not a fault: stops Varve when it has had nothing to do."
  evaluation_periods  = var.idle_minutes
  comparison_operator = "LessThanThreshold"
  threshold           = 1
  treat_missing_data  = "notBreaching"
  alarm_actions       = [aws_appautoscaling_policy.this["sleep"].arn]

  metric_query {
    id          = "work"
    expression  = "FILL(sent, 0) + FILL(waiting, 0) + FILL(taken, 0) + FILL(cpu, 0) / ${local.busy_cpu}"
    return_data = true
  }

  dynamic "metric_query" {
    for_each = local.signs_of_work

    content {
      id = metric_query.key

      metric {
        namespace   = metric_query.value.namespace
        metric_name = metric_query.value.name
        dimensions  = metric_query.value.dimensions
        stat        = metric_query.value.stat
        period      = 60
      }
    }
  }
}
