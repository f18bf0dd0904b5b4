resource "aws_sns_topic" "alarms" {
  name              = "${var.name}-alarms"
  kms_master_key_id = aws_kms_key.this.arn
}

resource "aws_sns_topic_subscription" "email" {
  for_each = var.alarm_emails

  topic_arn = aws_sns_topic.alarms.arn
  protocol  = "email"
  endpoint  = each.key
}

resource "aws_cloudwatch_log_metric_filter" "problems" {
  name           = "problems"
  log_group_name = aws_cloudwatch_log_group.this.name
  # A stopped table or an unread file; a failure of the whole command; new rejects.
  pattern = "?\"error: \" ?\"varve: \" ?\"Rejected rows\""

  metric_transformation {
    namespace = "Varve/${var.name}"
    name      = "Problems"
    value     = "1"
  }
}

resource "aws_cloudwatch_metric_alarm" "problems" {
  alarm_name          = "${var.name}-problems"
  alarm_description   = "A table stopped, a file is unread or rows were rejected. See the log group ${aws_cloudwatch_log_group.this.name}, or run: varve status -c ${local.settings_path}"
  namespace           = aws_cloudwatch_log_metric_filter.problems.metric_transformation[0].namespace
  metric_name         = aws_cloudwatch_log_metric_filter.problems.metric_transformation[0].name
  statistic           = "Sum"
  period              = 300
  evaluation_periods  = 1
  comparison_operator = "GreaterThanOrEqualToThreshold"
  threshold           = 1
  treat_missing_data  = "notBreaching"
  alarm_actions       = [aws_sns_topic.alarms.arn]
}

resource "aws_cloudwatch_metric_alarm" "behind" {
  count = local.on_fargate ? 1 : 0

  alarm_name          = "${var.name}-behind"
  alarm_description   = "New files are waiting. Varve does not start, or cannot keep up: see the events of the ECS cluster ${aws_ecs_cluster.this[0].name}."
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateAgeOfOldestMessage"
  dimensions          = { QueueName = aws_sqs_queue.files[0].name }
  statistic           = "Maximum"
  period              = 300
  evaluation_periods  = 1
  comparison_operator = "GreaterThanThreshold"
  threshold           = var.max_wait_minutes * 60
  treat_missing_data  = "notBreaching"
  alarm_actions       = [aws_sns_topic.alarms.arn]
  ok_actions          = [aws_sns_topic.alarms.arn]
}

locals {
  task_ended = {
    source      = ["aws.ecs"]
    detail-type = ["ECS Task State Change"]
    detail = {
      clusterArn = aws_ecs_cluster.this[*].arn
      lastStatus = ["STOPPED"]
      stopCode   = ["EssentialContainerExited", "TaskFailedToStart"]
    }
  }

  job_failed = {
    source      = ["aws.glue"]
    detail-type = ["Glue Job State Change"]
    detail      = { jobName = aws_glue_job.this[*].name, state = ["FAILED", "TIMEOUT"] }
  }
}

# A task that the kernel kills for its memory logs nothing, and may have emptied the queue.
resource "aws_cloudwatch_event_rule" "crashed" {
  name        = "${var.name}-crashed"
  description = "Varve's task ended without being told to."

  event_pattern = local.on_glue ? jsonencode(local.job_failed) : jsonencode(local.task_ended)
}

resource "aws_cloudwatch_metric_alarm" "crashed" {
  alarm_name          = "${var.name}-crashed"
  alarm_description   = local.on_glue ? "A run of the Glue job ${aws_glue_job.this[0].name} failed." : "Varve's task ended or did not start. See the stopped tasks of the ECS cluster ${aws_ecs_cluster.this[0].name}."
  namespace           = "AWS/Events"
  metric_name         = "TriggeredRules"
  dimensions          = { RuleName = aws_cloudwatch_event_rule.crashed.name }
  statistic           = "Sum"
  period              = 900
  evaluation_periods  = 1
  comparison_operator = "GreaterThanOrEqualToThreshold"
  threshold           = 1
  treat_missing_data  = "notBreaching"
  alarm_actions       = [aws_sns_topic.alarms.arn]
}
