variable "name" {
  description = "Begins the name of everything. Glue databases are called NAME_NAMESPACE."
  type        = string

  # With a separator in it, one deployment's NAME_* could cover another's databases.
  validation {
    condition     = can(regex("^[a-z][a-z0-9]{1,19}$", var.name))
    error_message = "The name must be 2 to 20 lower-case letters and digits, beginning with a letter."
  }
}

variable "runner" {
  description = "What runs Varve: one container on fargate, or Spark on glue."
  type        = string
  default     = "fargate"

  validation {
    condition     = contains(["fargate", "glue"], var.runner)
    error_message = "The runner must be fargate or glue."
  }
}

variable "glue" {
  description = "For Glue: the path of varve-spark.jar, the job's size, and how long new files wait for others."
  type = object({
    jar             = string
    version         = optional(string, "5.1")
    worker_type     = optional(string, "G.1X")
    workers         = optional(number, 10)
    timeout_minutes = optional(number, 720)
    batch_files     = optional(number, 100)
    batch_seconds   = optional(number, 900)
  })
  default = null

  validation {
    condition     = (var.runner == "glue") == (var.glue != null)
    error_message = "runner = \"glue\" and glue = { jar = PATH } go together. bin/build-spark makes the jar."
  }

  validation {
    condition     = try(tonumber(var.glue.version) >= 5, var.glue == null)
    error_message = "Varve needs Java 17, and so Glue 5.0 or later."
  }

  validation {
    condition     = try(contains(range(1, 101), var.glue.batch_files) && contains(range(1, 901), var.glue.batch_seconds), true)
    error_message = "Glue waits for 1 to 100 files, and for 1 to 900 seconds."
  }
}

variable "image" {
  description = "For Fargate: Varve's image in ECR, in this region: ACCOUNT.dkr.ecr.REGION.amazonaws.com/REPOSITORY:TAG."
  type        = string
  default     = null

  validation {
    condition     = var.runner != "fargate" || can(regex("^[0-9]{12}\\.dkr\\.ecr\\.[^/]+/[^:@]+[:@].+$", var.image))
    error_message = "The image must be in a private ECR repository, and have a tag or a digest."
  }
}

variable "vpc_id" {
  description = "For Fargate: the network that Varve runs in."
  type        = string
  default     = null

  validation {
    condition     = var.runner != "fargate" || var.vpc_id != null
    error_message = "Fargate needs vpc_id."
  }
}

variable "subnet_ids" {
  description = "For Fargate: private subnets that reach S3, Glue, SQS, ECR and CloudWatch Logs."
  type        = list(string)
  default     = null

  validation {
    condition     = var.runner != "fargate" || var.subnet_ids != null
    error_message = "Fargate needs subnet_ids."
  }
}

variable "settings" {
  description = "The text of a varve.yaml without source, lake, scratch and memory, which the module sets."
  type        = string

  validation {
    condition     = !can(regex("(?m)^(source|lake|scratch|memory) *:", var.settings))
    error_message = "Remove source, lake, scratch and memory from the settings: the module sets them."
  }
}

variable "namespaces" {
  description = "Source schemas whose Glue databases are made now. Varve makes the others as it meets them."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for name in var.namespaces : can(regex("^[a-z0-9_]+$", name))])
    error_message = "Glue takes only lower-case letters, digits and underscores."
  }
}

variable "schedule" {
  description = "When Varve wakes without new files. After six idle hours SQS reports new messages late, so keep it shorter."
  type        = string
  default     = "rate(4 hours)"
}

variable "idle_minutes" {
  description = "How long Varve stays up with nothing to do. 0 keeps it up. Keep it above the setting settle (15 minutes), or a reload waits for the next waking."
  type        = number
  default     = 20

  validation {
    condition     = var.idle_minutes == 0 || contains(range(5, 721), var.idle_minutes)
    error_message = "idle_minutes must be 0, or a whole number from 5 to 720."
  }
}

variable "relist" {
  description = "How often a running Varve lists the whole raw bucket, in case an event was lost."
  type        = string
  default     = "6h"
}

variable "cpu" {
  description = "Fargate CPU units; 1024 is one core."
  type        = number
  default     = 2048
}

variable "memory_mb" {
  description = "Fargate memory. It must be a size that Fargate offers with this CPU."
  type        = number
  default     = 8192

  validation {
    condition     = var.memory_mb >= 1024
    error_message = "Varve's task needs at least 1024 MB."
  }
}

variable "disk_gb" {
  description = "Fargate's local disk, for the image and scratch space."
  type        = number
  default     = 50

  validation {
    condition     = contains(range(21, 201), var.disk_gb)
    error_message = "Fargate offers 21 to 200 GB."
  }
}

variable "architecture" {
  description = "That of the image: X86_64 or ARM64."
  type        = string
  default     = "X86_64"

  validation {
    condition     = contains(["X86_64", "ARM64"], var.architecture)
    error_message = "The architecture must be X86_64 or ARM64."
  }
}

variable "max_wait_minutes" {
  description = "An alarm goes off when a new file's event has waited this long."
  type        = number
  default     = 60
}

variable "alarm_emails" {
  description = "Who is told of alarms. AWS asks each address to confirm."
  type        = set(string)
  default     = []
}

variable "log_days" {
  description = "How long logs are kept."
  type        = number
  default     = 90
}

variable "query_limit_gb" {
  description = "Athena cancels a query that scans more."
  type        = number
  default     = 1000
}

variable "force_destroy" {
  description = "Whether destroy may delete buckets that hold data."
  type        = bool
  default     = false
}
