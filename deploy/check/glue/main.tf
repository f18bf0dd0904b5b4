# The module with Glue as its runner, for ../run.

provider "aws" {
  # moto cannot list the tags of an Athena workgroup that has none.
  default_tags {
    tags = { Project = "onglue" }
  }
}

variable "jar" {
  type = string
}

module "varve" {
  source = "../../module"

  name     = "onglue"
  runner   = "glue"
  glue     = { jar = var.jar }
  settings = "defaults: {key: id, time: transaction_time}"
}
