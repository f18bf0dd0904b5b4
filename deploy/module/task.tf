resource "aws_security_group" "this" {
  count = local.on_fargate ? 1 : 0

  name        = "${var.name}-varve"
  description = "Varve: nothing comes in"
  vpc_id      = var.vpc_id
}

resource "aws_vpc_security_group_egress_rule" "https" {
  count = local.on_fargate ? 1 : 0

  security_group_id = aws_security_group.this[0].id
  description       = "AWS services, by whatever route the subnets have"
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "0.0.0.0/0"
}

resource "aws_ecs_cluster" "this" {
  count = local.on_fargate ? 1 : 0

  name = var.name
}

resource "aws_ecs_task_definition" "this" {
  count = local.on_fargate ? 1 : 0

  family                   = "${var.name}-varve"
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = var.cpu
  memory                   = var.memory_mb
  task_role_arn            = aws_iam_role.task.arn
  execution_role_arn       = aws_iam_role.execution[0].arn

  runtime_platform {
    operating_system_family = "LINUX"
    cpu_architecture        = var.architecture
  }

  ephemeral_storage {
    size_in_gib = var.disk_gb
  }

  volume {
    name = "scratch"
  }

  container_definitions = jsonencode([{
    name                   = "varve"
    image                  = var.image
    essential              = true
    command                = ["run", "--watch", "-c", local.settings_path, "--memory", "${floor(var.memory_mb * 0.9)}MB"]
    readonlyRootFilesystem = true
    mountPoints            = [{ sourceVolume = "scratch", containerPath = "/scratch", readOnly = false }]
    linuxParameters        = { capabilities = { add = [], drop = ["ALL"] } }
    # The most that Fargate allows. Varve commits its round when it is told to stop.
    stopTimeout = 120

    environment = [
      { name = "AWS_REGION", value = local.region },
      # Varve reads its settings once, so new ones must make a new task.
      { name = "SETTINGS_SHA256", value = sha256(local.settings) },
    ]

    logConfiguration = {
      logDriver = "awslogs"
      options = {
        awslogs-group         = aws_cloudwatch_log_group.this.name
        awslogs-region        = local.region
        awslogs-stream-prefix = "watch"
      }
    }
  }])
}

resource "aws_ecs_service" "this" {
  count = local.on_fargate ? 1 : 0

  name            = "varve"
  cluster         = aws_ecs_cluster.this[0].id
  task_definition = aws_ecs_task_definition.this[0].arn
  launch_type     = "FARGATE"
  desired_count   = 1
  propagate_tags  = "SERVICE"

  # Two at once are safe, but one would work in vain. Rebalancing needs room for two.
  deployment_minimum_healthy_percent = 0
  deployment_maximum_percent         = 100
  availability_zone_rebalancing      = "DISABLED"

  network_configuration {
    subnets          = var.subnet_ids
    security_groups  = [aws_security_group.this[0].id]
    assign_public_ip = false
  }

  # The alarms in waking.tf set it from here on.
  lifecycle {
    ignore_changes = [desired_count]
  }

  depends_on = [
    aws_glue_catalog_database.this,
    aws_iam_role_policy.execution,
    aws_iam_role_policy.task,
    aws_vpc_security_group_egress_rule.https,
  ]
}
